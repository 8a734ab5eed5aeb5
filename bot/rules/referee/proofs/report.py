"""What one proof has to say, and the small words that all of them use."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.rules.evidence import Mutant, Outcome, Subject
from bot.rules.findings import Code, Finding

MAX_LISTED = 10


class Report(NamedTuple):
    findings: list[Finding]
    summary: str
    checked: bool = True
    needed: bool = True


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def about_tests(code: Code, tests: Sequence[Subject], says: str, detail: str = "") -> Finding:
    """One finding for tests that share a cause, placed on the first of them."""
    first = tests[0]
    others = [test.name for test in tests[1:]]
    also = f" So it is with {count(len(others), 'other test')}." if others else ""
    listed = [
        *others[:MAX_LISTED],
        *([f"and {len(others) - MAX_LISTED:,} more"] * (len(others) > MAX_LISTED)),
    ]
    return code.finding(
        f"{first.name} {says}.{also}",
        path=first.path,
        line=first.line,
        test=first.name,
        detail="\n".join(filter(None, [detail.strip(), *listed])) or None,
        concerns="".join(test.name + test.content for test in tests),
    )


def tests_named(found: Finding) -> set[str | None]:
    """Those that `about_tests` listed."""
    return {found.test, *(found.detail or "").splitlines()}


def about_code(
    code: Code, where: Subject, message: str, detail: str = "", line: int | None = None
) -> Finding:
    return code.finding(
        message,
        path=where.path,
        line=line or where.line,
        detail=detail or None,
        concerns=where.name + where.content,
    )


def survival(mutant: Mutant) -> str:
    return f"With {mutant.after} in place of {mutant.before}, every test still passes."


def gist(outcome: Outcome | None) -> str:
    return "\n".join(outcome.message.splitlines()[:12]) if outcome else ""
