"""Whatever a job reports of a plan can be shown, within GitHub's limits."""

import json
import random

from bot.github.views import View
from bot.rules.evidence import Evidence, Outcome, Subject
from bot.rules.jobs import JobReport
from bot.rules.plan.evidence import Aim, Attempt, CycleEvidence, PlanEvidence, Sensitivity, Sighting
from bot.rules.plan.fold import Planning
from bot.rules.plan.metrics import run_metrics
from bot.rules.pull.orders import record_report
from bot.rules.referee.fold import Turn
from bot.rules.verdict import Judgement, next_action
from tests.rules.test_plan_decide import PLANS, World

HEAD = "a" * 40


def sighting(n, status, loaded=True):
    name, path = f"test_a_rather_long_name_for_the_behaviour_{n}", "tests/billing/test_invoices.py"
    test = Subject(name=f"{path}::{name}", path=path, content="0" * 32)
    aim = Aim(suite="p", file=path, names=[name])
    return Sighting(aim=aim, test=test, outcome=Outcome(status=status), loaded=loaded)


def reported(monkeypatch, kinds, cycles):
    rows = (f"  - {{n: {n}, project: p, {kind}}}\n" for n, kind in enumerate(kinds))
    monkeypatch.setitem(PLANS, HEAD, f"---\ncycles:\n{''.join(rows)}---\n".encode())
    world = World()
    (job,) = world.orders
    evidence = PlanEvidence(cycles=cycles, begun=[each.n for each in cycles if each.head])
    report = JobReport(outcome=Evidence(base="0" * 40, head=HEAD), cycles=evidence)
    record_report(Turn(world.state, next(world.clock)), job, report, Judgement(), job)
    world.settle()
    return View(world.state, world.pull, "https://github.com/acme/shop")


def test_no_evidence_is_too_odd_to_be_shown(monkeypatch):
    chance = random.Random(0)
    kinds = ["test: t.py::a", "pin_cycle: true, test: t.py::b", "refactor_cycle: true"]

    def some(n):
        statuses = chance.choices(["passed", "passed", "failed", "flaky", "absent"], k=chance.randrange(3))
        return [sighting(n, status, chance.random() < 0.8) for status in statuses]

    def odd(n):
        return CycleEvidence(
            n=n,
            head=some(n),
            attempts=[Attempt(commit=HEAD, targets=targets) for _ in range(2) if (targets := some(n))],
            never_red=[Sensitivity(test=each.test, tried=0) for each in some(n)[1:]],
            **{flag: chance.random() < 0.3 for flag in ("adopted", "untouched", "in_base")},
        )

    for _ in range(100):
        view = reported(monkeypatch, chance.choices(kinds, k=2), [odd(0), odd(1)])
        assert view.now.headline in view.status_comment()
        assert run_metrics(view.state.part(Planning).run, view.pull, 1, False)["cycles_declared"] == 2


def test_an_agent_is_not_sent_to_a_check_that_cannot_be_made(monkeypatch):
    passed = [sighting(0, "passed")]
    tried = Sensitivity(test=passed[0].test, tried=0, breakable=False)
    seen = CycleEvidence(n=0, head=passed, attempts=[Attempt(commit=HEAD, targets=passed)], never_red=[tried])
    view = reported(monkeypatch, ["pin_cycle: true, test: t.py::a"], [seen])
    assert (next_action(view.now.judgement)["verb"], len(view.now.questions)) == ("blocked", 1)


def test_a_test_of_the_base_that_is_named_for_a_cycle_is_shown_to_the_reviewer(monkeypatch):
    seen = CycleEvidence(n=0, head=[sighting(0, "passed")], adopted=True, in_base=True)
    assert "declared_test_mismatch" in reported(monkeypatch, ["test: t.py::a"], [seen]).gate().summary


def test_the_longest_plan_is_told_whole(monkeypatch):
    def done(n):
        red, green = ([sighting(n, status)] for status in ("failed", "passed"))
        attempts = [Attempt(commit="b" * 40, targets=red), Attempt(commit=HEAD, targets=green)]
        return CycleEvidence(n=n, head=green, attempts=attempts)

    view = reported(monkeypatch, [f"test: t.py::t{n}" for n in range(200)], [*map(done, range(199))])
    cycles = json.loads(view.gate().text.strip("`json\n"))["run"]["cycles"]
    assert (len(cycles), "frozen" in cycles[198]) == (200, True)
    assert "198 of 200 cycles done" in view.status_comment()
