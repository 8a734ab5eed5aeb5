"""No order of pushes, answers, reports, commands and repeats opens the second gate without cause."""

import itertools
import random

import pytest

from bot.rules.probes.fold import Probing
from bot.rules.records import Entry, Event, load
from bot.rules.referee.fold import fold
from tests.rules.probing import AGENT, FAMILIES, ISSUE, KNOWN, ROLES, World, config

WAYS_ROUND = ["probe_failed", "not_probed", "too_few_families", "models_failed", "probes_cannot_fail"]
WAYS_ROUND += ["criterion_unsupported"]
COMMANDS = ["/answer accept"] * 4 + ["/answer reject", "/answer It means this", "/tdd dispute No"]
COMMANDS += ["/tdd advance", "/tdd advance --retry", "/tdd pause", "/tdd resume", "/tdd resume"]
COMMANDS += ["/tdd waive probe_failed x", "/tdd waive budget_spent x", "/tdd budget 900 tokens"]
COMMANDS += [f"/tdd implementer {family}" for family in ("anthropic", "openai")]
SETTINGS = [
    KNOWN,
    KNOWN,
    "",
    f"{KNOWN}\nattempts = 1\nreplacements = 0",
    f"{KNOWN}\n[bot.budget]\ntokens = 250",
]
ANSWERS = ["fair"] * 7 + ["unfair", "vague", "broken", "idle", "refusal", "outage"]
CHANGES = [{"draft": True}, {"open": False}, {"base_branch": "other"}, {"pushers": ("alice",)}]
CHANGES += [{"draft": False, "open": True, "base_branch": "main"}] * 4
CHANGES += [{"config": config(each)} for each in SETTINGS[1:4]]
STEPS = {
    "push": list(
        itertools.product(
            ["C1 C2 C3", "C1 C2 C3", "C1", ""],
            ["feature"] * 6 + ["docs", "untested"],
            [()] * 8 + [("openai",)],
            [None, None, "the same"],
        )
    ),
    "alter": [(each,) for each in CHANGES],
    "link": [(ISSUE,), (ISSUE,), ({},), ({"issue 1": ("first", "third")},)],
    "report": [("whole",)] * 8 + [("crash",), ("cannot fail",)],
    "begin": [()],
    "answer": [(each,) for each in ANSWERS],
    "play": [(each,) for each in ANSWERS[:11]],
    "say": list(itertools.product([*ROLES, "bob"], COMMANDS)),
    "repeat": [()],
}


class Watched(World):
    """It keeps its own account of what has happened, apart from the fold."""

    def __init__(self, *given, **more):
        self.results, self.reviews, self.released, self.upheld = {}, {}, set(), set()
        self.barred, self.is_attested, self.judged_diff, self.asked_about = set(), False, None, None
        super().__init__(*given, **more)

    @property
    def is_mapped(self):
        return bool(self.pull.config.bot.probes.families)

    @property
    def implementers(self):
        return self.barred | ({"anthropic"} if self.is_mapped else set())

    def alter(self, fields):
        self.change(**fields)

    def say(self, login, text):
        before = self.state.cleared
        raised = {found.key for found in self.now.raised if found.code in WAYS_ROUND}
        raised |= {f.key for q in self.state.open_questions for f in q.asked.findings if f.code in WAYS_ROUND}
        if "implementer" in text and login != AGENT and self.pull.open:
            self.barred.add(text.split()[-1])
            self.is_attested |= not self.pull.involves(login)
        super().say(login, text)
        if raised & (self.state.cleared - before):
            assert not self.pull.involves(login)
            self.released.add(self.judged_diff)

    def report(self, how="whole"):
        running = self.state.running
        if running and running is self.state.trial and how != "crash" and not running.pull.draft:
            self.barred.update(self.trailers)
            self.judged_diff = self.diff
        for run in super().report(how):
            self.results[self.pull.head, run.id] = run.head[-1] == "passed" and how == "whole"

    def begin(self):
        if self.asking is None and (task := self.task):
            assert task.families and not self.implementers & set(task.families)
            self.asking, self.asked_about = task, self.diff

    def answer(self, how="fair"):
        self.begin()
        if self.asking and self.asking.role == "reviewer" and how not in ("refusal", "outage"):
            self.reviews.setdefault(self.asked_about, set()).add(self.asking.families[0])
        super().answer(how)

    def repeat(self):
        turn = self.settle(*self.said)
        assert (turn.events, turn.effects) == ([], [])

    def check(self):
        now, running = self.now, self.state.running
        self.upheld |= {held.sealed.id for held in now.probes.probes.counted}
        if now.status == "pending" and self.pull.open:
            assert self.task or (running and running.job in self.dispatched), "nothing is under way"
        elif now.status == "pass" and self.visible != "docs" and self.diff not in self.released:
            self._require_both()
            return True
        return False

    def _require_both(self):
        seats = 1 if self.is_attested or (self.is_mapped and not self.pull.pushers) else 2
        assert len(self.reviews.get(self.diff, set()) - self.implementers) >= seats, "no review"
        if self.probing.criteria.are_binding:
            current = {criterion.id for criterion in self.probing.criteria.current}
            kept = [
                held
                for held in self.probing.probes.values()
                if not held.retired and held.sealed.criterion in current
                if held.family not in self.implementers or held.sealed.id in self.upheld
            ]
            assert all(self.results.get((self.pull.head, held.sealed.id)) for held in kept), "no blind pass"
            assert len({held.family for held in kept} - self.implementers) >= seats, "no other family"


@pytest.mark.parametrize("seed", range(2))
def test_a_pass_needs_a_blind_pass_and_a_review_of_that_head_or_a_reviewers_word(seed):
    chance, passes = random.Random(seed), 0
    for _ in range(60):
        families = chance.choice([FAMILIES] * 5 + [FAMILIES[:2], ()])
        world = Watched(chance.choice(SETTINGS), families=families, issues=chance.choice([ISSUE] * 4 + [{}]))
        steps = chance.choices(list(STEPS), weights=[3, 2, 1, 4, 1, 4, 4, 5, 1], k=30)
        for step, given in [*((step, chance.choice(STEPS[step])) for step in steps), ("play", ())]:
            print(step, given)
            getattr(world, step)(*given)
            passes += world.check()
        world.repeat()
        entries = world.state.entries
        stored = fold(Entry(e.at, load(Event, e.event.kind, e.event.model_dump_json())) for e in entries)
        assert stored.part(Probing) == world.probing
    assert passes > 50, "the scripts must reach a green gate often enough to show anything"
