"""A Markdown list as lines and `- **Name**: value` fields.

Nesting goes by indentation, since deviatdd reads lists that a Markdown parser would nest otherwise.
"""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt

BULLET = r" *(?:[-*+\u2022]|[0-9]{1,3}[.)]) +"
_FIELD = re.compile(rf"{BULLET}(?:\*\*|__)?([A-Za-z][A-Za-z ]{{0,30}})(?:\*\*|__)? ?:(?:\*\*|__)?(.*)")
_NEW_PART = re.compile(rf"{BULLET}| *(?:#|---|\*\*\*|___|[<>|])")
_COMMENT = re.compile(r"^ *<!--(?s:.*?)(?:-->|\Z)|(`[^`\n]*`)|<!--(?:(?!<!--).)*?-->", re.M)
_BLOCKS = MarkdownIt().disable("inline")


class Line(NamedTuple):
    number: int
    text: str
    is_code: bool = False

    @property
    def shown(self) -> str:
        """What can be a task or a field."""
        return "" if self.is_code else self.text

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    @property
    def field(self) -> str | None:
        found = _FIELD.match(self.shown)
        return found[1].strip().lower() if found else None


class Entry(NamedTuple):
    name: str
    line: int
    value: str
    body: list[Line]

    @property
    def items(self) -> list[str]:
        """The value and each bullet beneath it, with wrapped lines joined."""
        items = [self.value.strip()]
        for line in self.body:
            if bullet := re.match(rf"{BULLET}(?:\[.\] +)?", line.shown):
                items.append(line.text[bullet.end() :])
            else:
                items[-1] = f"{items[-1]} {line.text.strip()}".strip()
        return [item for item in items if item]


def lines_of(text: str) -> list[Line]:
    """With code fences marked and HTML comments taken out."""
    text = re.sub(r"[\ufeff\u200b]", "", re.sub(r"[\xa0\u202f]", " ", text))
    rows = [_indented(row.rstrip()) for row in re.split(r"\r\n?|\n", text)]
    fences = (token.map for token in _BLOCKS.parse("\n".join(rows)) if token.type == "fence" and token.map)
    code = {at for start, end in fences for at in range(start, end)}
    prose = "\n".join("\0" if at in code else row for at, row in enumerate(rows))
    visible = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), prose).split("\n")
    return [
        Line(at + 1, row, is_code=True) if at in code and left else Line(at + 1, left.rstrip())
        for at, (row, left) in enumerate(zip(rows, visible, strict=True))
    ]


def _indented(row: str) -> str:
    return re.sub(r"^[ \t]*(?:[-*+]\t)?", lambda start: start[0].expandtabs(4), row)


def under(lines: list[Line], start: int, end: int, with_fields: bool = False) -> list[Line]:
    """The lines that belong to the bullet at `start`. `with_fields` takes in fields that are not indented."""
    last = start
    for at in range(start + 1, end):
        line = lines[at]
        if not line.text:
            continue
        is_wrapped = last == at - 1 and not _NEW_PART.match(line.shown)
        if not (line.indent > lines[start].indent or is_wrapped or (with_fields and line.field)):
            break
        last = at
    return lines[start + 1 : last + 1]


def fields_in(lines: list[Line]) -> list[Entry]:
    """The outermost ones."""
    fields, at = [], 0
    while at < len(lines):
        if found := _FIELD.match(lines[at].shown):
            body = under(lines, at, len(lines))
            fields.append(Entry(found[1].strip().lower(), lines[at].number, found[2], body))
            at += len(body)
        at += 1
    return fields
