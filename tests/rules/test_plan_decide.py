"""No order of pushes, reports, commands and repeats takes a plan to a green gate without evidence."""

import itertools
import random

import pytest

from bot.rules.effects import Dispatch
from bot.rules.evidence import Evidence, Outcome, Subject
from bot.rules.jobs import JobReport
from bot.rules.people import Actor
from bot.rules.plan.evidence import Aim, Attempt, CycleEvidence, PlanEvidence, Sighting
from bot.rules.plan.fold import Planning
from bot.rules.pull.decide import Facts, decide, paths_to_read
from bot.rules.pull.orders import order_for, record_report
from bot.rules.pull.standing import standing
from bot.rules.pull.stops import Stopped
from bot.rules.records import Entry, Event, load
from bot.rules.referee.events import Pull, Shown
from bot.rules.referee.fold import State, Turn, fold
from bot.rules.signals import Said
from bot.rules.verdict import Judgement

ROLES = {"alice": "write", "bob": "write", "rita": "read", "coder[bot]": "write"}
CYCLES = [f"  - {{n: {n}, project: p, test: 't.py::test_{n}'}}\n" for n in (1, 2)]
BOTH, ONE = (f"---\ncycles:\n{''.join(cycles)}---\n".encode() for cycles in (CYCLES, CYCLES[:1]))
PLANS = {"a" * 40: BOTH, "b" * 40: BOTH, "c" * 40: ONE, "d" * 40: None}
CLEARING = ["/answer accept", "/tdd waive cycle_skipped x", "/tdd waive plan_abandoned x"]
COMMANDS = [
    *CLEARING,
    "/answer reject",
    "/answer Go on",
    "/tdd advance",
    "/tdd advance --retry",
    "/tdd resume",
]
COMMANDS += ["/tdd plan plan.md", "/tdd skip x", "/tdd abandon x", "/tdd pause", "/tdd blocker tooling x"]
COMMANDS += ["/tdd sensitivity", "/tdd annotate k v", "/tdd target t.py::test_9", "/tdd note x", "/tdd log"]
STEPS = {
    "change": [*itertools.product(["head"], PLANS), ("plan_named", None), ("plan_named", "plan.md")],
    "report": list(
        itertools.product([-1, -1, -1, 0], itertools.product(["passed", "passed", "failed", None], repeat=2))
    ),
    "say": list(itertools.product(ROLES, COMMANDS)),
    "repeat": [None],
}


def seen(cycle, status, head):
    if status is None:
        return CycleEvidence(n=cycle.n, missing=cycle.targets)
    aim, test = (
        Aim(suite="p", file="t.py", names=[f"test_{cycle.n}"]),
        Subject(name=f"{cycle.n}", path="t.py"),
    )
    targets = [Sighting(aim=aim, test=test, outcome=Outcome(status=status))]
    return CycleEvidence(n=cycle.n, head=targets, attempts=[Attempt(commit=head, targets=targets)])


class World:
    def __init__(self):
        names = {"base_branch": "main", "default_branch": "main", "author": "alice", "plan_named": "plan.md"}
        self.pull = Pull(number=1, head="a" * 40, merge_base="0" * 40, **names)
        self.state, self.clock = State(), itertools.count(1)
        self.orders, self.reports, self.said, self.was_released = {}, {}, [], False
        self.settle()

    def settle(self, *said):
        facts, turn = Facts(self.pull, said, ROLES), Turn(self.state, next(self.clock))
        files = dict.fromkeys(paths_to_read(self.state, facts), PLANS[self.pull.head])
        decide(turn, Facts(self.pull, said, ROLES, files=files), lambda: f"job {turn.now}")
        trial = self.state.trial
        if any(isinstance(effect, Dispatch) for effect in turn.effects):
            self.orders[trial.job] = order_for(self.state, trial)
        keys = [found.key for found in standing(self.state, self.pull).raised]
        if trial and trial.judgement and (trial.shown_at is None or set(keys) - set(self.state.shown_at)):
            turn.record(Shown(job=trial.job, since=turn.now, keys=keys))
        return turn

    def change(self, field):
        self.pull = self.pull.model_copy(update=dict([field]))
        self.settle()

    def report(self, which):
        """Even for a job that is over, which the server would not let through."""
        job, statuses = list(self.orders)[which[0]], which[1]
        if job not in self.reports:
            order, self.reports[job] = self.orders[job], statuses
            cycles = order.plan.plan.cycles if order.plan else ()
            evidence = PlanEvidence(
                cycles=[
                    seen(cycle, status, order.head) for cycle, status in zip(cycles, statuses, strict=False)
                ],
                begun=[cycle.n for cycle, status in zip(cycles, statuses, strict=False) if status],
            )
            told = JobReport(outcome=Evidence(base=order.base, head=order.head), cycles=evidence)
            record_report(Turn(self.state, next(self.clock)), job, told, Judgement(), job)
            self.settle()

    def say(self, comment):
        login, text = comment
        at = next(self.clock)
        self.was_released |= login == "bob" and text in CLEARING
        self.said.append(Said(id=str(at), actor=Actor(login=login), text=text, at=at, comment=at))
        self.settle(self.said[-1])

    def repeat(self, _):
        turn = self.settle(*self.said)
        assert (turn.events, turn.effects) == ([], [])

    def has_cause_to_pass(self):
        reported = [(self.orders[job], told) for job, told in self.reports.items()]
        for_head = [(order, told) for order, told in reported if order.head == self.pull.head]
        is_whole = any(
            order.plan and len(order.plan.plan.cycles) == 2 and told == ("passed",) * 2
            for order, told in for_head
        )
        return bool(for_head) and (self.was_released or (is_whole and PLANS[self.pull.head] == BOTH))


@pytest.mark.parametrize("seed", range(3))
def test_a_pass_needs_every_cycle_proven_on_that_head_or_a_persons_word(seed):
    chance, passes = random.Random(seed), 0
    for _ in range(100):
        world, steps = World(), chance.choices(list(STEPS), weights=[2, 4, 6, 1], k=25)
        script = [(step, chance.choice(STEPS[step])) for step in steps]
        for step, argument in script:
            getattr(world, step)(argument)
            if standing(world.state, world.pull).status == "pass":
                passes += 1
                assert world.has_cause_to_pass(), script
        world.repeat(None)
        entries = world.state.entries
        stored = fold(Entry(e.at, load(Event, e.event.kind, e.event.model_dump_json())) for e in entries)
        assert stored.part(Planning) == world.state.part(Planning)
    assert passes > 50, "the scripts must reach a green gate often enough to show anything"


def test_the_charts_hear_once_of_what_a_plan_stops_and_never_of_a_red_phase():
    world = World()

    def stops():
        noted = (entry.event for entry in world.state.entries if isinstance(entry.event, Stopped))
        return [code for event in noted for code, _ in event.findings.values()]

    world.report((-1, ("failed", None)))
    assert stops() == []
    world.say(("alice", "/tdd skip x"))
    for head in "ba":
        world.change(("head", head * 40))
        world.report((-1, (None, "passed")))
    assert stops() == ["cycle_skipped"]
