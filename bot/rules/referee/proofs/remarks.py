"""Notes on the diff."""

from collections.abc import Iterator

from bot.rules.evidence import Remarks
from bot.rules.findings import Code, Finding
from bot.rules.referee.proofs.report import about_code

MAX_NAMED = 8

SYMBOLS_CHANGED = Code(
    "symbols_changed",
    "note",
    "The functions, classes and values that the change adds, edits and removes.",
    "This is for the reviewer, and needs no action.",
)
DEAD_CODE = Code(
    "dead_code", "note", "Nothing in the repository names a new function.", "Use it, or take it out."
)
DUPLICATED_CODE = Code(
    "duplicated_code",
    "note",
    "New code repeats a long stretch of another function.",
    "Let both share one function.",
)
COMPLEX_FUNCTION = Code(
    "complex_function", "note", "A function's cyclomatic complexity has risen to 10 or more.", "Split it."
)


def findings(remarks: Remarks) -> Iterator[Finding]:
    yield from (about_code(DEAD_CODE, where, f"Nothing uses {where.name}.") for where in remarks.unused)
    for copy in remarks.duplicates:
        message = f"{copy.where.name} repeats part of {copy.original.name} in {copy.original.path}."
        yield about_code(DUPLICATED_CODE, copy.where, message)
    for one in remarks.complexities:
        was = f", up from {one.before}" if one.before else ""
        yield about_code(
            COMPLEX_FUNCTION, one.where, f"{one.where.name} has a complexity of {one.after}{was}."
        )
    groups = {"Adds": remarks.added, "Changes": remarks.changed, "Removes": remarks.removed}
    if message := " ".join(f"{verb} {_named(names)}." for verb, names in groups.items() if names):
        yield SYMBOLS_CHANGED.finding(message, concerns=message)


def _named(names: tuple[str, ...]) -> str:
    return ", ".join(names[:MAX_NAMED]) + (f" and {len(names) - MAX_NAMED} more" if names[MAX_NAMED:] else "")
