"""What has become of each test that passed on the base."""

import re
from typing import Literal

from bot.rules.evidence import OldTest, Outcome, Revision, Subject
from bot.runner.adapters.base import Run, Test
from bot.runner.change.examples import (
    compare,
    dropped_row,
    is_contained,
    keeps_table,
    shares_inputs,
    shares_table,
)
from bot.runner.change.revert import reverted_commit
from bot.runner.experiments.slack import lost_catch
from bot.runner.experiments.trial import Trial
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import line_of

Fate = Literal["skipped", "uncollected", "removed", "edited", "touched"]
MAX_SLACK_TRIALS = 5
_DEPRECATED = re.compile("deprecat", re.IGNORECASE)


def examine_old_tests(trial: Trial, red: dict[Test, Outcome]) -> list[OldTest]:
    fates = {test: fate for test in trial.tests.successors if (fate := _fate(trial, test))}
    replayed = [test for test, fate in fates.items() if fate not in ("skipped", "uncollected")]
    replays = _replay(trial, replayed)
    reds = [test for test, found in red.items() if found.status == "failed"]
    found = {test: _describe(trial, test, fate, replays.get(test), reds) for test, fate in fates.items()}
    doubtful = [test for test, old in found.items() if _is_in_question(old)]
    on_base = _on_base(trial, doubtful)
    kept = {
        test: old
        for test, old in found.items()
        if test not in doubtful or _passed_then(trial, on_base, test, old)
    }
    thinned = [test for test, old in kept.items() if _is_thinned(old)]
    for test in thinned[:MAX_SLACK_TRIALS]:
        tried, mutant = lost_catch(trial, test)
        kept[test] = kept[test].model_copy(update={"faults_tried": tried, "lost_catch": mutant})
    commit = reverted_commit(trial.change) if any(test in kept for test in doubtful) else None
    return [old.model_copy(update={"reverted_commit": commit}) for old in kept.values()]


def _fate(trial: Trial, test: Test) -> Fate | None:
    tests, suite = trial.tests, trial.suite
    heirs = tests.successors[test]
    moved = Test(test.suite, trial.change.moves.get(test.file, test.file))
    if not heirs:
        if suite.failure(moved):
            return None  # reported as a failure of the file
        return "skipped" if moved in suite.results else "uncollected" if _dormant(trial, test) else "removed"
    if _skipped_variants(trial, test):
        return "skipped"
    states = {tests.changed.get(heir) for heir in heirs}
    lost = tests.base.results[test].keys() - {name for heir in heirs for name in suite.results[heir]}
    if _is_shadowed(trial, test) or (lost and states == {None} and _selection_changed(trial)):
        return "uncollected"
    if states & {"new", "edited"}:
        return "edited"
    return "touched" if "touched" in states or (tests.leaks and trial.source_differs) else None


def _selection_changed(trial: Trial) -> bool:
    return bool(trial.change.settings) or any(unit.kind == "hook" for unit in trial.tests.dirty)


def _skipped_variants(trial: Trial, test: Test) -> set[str]:
    """Those of the base's variants that the head skips."""
    after = {
        name: r.status
        for heir in trial.tests.successors[test]
        for name, r in trial.suite.results[heir].items()
    }
    before = trial.tests.base.results[test]
    return (
        set(before)
        if set(after.values()) == {"skipped"}
        else {n for n in before if after.get(n) == "skipped"}
    )


def _dormant(trial: Trial, test: Test) -> Unit | None:
    """Its code, if that is still on the head and has not become a helper of other tests."""
    unit = trial.tests.old.unit(test)
    if unit is None:
        return None
    if unit.module is trial.change.module("head", unit.module.path):
        is_inherited = unit.names != test.names or unit.module.path != test.file
        return None if is_inherited and test.file in trial.change.paths else unit
    heir = trial.tests.pairing.new_of.get(unit)
    is_used = any(heir in trial.tests.new.closure(other) for other in trial.tests.changed)
    is_run = any(
        trial.tests.new.unit(other) is heir
        for other in trial.suite.results
        if heir and other.file == heir.module.path
    )
    return None if is_used or is_run else heir


def _is_shadowed(trial: Trial, test: Test) -> bool:
    unit = trial.tests.old.unit(test) if test.file in trial.change.paths else None
    heir = trial.tests.pairing.new_of.get(unit) if unit else None
    if heir is None or not heir.module.language.later_shadows:
        return False
    last = heir.module.by_names[heir.names]
    return last is not heir and last in trial.tests.pairing.added and last.fingerprint() != heir.fingerprint()


def _replay(trial: Trial, tests: list[Test]) -> dict[Test, Outcome]:
    if not trial.source_differs:
        return {}
    overlay = trial.change.base_tests()
    first = trial.run_mixed(overlay, tests)
    failed = [test for test in tests if (found := first.failure(test)) and found.cause != "missing"]
    first.results |= trial.run_mixed(overlay, failed).results
    return {test: trial.mixed_outcome(first, test, trial.tests.old) for test in tests}


def _describe(trial: Trial, test: Test, fate: Fate, replay: Outcome | None, reds: list[Test]) -> OldTest:
    tests = trial.tests
    heirs = tests.successors[test]
    if fate in ("skipped", "uncollected"):
        return OldTest(test=_silenced_at(trial, test), fate=fate)
    is_broken = replay is not None and replay.status != "passed"
    old = tests.old.closure(test)
    may_check_less = any(unit.checks for unit in tests.dirty) if old else tests.lost_unread_checks(test)
    if fate == "touched" and not is_broken and not may_check_less:
        return OldTest(test=Subject(name=str(test), path=test.file), fate=fate, replay=replay)
    if is_broken and old and fate != "touched" and not any(heir in reds for heir in heirs):
        heirs = [*heirs, *(red for red in reds if _replaces(trial, old, red))]
    subject = tests.subject(heirs[0]) if heirs else tests.subject(test, "base")
    error = replay.message.partition(":")[0] if replay and replay.cause in ("error", "setup") else ""
    asking = [red for red in reds if any(error in unit.words for unit in tests.new.closure(red)[:1])]
    return OldTest(
        test=subject.model_copy(update={"content": subject.content + tests.subject(test, "base").content}),
        fate="edited" if heirs and fate == "removed" else fate,
        replay=replay,
        revision=_revision(trial, test, old, heirs, reds) if old else None,
        lost_unread_checks=may_check_less and not old,
        was_deprecated=any(_DEPRECATED.search(word) for unit in old[:1] for word in (unit.name, *unit.words)),
        tested_private=bool(old) and _misses_only_private(trial, old[0], replay),
        error_is_tested=bool(asking),
        expects_error=any(heir in asking for heir in heirs),
    )


def _misses_only_private(trial: Trial, test: Unit, replay: Outcome | None) -> bool:
    """It names nothing else that the change has touched, and so hides no other failure."""
    gone = {unit.name for unit in trial.source.gone if unit.name.startswith("_") and "__" not in unit.name}
    edited = {unit.name for unit in (*trial.source.gone, *(edit.new for edit in trial.source.edits))}
    missed = re.findall(r"\w+", replay.message) if replay and replay.cause == "missing" else ()
    return not gone.isdisjoint(missed) and test.words & edited <= gone


def _replaces(trial: Trial, old: list[Unit], red: Test) -> bool:
    new, pairing = trial.tests.new.closure(red), trial.tests.pairing
    is_like = bool(new) and new[0] in pairing.added and pairing.may_succeed(old[0], new[0])
    return is_like and (shares_inputs(old[0], new[0]) or shares_table(old, new))


def _follows_code(trial: Trial, old: list[Unit], red: Test) -> bool:
    """As when one function is split in two, and what it did goes on under a new name."""
    change, new = trial.change, trial.tests.new.closure(red)
    moved = [
        edit.new.name
        for edit in trial.source.edits
        if edit.old is None and 2 * len(edit.fresh) < len(edit.statements)
        if new and edit.new.name in new[0].words
    ]
    docs = set(change.changed("docs"))
    return bool(moved) and keeps_table(old, new) and not docs.isdisjoint(change.mentioning("head", moved))


def _revision(trial: Trial, test: Test, old: list[Unit], heirs: list[Test], reds: list[Test]) -> Revision:
    is_red = any(heir in reds for heir in heirs)
    new = list(dict.fromkeys(unit for heir in heirs for unit in trial.tests.new.closure(heir)))
    revision = compare(old, new, trial.source.renames, trial.source.lost_literals)
    if len(trial.tests.base.results[test]) > 1 and not revision.dropped_example:
        rows = (dropped_row(trial.change, path) for path in trial.tests.data_read_by(old))
        revision = revision.model_copy(update={"dropped_example": next(filter(None, rows), None)})
    running = (trial.tests.new.closure(other) for other in trial.tests.changed if trial.suite.passed(other))
    contained = not revision.as_strict or revision.dropped_example
    return revision.model_copy(
        update={
            "red": is_red,
            "contained": bool(contained) and is_contained(old, running),
            "follows_code": not is_red and any(_follows_code(trial, old, red) for red in reds),
        }
    )


def _silenced_at(trial: Trial, test: Test) -> Subject:
    heirs = trial.tests.successors[test]
    unit = trial.tests.new.unit(heirs[0]) if heirs else _dormant(trial, test) or trial.tests.new.unit(test)
    subject = trial.tests.subject(test, "base")
    if unit is None:
        return subject
    mark = unit.module.language.silencer(unit)
    return subject.model_copy(update={"path": unit.module.path, "line": line_of(mark) if mark else unit.line})


def _is_in_question(old: OldTest) -> bool:
    is_broken = old.replay is not None and old.replay.status != "passed"
    return old.fate in ("skipped", "uncollected", "removed") or is_broken or _is_thinned(old)


def _is_thinned(old: OldTest) -> bool:
    """Its base version still passes, but the head's tests may check less than it did."""
    if old.revision is None or old.revision.contained or (old.replay and old.replay.status != "passed"):
        return False
    return not old.revision.as_strict or old.revision.dropped_example is not None


def _on_base(trial: Trial, tests: list[Test]) -> Run:
    listing = trial.tests.base
    unknown = [
        test for test in tests if any(result.status == "listed" for result in listing.results[test].values())
    ]
    return Run(results=listing.results | trial.lab.run_base(unknown).results)


def _passed_then(trial: Trial, on_base: Run, test: Test, old: OldTest) -> bool:
    before = on_base.results[test]
    if all(result.status == "listed" for result in before.values()):
        return True  # it could not be run there, and what is unknown excuses nothing
    if old.fate == "skipped" and trial.tests.successors[test]:
        return any(
            before[name].status == "passed" for name in _skipped_variants(trial, test) if name in before
        )
    return on_base.passed(test)
