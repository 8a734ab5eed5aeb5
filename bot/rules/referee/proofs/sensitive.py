"""Sensitive: the tests notice when the changed lines are broken."""

from collections.abc import Iterator, Sequence

from bot.rules.evidence import CodeChange, Evidence, Mutant
from bot.rules.findings import Code, Finding
from bot.rules.referee.proofs.red import red_tests
from bot.rules.referee.proofs.report import Report, about_code, count, survival

MIN_UNREACHED = 3
MIN_SURVIVORS = 3
MIN_WEAK_SHARE = 0.2

UNREACHED_CODE = Code(
    "unreached_code",
    "ask",
    "No test runs a third or more of the new statements.",
    "Add tests that run those lines, or take them out.",
    "sensitive",
)
WEAK_TESTS = Code(
    "weak_tests",
    "ask",
    "The tests run a new function, but pass when its result is wrong or most of its lines are broken.",
    "Assert the exact results, for each case that the code tells apart.",
    "sensitive",
)
INPUT_IGNORED = Code(
    "input_ignored",
    "ask",
    "A red test gives a new parameter or option, and passes though the code never reads it.",
    "Make the code act on it, and the test check what difference it makes.",
    "sensitive",
)
UNREACHED_LINE = Code(
    "unreached_line", "note", "No test runs a new statement.", "Add a test that runs it.", "sensitive"
)
MUTANT_SURVIVED = Code(
    "mutant_survived",
    "note",
    "Every test still passes with one small fault in a changed line.",
    "Add a check that the fault would break.",
    "sensitive",
)


def prove(evidence: Evidence) -> Report:
    if evidence.code is None or (evidence.files.unread and not evidence.code):
        return Report([], "", checked=False)
    if not evidence.code:
        return Report([], "no code changed", needed=False)
    findings: list[Finding] = []
    if red_tests(evidence):
        findings += _unreached(evidence.code)
        weak = _weakly_held(evidence.code)
        findings += [found for change in evidence.code for found in _survivors(change, change in weak)]
    mutants = [mutant for change in evidence.code for mutant in change.mutants]
    statements = sum(change.statements for change in evidence.code)
    reached = statements - sum(len(change.unreached) for change in evidence.code)
    caught = sum(mutant.fate != "survived" for mutant in mutants)
    summary = f"tests run {reached} of {count(statements, 'new statement')}"
    summary += f" and catch {caught} of {count(len(mutants), 'mutant')}" if mutants else ""
    return Report(
        findings, summary, checked=not any(change.out_of_time and change.unproven for change in evidence.code)
    )


def _unreached(code: Sequence[CodeChange]) -> Iterator[Finding]:
    # Where tests never ran a function, edits to it leave it no worse held than it was.
    counted = [change for change in code if change.is_new or change.reached]
    missed = [change for change in counted if change.unreached]
    # A function that tests run need not be driven to each of its errors.
    errors = sum(change.unreached_errors for change in missed if change.reached)
    total = sum(change.statements for change in counted) - errors
    unreached = sum(len(change.unreached) for change in missed) - errors
    is_substantial = unreached >= MIN_UNREACHED or any(
        change.is_new and not change.reached for change in missed
    )
    is_stop = is_substantial and 3 * unreached >= total
    for change in missed:
        lines = ", ".join(map(str, dict.fromkeys(change.unreached)))
        what = f"{count(len(change.unreached), 'new statement')} of " if change.reached else ""
        message = f"No test runs {what}{change.where.name}."
        yield about_code(
            UNREACHED_CODE if is_stop else UNREACHED_LINE,
            change.where,
            message,
            f"Lines {lines}",
            change.unreached[0],
        )


def _weakly_held(code: Sequence[CodeChange]) -> list[CodeChange]:
    """None if they are a small part of a change whose other parts are seen to be checked."""
    weak = [change for change in code if _is_weakly_held(change)]
    checked = [
        change
        for change in code
        if change not in weak
        and (
            change.noticed or change.run_by_red or any(mutant.fate == "asserted" for mutant in change.mutants)
        )
    ]
    few, many = (sum(max(1, change.statements) for change in part) for part in (weak, checked))
    return weak if few >= MIN_WEAK_SHARE * (few + many) else []


def _surviving(change: CodeChange) -> list[Mutant]:
    return [mutant for mutant in change.mutants if mutant.fate == "survived"]


def _survivors(change: CodeChange, is_weak: bool) -> Iterator[Finding]:
    survivors = _surviving(change)
    if ignored := change.ignored_inputs:
        yield about_code(
            INPUT_IGNORED, change.where, f"{change.where.name} accepts {ignored[0]}, and never reads it."
        )
    if is_weak:
        message = f"The tests run {change.where.name}, but hardly check what it does."
        yield about_code(WEAK_TESTS, change.where, message, "\n".join(map(survival, survivors)))
    else:
        yield from (
            about_code(MUTANT_SURVIVED, change.where, survival(mutant), line=mutant.line)
            for mutant in survivors
        )


def _is_weakly_held(change: CodeChange) -> bool:
    """A crash shows that the line runs, not that its result is checked."""
    if not change.unproven:
        return False
    survivors = _surviving(change)
    if any(mutant.kind == "body" for mutant in survivors):
        return True
    asserted = sum(mutant.fate == "asserted" for mutant in change.mutants)
    if any(mutant.kind == "result" for mutant in survivors):
        return asserted <= len(survivors)
    all_survive = len(survivors) == len(change.mutants) > 1
    return all_survive or len(survivors) >= max(MIN_SURVIVORS, 2 * asserted)
