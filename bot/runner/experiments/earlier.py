"""Versions of the new tests from earlier commits of the change, run on the head."""

from collections.abc import Iterator

from bot.rules.evidence import EarlierTest, Subject
from bot.runner.adapters.base import Test
from bot.runner.change.examples import compare
from bot.runner.change.files import Change, subject_of
from bot.runner.change.pairing import Pairing
from bot.runner.experiments.trial import Trial
from bot.runner.lab import outcome
from bot.runner.suites import owners
from bot.runner.syntax.module import Unit

MAX_COMMITS = 30
MAX_REPLAYED = 5


def examine_earlier_tests(trial: Trial) -> list[EarlierTest]:
    change = trial.change
    if not trial.source.edits:
        return []
    span = f"{change.commits['base']}..{change.commits['head']}"
    rows = change.repository.text(
        "rev-list", "--first-parent", "--parents", f"-{MAX_COMMITS}", span
    ).splitlines()
    # A merge of the base brings in other people's edits, and the oldest commit edits only the base's tests.
    steps = [row.split() for row in rows[:-1] if len(row.split()) == 2]
    found: dict[str, EarlierTest] = {}
    for commit, parent in steps:
        step = Change(change.repository, parent, commit, change.suites, change.config)
        for earlier in _replay(trial, step) if len(found) < MAX_REPLAYED else ():
            found.setdefault(earlier.test.name, earlier)
    return list(found.values())


def _replay(trial: Trial, step: Change) -> Iterator[EarlierTest]:
    pairing = Pairing(step.units("base", "test"), step.units("head", "test"), step.moves, {})
    moved = [
        new
        for new, old in pairing.old_of.items()
        if (new.names, new.module.path) != (old.names, old.module.path)
    ]
    replaced = [*pairing.removed, *(pairing.old_of[unit] for unit in (*pairing.edited, *moved))]
    own = {test: unit for unit in replaced if (test := _own_test(trial, unit))}
    if not own:
        return
    then = {path: step.files["base"].get(path) for path in step.changed("test")}
    run = trial.lab.run(then, own)
    broken = [test for test in own if test in run.results and run.failure(test)]
    whole = {p: step.files["base"].get(p) for p in {*step.files["base"], *trial.change.files["head"]}}
    at_the_time = trial.lab.run(
        {p: e for p, e in whole.items() if e != trial.change.files["head"].get(p)}, broken
    )
    for test in broken:
        later = pairing.new_of.get(own[test])
        has_to_pass = any(
            later is not None and one.names[-1] == later.name and one.file == later.module.path
            for one in trial.passing
        )
        yield EarlierTest(
            test=_subject(trial, test, later or own[test]),
            commit=step.commits["base"],
            replay=outcome(run, test),
            ever_passed=at_the_time.passed(test),
            revision=compare([own[test]], [later], {}, ()) if later and has_to_pass else None,
            changed_with_source=bool(step.changed("source")) and not step.changed("docs"),
        )


def _own_test(trial: Trial, unit: Unit) -> Test | None:
    """The test, if this version of it came with the change and did not last until the head."""
    path = unit.module.path
    if unit.kind != "test" or not (suites := owners(path, trial.change.suites)):
        return None
    ends = filter(None, (trial.change.module(side, path) for side in ("base", "head")))
    if any(
        other.names == unit.names and other.fingerprint() == unit.fingerprint()
        for m in ends
        for other in m.units
    ):
        return None
    return Test(suites[0].name, path, unit.names)


def _subject(trial: Trial, test: Test, unit: Unit) -> Subject:
    now = trial.tests.new.unit(test)
    return subject_of(now or unit).model_copy(update={"name": str(test)})
