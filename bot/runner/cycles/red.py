"""One cycle's way from its test to its first pass, and whether that test could ever fail."""

from collections.abc import Iterator, Sequence
from itertools import islice

from bot.rules.evidence import Outcome
from bot.rules.patterns import matches
from bot.rules.plan.contract import Cycle
from bot.rules.plan.evidence import Aim, Attempt, Frozen, Sensitivity, Sighting, Thaw
from bot.runner.change.examples import compare
from bot.runner.change.files import Change
from bot.runner.change.source import Source
from bot.runner.cycles.targets import test_of
from bot.runner.cycles.timeline import Timeline, outcome_of
from bot.runner.experiments.mutations import fate_of
from bot.runner.experiments.slack import MAX_FAULTS, faults_for

MAX_ATTEMPTS = 20
"""Commits tried for one cycle. After that many, the next is the head."""


def attempts(
    timeline: Timeline,
    cycle: Cycle,
    head: Sequence[Sighting],
    born: int,
    origin: str,
    known: Sequence[Attempt],
    is_handed_on: bool,
) -> list[Attempt]:
    """`born` is the first position with all the targets, and `origin` the last commit with none.

    A target `is_handed_on` if a later cycle is to change it.
    """
    aims, found = [each.aim for each in head], list[Attempt]()
    remembered = {each.commit: each for each in known if [one.aim for one in each.targets] == aims}
    remembered.pop(timeline.head, None)
    ends_at_green = is_handed_on or all(each.outcome.status == "passed" for each in head)
    for commit in [*timeline.commits[born:-1][:MAX_ATTEMPTS], timeline.head]:
        attempt = remembered.get(commit) or Attempt(commit=commit, targets=timeline.sight(aims, commit))
        if commit != timeline.head and any(each.outcome.status == "absent" for each in attempt.targets):
            continue
        if not attempt.is_green and commit not in remembered and cycle.kind != "pin":
            code = _beyond_stubs(timeline.between(origin, commit), cycle)
            attempt = attempt.model_copy(update={"code": tuple(filter(timeline.is_changed, code))})
        found.append(attempt)
        is_same = [each.test.content for each in attempt.targets] == [each.test.content for each in head]
        # A test that passed at once may since have been made to fail, as it should have from the start.
        if attempt.is_green and (is_same or ends_at_green or any(each.is_red for each in found)):
            break
    return found


def _beyond_stubs(change: Change, cycle: Cycle) -> tuple[str, ...]:
    """A stub is a declared file, one that cannot be read, or new functions of one statement each."""
    roots = ["", *(suite.root for suite in change.suites)]
    declared = [root + path for root in roots for path in cycle.stub_expected]
    return tuple(sorted(path for path in working_code(change) if not matches(path, declared)))


def working_code(change: Change) -> set[str]:
    return {edit.new.module.path for edit in Source(change).edits if len(edit.fresh) > (edit.old is None)}


def failing_before(timeline: Timeline, aims: Sequence[Aim], commit: str) -> list[Aim]:
    """Those that, as the head has them, fail twice on an earlier commit's source."""
    trial = timeline.trial_since(commit) if aims else None
    if trial is None or not trial.source_differs:
        return []
    overlay, failing = trial.change.base_source(), list(aims)
    for _ in range(2):
        run = trial.run_mixed(overlay, {test_of(aim) for aim in failing})
        failing = [
            aim
            for aim in failing
            if trial.mixed_outcome(run, test_of(aim), trial.tests.new).status == "failed"
            and outcome_of(run, aim).status != "passed"
        ]
    return failing


def never_red(
    timeline: Timeline, cycle: Cycle, head: Sequence[Sighting], tried: Sequence[Attempt], start: str
) -> Iterator[Sensitivity]:
    """`start` is the commit whose source the cycle began with. Code broken since then makes no red."""
    fair = (
        one for one in tried if not one.is_green and not working_code(timeline.between(start, one.commit))
    )
    failed = [each.test for attempt in fair for each in attempt.targets if each.outcome.status == "failed"]
    seen = {(test.name, test.content) for test in failed if cycle.kind != "pin"}
    unseen = [e for e in head if e.outcome.status == "passed" and (e.test.name, e.test.content) not in seen]
    red = failing_before(timeline, [each.aim for each in unseen], start) if cycle.kind != "pin" else []
    return (_sensitivity(timeline, each) for each in unseen if each.aim not in red)


def _sensitivity(timeline: Timeline, target: Sighting) -> Sensitivity:
    """A crash shows only that the line runs, so a check of the test's own must catch the fault."""
    trial, test, tried = timeline.trial_since(timeline.head), test_of(target.aim), 0
    for fault in islice(faults_for(trial, test) if trial.tests.new.unit(test) else (), MAX_FAULTS):
        run = trial.lab.try_fault(fault.overlay, [test])
        tried += run.built
        if fate_of(run, [test]) == "asserted":
            caught = fault.judged("other", "asserted")
            return Sensitivity(test=target.test, tried=tried, caught=caught, path=fault.unit.module.path)
    return Sensitivity(test=target.test, tried=tried, breakable=trial.change.is_run(test.file))


def thaws(timeline: Timeline, frozen: Frozen, head: Sequence[Sighting]) -> Iterator[Thaw]:
    heirs = [each for each in head if each.aim not in frozen.aims]
    for aim, then in zip(frozen.aims, frozen.tests, strict=True):
        now = next((each for each in head if each.aim == aim), None) or (heirs.pop(0) if heirs else None)
        if now is None:
            yield Thaw(test=then, commit=frozen.commit, head=Outcome(status="absent"))
        elif (now.test.content, now.aim.variant) != (then.content, aim.variant):
            yield _thaw(timeline, frozen.commit, aim, now)


def _thaw(timeline: Timeline, commit: str, aim: Aim, now: Sighting) -> Thaw:
    if not timeline.repository.has(commit):
        return Thaw(test=now.test, commit=commit, head=now.outcome)
    trial, test = timeline.trial_since(commit), test_of(aim)
    run = trial.run_mixed(trial.change.base_tests(), [test])
    old, new = trial.tests.old.closure(test), trial.tests.new.closure(test_of(now.aim))
    revision = compare(old, new, trial.source.renames, trial.source.lost_literals) if old and new else None
    return Thaw(
        test=now.test, commit=commit, head=now.outcome, replay=outcome_of(run, aim), revision=revision
    )
