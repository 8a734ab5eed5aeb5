"""Whether each failure on the head is real, and whether the base has it too."""

from collections.abc import Collection

from bot.rules.evidence import Failure, Outcome
from bot.rules.findings import CannotJudge
from bot.rules.problems import BASE_BROKEN
from bot.runner.adapters.base import Run, Test
from bot.runner.experiments.trial import Trial
from bot.runner.lab import outcome

STEADY_ROUNDS = 3
"""A test that fails this often in a row on the head, and passes as often on the base, is not flaky."""
FLAKY_ROUNDS = 10
MIN_TESTS_FOR_RATIO = 10


def examine_failures(trial: Trial) -> list[Failure]:
    suite = trial.suite
    failed = [test for test in suite.results if suite.failure(test)]
    head = {test: outcome(suite, test) for test in failed}
    base = {test: Outcome(status="absent") for test in failed}
    passes: dict[Test, int] = dict.fromkeys(failed, 0)
    pending = failed
    for round_number in range(1, FLAKY_ROUNDS + 1):
        base |= _on_base(trial, pending)
        if round_number == 1:
            _require_sound_base(trial, base)
        pending = [test for test in pending if base[test].status != "failed"]
        again = trial.lab.run({}, pending)
        for test in pending:
            passes[test] += _passes(again, test)
        rounds = {test: STEADY_ROUNDS if base[test].status == "passed" else 1 for test in pending}
        pending = [test for test in pending if passes[test] or round_number < rounds[test]]
    for test in pending:
        head[test] = head[test].model_copy(update={"status": "flaky"})
    if alone := [test for test in pending if passes[test] == FLAKY_ROUNDS]:
        _settle_in_company(trial, alone, head, base)
    retried = [test for test in trial.passing if outcome(suite, test).status == "flaky"]
    head |= {test: Outcome(status="passed") for test in retried}
    return [
        Failure(
            test=trial.tests.subject(test, line=found.line),
            changed=test in trial.tests.changed
            or (test.file in trial.change.changed("test") and not test.names),
            head=found,
            base=base.get(test, Outcome(status="absent")),
        )
        for test, found in head.items()
    ]


def _passes(run: Run, test: Test) -> bool:
    """A file passes if it loads."""
    return run.passed(test) if test.names else test not in run.results and bool(run.results)


def _on_base(trial: Trial, tests: Collection[Test], run: Run | None = None) -> dict[Test, Outcome]:
    earlier = {test: found for test in tests if (found := _predecessor(trial, test))}
    run = run or trial.lab.run_base(set(earlier.values()))
    outcomes = {}
    for test, old in earlier.items():
        failing = [
            {name for name, r in side.of(one).items() if r.status == "failed"}
            for side, one in ((trial.suite, test), (run, old))
        ]
        # One parameter's failure on the base does not excuse another's.
        is_excused = failing[1] and (failing[0] <= failing[1] or old not in run.results)
        outcomes[test] = outcome(run, old) if is_excused or not failing[1] else Outcome(status="passed")
        if not test.names and not failing[1]:
            outcomes[test] = Outcome(status="passed")
    return outcomes


def _predecessor(trial: Trial, test: Test) -> Test | None:
    if trial.tests.changed.get(test) == "new":
        return None
    if test.names and test in trial.tests.predecessors:
        return trial.tests.predecessors[test]
    return test if test.file in trial.change.files["base"] and test not in trial.tests.changed else None


def _settle_in_company(
    trial: Trial, tests: list[Test], head: dict[Test, Outcome], base: dict[Test, Outcome]
) -> None:
    """They pass alone, so only the whole suite can tell whether another test is what breaks them."""
    again = trial.lab.run_suite({})
    broken = [test for test in tests if not _passes(again, test)]
    head |= {
        test: outcome(trial.suite, test) if test in broken else Outcome(status="passed") for test in tests
    }
    if broken:
        base |= _on_base(trial, broken, trial.lab.run_base(None))


def _require_sound_base(trial: Trial, base: dict[Test, Outcome]) -> None:
    for suite in trial.change.suites:
        tests = [test for test in trial.tests.base.results if test.suite == suite.name]
        failing = [
            found for test, found in base.items() if test.suite == suite.name and found.status == "failed"
        ]
        limit = suite.project.baseline_max_failure_ratio if len(tests) >= MIN_TESTS_FOR_RATIO else 1
        if failing and (len(failing) > limit * len(tests) or len(failing) >= len(tests)):
            message = f"On the base, {len(failing)} of {len(tests)} tests fail or cannot be loaded."
            raise CannotJudge(BASE_BROKEN.finding(message, detail=failing[0].message))
