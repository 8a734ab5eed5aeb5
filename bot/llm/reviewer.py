"""The reviewer, which reads the whole diff and the run's evidence, and never a probe."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from bot.llm.asking import Answer, Bounds, Malformed, NoAnswer, Spend, ask
from bot.llm.catalog import Choice
from bot.llm.prompts import render
from bot.llm.quotes import find_quote
from bot.rules.probes.answers import Criterion, Review, Support, Violation
from bot.rules.probes.outline import MAX_DIFF_CHARACTERS, SymbolDiff

MAX_VIOLATIONS = 10
MAX_QUOTES = 3
MAX_SAID_CHARACTERS = 1000
LEAST_QUOTE_CHARACTERS = 4

_SIGN = re.compile(r"^[+-]", re.MULTILINE)


class Supported(BaseModel):
    criterion: str
    reason: str
    supported: bool


class Violated(BaseModel):
    kind: Literal["shortcut", "scope", "protected"]
    path: str
    quotes: list[str]
    feedback: str


class Reviewed(BaseModel):
    support: list[Supported]
    violations: list[Violated]


def review(
    choices: Sequence[Choice],
    criteria: Sequence[Criterion],
    diff: Sequence[SymbolDiff],
    evidence: Sequence[str],
    protected: Sequence[str],
    spend: Spend,
) -> Answer[Review]:
    if not diff:
        raise NoAnswer("There is no diff to review.")
    if sum(len(part.diff) for part in diff) > MAX_DIFF_CHARACTERS:
        raise NoAnswer(f"The diff is past {MAX_DIFF_CHARACTERS:,} characters, too large to review whole.")
    ids = [criterion.id for criterion in criteria]

    def take(reply: Reviewed) -> Review:
        if sorted(each.criterion for each in reply.support) != sorted(ids):
            raise Malformed(f"`support` does not have exactly one entry for each of [{', '.join(ids)}]")
        support = [
            Support(criterion=each.criterion, supported=each.supported, reason=_said(each.reason, "reason"))
            for each in sorted(reply.support, key=lambda each: ids.index(each.criterion))
        ]
        violations = [_violation(each, diff, protected) for each in reply.violations[:MAX_VIOLATIONS]]
        return Review(support=tuple(support), violations=tuple(violations))

    prompt = render("reviewer", criteria=criteria, diff=diff, evidence=evidence, protected=protected)
    bounds: Bounds = {
        "support": {"minItems": len(ids), "maxItems": len(ids)},
        "criterion": {"enum": ids} if ids else {},
        "violations": {"maxItems": MAX_VIOLATIONS},
        "quotes": {"minItems": 1, "maxItems": MAX_QUOTES},
    }
    return ask(choices, prompt, Reviewed, take, spend, bounds)


def _violation(claim: Violated, diff: Sequence[SymbolDiff], protected: Sequence[str]) -> Violation:
    parts = [part.diff for part in diff if part.path == claim.path]
    if not parts:
        raise Malformed("a violation's `path` is not a file of the diff")
    if claim.kind == "protected" and not protected:
        raise Malformed("a violation is of the kind `protected`, though nothing is protected")
    if not claim.quotes:
        raise Malformed("a violation has no `quotes`")
    quotes = tuple(_quoted(quote, parts) for quote in claim.quotes[:MAX_QUOTES])
    return Violation(
        kind=claim.kind, path=claim.path, feedback=_said(claim.feedback, "feedback"), quotes=quotes
    )


def _quoted(quote: str, parts: Sequence[str]) -> str:
    """The diff's own text, which may have been quoted with or without the sign that starts each line."""
    for part in parts:
        if span := find_quote(quote, part) or find_quote(quote, _SIGN.sub(" ", part)):
            found = part[slice(*span)]
            if len("".join(found.split())) < LEAST_QUOTE_CHARACTERS:
                raise Malformed("one of a violation's `quotes` is too short to show anything")
            return found[:MAX_SAID_CHARACTERS]
    raise Malformed("one of a violation's `quotes` does not occur in the diff of its `path`")


def still_stands(violation: Violation, diff: Sequence[SymbolDiff]) -> bool:
    """Every quote is there, and one on a line that is changed. A line that was put back is mere context."""
    parts = [part.diff for part in diff if part.path == violation.path]
    found = [
        [_touches_a_change(quote, part) for part in parts if quote in part] for quote in violation.quotes
    ]
    return all(found) and any(map(any, found))


def _touches_a_change(quote: str, diff: str) -> bool:
    spans = (each.span() for each in re.finditer(re.escape(quote), diff))
    return any(_SIGN.search(diff, diff.rfind("\n", 0, start) + 1, end) for start, end in spans)


def _said(text: str, field: str) -> str:
    if not (words := text.replace("\0", "").strip()):
        raise Malformed(f"a `{field}` is empty")
    return words[:MAX_SAID_CHARACTERS]
