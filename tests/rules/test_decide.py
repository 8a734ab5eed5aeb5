"""No order of pushes, reports, commands and repeats turns the gate green without cause."""

import itertools
import random

import pytest

from bot.rules.effects import Dispatch
from bot.rules.findings import Code
from bot.rules.people import Actor
from bot.rules.pull.decide import Facts, decide
from bot.rules.pull.standing import standing
from bot.rules.records import Entry, Event, load
from bot.rules.referee.events import Judged, Pull, Shown
from bot.rules.referee.fold import State, Turn, fold
from bot.rules.signals import Said
from bot.rules.verdict import Judgement

ROLES = {"olivia": "admin", "alice": "write", "bob": "write", "rita": "read", "coder[bot]": "write"}
JUDGEMENTS = {
    "pass": Judgement(),
    "fail": Judgement(findings=(Code("broken", "fail", "", "Mend it.").finding("It broke."),)),
    "ask": Judgement(findings=(Code("doubt", "ask", "", "Ask.").finding("Hm."),)),
    "error": Judgement(problem=Code("lost", "fail", "", "Retry.").finding("No report.")),
}
CLEARS = {"/answer accept": {"ask"}, "/tdd waive doubt x": {"ask"}, "/tdd waive broken x": {"fail"}}
COMMANDS = [
    *CLEARS,
    "/tdd override x",
    "/tdd advance",
    "/tdd advance --retry",
    "/tdd ask x",
    "/answer reject",
]

CHANGES = [("head", "a"), ("head", "b"), ("base_branch", "other"), ("pushers", ("bob",))]
CHANGES += itertools.product(["open", "draft"], [True, False])
STEPS = {
    "change": CHANGES,
    "report": list(itertools.product([-1, -1, -1, 0], JUDGEMENTS)),
    "say": list(itertools.product(ROLES, COMMANDS)),
    "repeat": [None],
}


class World:
    def __init__(self, outsider):
        self.pull = Pull(
            number=1, head="a", base_branch="main", default_branch="main", author="alice", outsider=outsider
        )
        self.state, self.entries, self.clock = State(), [], itertools.count(1)
        self.jobs, self.reports, self.said, self.entitled = {}, {}, [], set()
        self.settle()

    def settle(self, *said):
        turn = Turn(self.state, next(self.clock))
        decide(turn, Facts(self.pull, said, ROLES), lambda: f"job {turn.now}")
        self.jobs |= {effect.job: self.pull for effect in turn.effects if isinstance(effect, Dispatch)}
        trial = self.state.trial
        keys = tuple(found.key for found in standing(self.state, self.pull).raised)
        if trial and trial.judgement and trial.shown_at is None:
            turn.record(Shown(job=trial.job, since=turn.now, keys=keys))
        self.entries += [Entry(turn.now, event) for event in turn.events]
        return turn

    def change(self, field):
        self.pull = self.pull.model_copy(update=dict([field]))
        self.settle()

    def report(self, which):
        if self.jobs:
            job, verdict = list(self.jobs)[which[0]], which[1]
            self.reports.setdefault(job, verdict)
            self.entries.append(Entry(next(self.clock), Judged(job=job, judgement=JUDGEMENTS[verdict])))
            self.state.apply(self.entries[-1])
            self.settle()

    def say(self, comment):
        login, text = comment
        at = next(self.clock)
        if login == "olivia" or (login == "bob" and not self.pull.pushers):
            self.entitled |= CLEARS.get(text, set())
        if (login, text) == ("olivia", "/tdd override x"):
            self.entitled.add(self.pull.head)
        self.said.append(Said(id=str(at), actor=Actor(login=login), text=text, at=at, comment=at))
        self.settle(self.said[-1])

    def repeat(self, _):
        turn = self.settle(*self.said)
        assert (turn.events, turn.effects) == ([], [])

    def has_cause_to_pass(self):
        now = self.pull
        reported = [
            (verdict, self.jobs[job].draft)
            for job, verdict in self.reports.items()
            if (self.jobs[job].head, self.jobs[job].base_branch) == (now.head, now.base_branch)
        ]
        proven = any(verdict in {"pass", *self.entitled} and not draft for verdict, draft in reported)
        return proven or (reported and now.head in self.entitled)


@pytest.mark.parametrize("seed", range(4))
def test_a_pass_needs_evidence_for_that_head_and_the_ledger_gives_the_same_state(seed):
    chance = random.Random(seed)
    for _ in range(200):
        steps = chance.choices(list(STEPS), weights=[2, 4, 6, 1], k=20)
        play([(step, chance.choice(STEPS[step])) for step in steps], outsider=chance.random() < 0.2)


def play(script, outsider):
    world = World(outsider)
    for step, argument in script:
        getattr(world, step)(argument)
        if standing(world.state, world.pull).status == "pass":
            assert world.has_cause_to_pass(), script
        if outsider and world.jobs:
            assert any(
                said.text.startswith("/tdd advance") and said.actor.login != "rita" for said in world.said
            )
    world.repeat(None)
    stored = [
        Entry(each.at, load(Event, each.event.kind, each.event.model_dump_json())) for each in world.entries
    ]
    assert fold(stored) == world.state


def test_an_agent_among_the_pushers_has_the_head_judged_again_as_an_agents():
    world = World(outsider=False)
    world.report((-1, "pass"))
    world.change(("pushers", ("Copilot",)))
    assert standing(world.state, world.pull).status == "pending"
    assert world.state.trial.pull.by_agent
