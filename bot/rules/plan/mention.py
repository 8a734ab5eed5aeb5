"""The `Plan: PATH` line of a pull request's description."""

import re
from contextlib import suppress

from bot.rules.commands import in_prose, lines_of
from bot.rules.plan.reading_ids import MAX_NAME_CHARACTERS, plan_path

_LABEL = re.compile(
    r"\ufeff?[ \t]*(?:(?:[-*+]|\d{1,9}[.)]|#{1,6})[ \t]+)?(?:\[[ x]\] +)?"
    r"[*_]{0,3}(plan)[*_]{0,3} ?:[*_]{0,3}",
    re.I,
)
_VALUE = re.compile(
    r"(\[.*?\]\(.*?\)|`.+?`|[\"\u201c].+?[\"\u201d]|\S+?)[*_]{0,3}[.,;]?"
    r"(?:\s*<!--.*|\s+(?:\(|[-\u2013\u2014] ).*)?"
)
_FILE = re.compile(r".*[^/.]\.(md|markdown|mdx|txt|ya?ml)", re.I)
_PLACEHOLDER = re.compile(
    r"[<>{}\[\]*$\u2026]|\.\.\.|___|(?i:(^|/)(path/to/|your[-_/]|x{3,}\b))|\b(N{3,}|YYYY|PATH|FILE|NAME|TBD)\b"
)


def plan_named_in(description: str) -> str | None:
    """The first that is in the writer's own prose, and names a file rather than an intention."""
    lines = lines_of(description)
    starts = {
        index: found
        for index, line in enumerate(lines)
        if len(line) < 3 * MAX_NAME_CHARACTERS and (found := _LABEL.match(line))
    }
    for index, quoted in in_prose(lines, starts).items():
        if not quoted and (
            value := _VALUE.fullmatch(lines[index][starts[index].end() :].strip().lstrip("*"))
        ):
            with suppress(ValueError):
                path = plan_path(value[1])
                if _FILE.fullmatch(path) and not _PLACEHOLDER.search(path) and not value[1].startswith("<"):
                    return path
    return None
