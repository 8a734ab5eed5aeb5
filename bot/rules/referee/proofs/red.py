"""Red: some changed test fails on the base's source, or else the change must be a refactor."""

from collections.abc import Sequence

from bot.rules.evidence import CodeChange, EarlierTest, Evidence, Files, Subject
from bot.rules.findings import Code, Finding
from bot.rules.referee.proofs.green import awaits_code
from bot.rules.referee.proofs.report import Report, about_code, about_tests, count, gist, survival

_ADD_A_TEST = "Add a test that fails without this change."

UNTESTED_CHANGE = Code(
    "untested_change",
    "ask",
    "Code gained a value, an operation or a decision, and every test passes with or without it.",
    _ADD_A_TEST,
    "red",
)
BEHAVIOUR_DIFFERS = Code(
    "behaviour_differs",
    "ask",
    "The old and the new code give different results for some input, and no test shows it.",
    "Add a test with that input, or restore the old result.",
    "red",
)
RED_NOT_CHECKED = Code(
    "red_not_checked",
    "ask",
    "No test is red, and the changed code cannot be read as a refactor, or the time for that ran out.",
    _ADD_A_TEST,
    "red",
)
RED_TEST_WEAKENED = Code(
    "red_test_weakened",
    "ask",
    "An earlier commit had a test that the code does not meet, and a later commit gave way on it.",
    "Restore the test and make the code pass it.",
    "red",
)
TEST_READS_SOURCE = Code(
    "test_reads_source",
    "ask",
    "The only red tests look at the text of the changed code, rather than at what it does.",
    "Add a test that calls the code and checks the result.",
    "red",
)
UNNOTICED_CHANGE = Code(
    "unnoticed_change",
    "note",
    "Beside the change that the red tests prove, there is one that no test notices.",
    _ADD_A_TEST,
    "red",
)


def red_tests(evidence: Evidence) -> list[Subject]:
    if not evidence.files.source:
        return [failure.test for failure in evidence.failures if awaits_code(failure, evidence)]
    flaky = {failure.test.name for failure in evidence.failures if failure.head.status != "failed"}
    return [new.test for new in evidence.new_tests if new.is_red and new.test.name not in flaky]


def is_refactor(files: Files, code: Sequence[CodeChange]) -> bool:
    return not (files.unread or files.data or any(_as_refactor(change, False) for change in code))


def prove(evidence: Evidence) -> Report:
    reds = red_tests(evidence)
    is_proven = bool(reds) and _holds_some_code(evidence.code or ())
    code = evidence.code or ()
    findings = [
        _unnoticed(change, UNNOTICED_CHANGE) if _repeats_proven_tweak(change, code) else found
        for change in code
        if (found := _as_refactor(change, is_proven))
    ]
    findings += [_given_way(earlier) for earlier in evidence.earlier_tests if _gave_way(earlier)]
    reading = [new.test for new in evidence.new_tests if new.is_red and new.reads_source]
    if reds and reading == reds and not is_proven:
        findings.append(
            about_tests(TEST_READS_SOURCE, reading, "reads the code's text, and runs none of what changed")
        )
    if reds:
        return Report(findings, f"{count(len(reds), 'test')} failed on the base's source")
    if not evidence.files.source:
        return Report(findings, "no source changed", needed=False)
    if unread := evidence.files.unread + evidence.files.data:
        message = (
            f"No test fails without the change to {unread[0].path}, and it cannot be read as a refactor."
        )
        concerns = "".join(file.content for file in unread)
        findings.append(RED_NOT_CHECKED.finding(message, path=unread[0].path, concerns=concerns))
    summary = "no test fails on the base's source" if findings else "a refactor: no new behaviour was found"
    return Report(findings, summary, checked=evidence.code is not None, needed=bool(findings))


def _holds_some_code(code: Sequence[CodeChange]) -> bool:
    """A test can be red for a new constant, or for the source's text, and notice no changed function."""
    is_idle = [
        change.noticed is False or change.reached is False or (change.is_new and not change.statements)
        for change in code
    ]
    if any(change.run_by_red for change in code) and sum(change.noticed is False for change in code) > 1:
        return True  # each may be enough for the test without the other
    return not all(is_idle) or not any(change.noticed is False for change in code)


def _as_refactor(change: CodeChange, beside_red: bool) -> Finding | None:
    if beside_red and change.noticed is not False and change.reached is not False:
        return None
    where, compared = change.where, change.comparison
    if compared and compared.detail and (compared.differs_in_value or not beside_red):
        message = f"{where.name} behaves differently, and no test shows it."
        return about_code(BEHAVIOUR_DIFFERS, where, message, compared.detail)
    if compared and compared.thorough and not compared.detail:
        return None
    if not beside_red:
        return _unheld(change)
    if change.is_new or change.novelty not in ("added", "tweaked"):
        return None
    # A proven fix often needs a neighbour to pass on another variable.
    is_rewired = not change.statements and _shows_nothing_new(change)
    is_tweak = change.novelty == "tweaked" and change.reached is not False and not is_rewired
    return _unnoticed(change, UNTESTED_CHANGE if is_tweak else UNNOTICED_CHANGE)


def _unnoticed(change: CodeChange, code: Code) -> Finding:
    return about_code(
        code, change.where, f"No test notices the change to {change.where.name}.", change.detail
    )


def _repeats_proven_tweak(change: CodeChange, code: Sequence[CodeChange]) -> bool:
    """The same slip may have been made in several places."""
    twins = (other for other in code if other.shape == change.shape and other.novelty == "tweaked")
    is_tweak = change.novelty == "tweaked" and change.shape is not None
    return is_tweak and any(twin.noticed and twin.run_by_red for twin in twins)


def _shows_nothing_new(change: CodeChange) -> bool:
    """It has no value of its own, and calls have found no difference."""
    return not change.brings_values and _was_compared_alike(change)


def _was_compared_alike(change: CodeChange) -> bool:
    return bool(change.comparison and change.comparison.calls and not change.comparison.detail)


def _unheld(change: CodeChange) -> Finding | None:
    """Whatever a refactor brings that is new, the tests must hold."""
    where = change.where
    # What the rest of the change needs is part of a rewrite, and its mutants or calls speak for it.
    is_hook = bool(change.reached) and not change.is_called
    stands_alone = is_hook if change.is_new else change.novelty == "added" and not change.noticed
    is_tweak = change.novelty == "tweaked" and not (change.noticed and _shows_nothing_new(change))
    if is_tweak or stands_alone:
        message = f"No test fails without the change to {where.name}."
        return about_code(UNTESTED_CHANGE, where, message, change.detail)
    if change.unreached_logic:
        message = f"{where.name} has new logic that no test runs."
        return about_code(UNTESTED_CHANGE, where, message, change.detail, change.unreached[0])
    survivors = [mutant for mutant in change.mutants if mutant.fate == "survived"]
    has_loose_number = any(
        mutant.before[:1].isdigit() and mutant.before not in ("0", "1") for mutant in survivors
    )
    if survivors and (
        has_loose_number or 2 * len(survivors) >= len(change.mutants) or not _was_compared_alike(change)
    ):
        message = f"{where.name} has new logic that no test holds."
        return about_code(UNTESTED_CHANGE, where, message, survival(survivors[0]), survivors[0].line)
    if change.out_of_time and change.novelty in ("added", "rewritten"):
        message = f"The time for mutants ran out before {where.name} could be examined as a refactor."
        return about_code(RED_NOT_CHECKED, where, message)
    return None


def _gave_way(earlier: EarlierTest) -> bool:
    """A test that once passed may follow a change of mind, as long as it stays as strict."""
    revision = earlier.revision
    if earlier.replay.cause not in ("assertion", "error"):
        return False
    if earlier.ever_passed:
        return revision is not None and not revision.as_strict and earlier.replay.cause == "assertion"
    if revision is None or not revision.as_strict or revision.dropped_example:
        return True
    return (
        earlier.changed_with_source and earlier.replay.cause == "assertion" and not revision.same_expectations
    )


def _given_way(earlier: EarlierTest) -> Finding:
    says = f"asked for more in commit {earlier.commit[:7]}, and that version fails on the head"
    return about_tests(RED_TEST_WEAKENED, [earlier.test], says, gist(earlier.replay))
