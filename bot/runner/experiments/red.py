"""The head's changed tests, run on the base's source."""

from collections.abc import Collection

from bot.rules.evidence import NewTest, Outcome, State
from bot.runner.adapters.base import Test
from bot.runner.experiments.reach import Reach
from bot.runner.experiments.trial import Trial
from bot.runner.lab import outcome
from bot.runner.syntax.module import Unit

_INSPECTING = {"getsource", "getsourcelines", "__doc__", "__code__"}
_READING = {"open", "read_text", "readFile", "readFileSync", "ReadFile", "include_str"}


def try_on_base(trial: Trial, tests: Collection[Test]) -> dict[Test, Outcome]:
    """A failure counts only if it repeats, and the test passes on the head a second time too."""
    if not trial.source_differs:
        return {test: outcome(trial.suite, test) for test in tests}
    overlay = trial.change.base_source()
    first = trial.run_mixed(overlay, tests)
    outcomes = {test: trial.mixed_outcome(first, test, trial.tests.new) for test in tests}
    failed = [test for test, found in outcomes.items() if found.status == "failed"]
    doubtful = [test for test in failed if outcomes[test].cause != "missing" and trial.suite.passed(test)]
    second = trial.run_mixed(overlay, doubtful)
    return outcomes | {test: Outcome(status="flaky") for test in doubtful if not second.failure(test)}


def describe(trial: Trial, test: Test, state: State, red: Outcome | None) -> NewTest:
    units = trial.tests.new.closure(test)
    head = outcome(trial.suite, test)
    is_skipped = any(result.status == "skipped" for result in trial.suite.of(test).values())
    silencer = units[0].module.language.silencer(units[0]) if units and is_skipped else None
    earlier = trial.tests.predecessors.get(test)
    before = trial.tests.old.unit(earlier) if earlier else None
    return NewTest(
        test=trial.tests.subject(test),
        change=state,
        head=head,
        red=red,
        always_skipped=silencer is not None and not (before and before.module.language.silencer(before)),
        calls_changed_code=bool(units and units[0].words & trial.source.names),
        reads_source=any(_reads_source(trial, unit) for unit in units),
    )


def _reads_source(trial: Trial, unit: Unit) -> bool:
    files = {path.rpartition("/")[2] for path in trial.change.changed("source")}
    names_a_file = any(word.rpartition("/")[2] in files for word in unit.words)
    return unit.kind != "import" and bool(
        unit.words & _INSPECTING or (names_a_file and unit.words & _READING)
    )


def names_new_code(trial: Trial) -> bool:
    """Some test does, as none would after a refactor."""
    names = [edit.new.name for edit in trial.source.edits if edit.old is None and edit.new.name]
    return any(map(trial.change.roles.holds_tests, trial.change.mentioning("head", names)))


def repaired(trial: Trial, reach: Reach) -> dict[Test, NewTest]:
    """Tests that have not changed, but were failing on the base: the change may be the fix for those."""
    edits = [edit for edit in trial.source.edits if edit.novelty != "none"]
    reaching = {test: None for edit in edits for test in reach.tests(edit) if test not in trial.tests.changed}
    failing = {
        test: found for test, found in try_on_base(trial, reaching).items() if found.status == "failed"
    }
    return {test: describe(trial, test, "same", found) for test, found in failing.items()}
