"""Finding the commands in a comment, as people really type them."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

MAX_TEXT_CHARACTERS = 4000

_INVISIBLE = "\u00a0\u200b\u200e\u200f\u2060\ufeff"
_COMMAND = re.compile(rf"[ \t{_INVISIBLE}]*(/(tdd|answer))(?=$|[\s:,.!{_INVISIBLE}])[:,.!]?", re.I | re.A)
_MARK = "\ue000"
_MARKED = re.compile(rf"{_MARK}(\d+){_MARK}")
# Some mail programs append the earlier message without marking it as a quote.
_EARLIER_MAIL = re.compile(
    r"^(?:-{2,} ?(?:Original|Forwarded) Message ?-{2,}"
    r"|From: .*\n(?:Sent|Date): "
    r"|On .{1,200}(?:\n.{0,200})?wrote: *\n\s*+(?!>))",
    re.I | re.M,
)
_END_OF_WORDS = re.compile(
    r"^(?: {0,3}>|-- ?$|_{10,}$|Sent from my |Get Outlook for |On .{1,200}(?:\n.{0,200})?wrote: *$)", re.M
)
_DASHES = re.compile("^[-\u2010-\u2015\u2212]+")
_AROUND_A_WORD = "\"'`\u201c\u201d\u2018\u2019\u201e\u00ab\u00bb.,:;!" + _INVISIBLE
_markdown = MarkdownIt()


@dataclass(frozen=True)
class Typed:
    """`/answer WORDS` has the name `answer`, and `/tdd NAME WORDS` the name NAME."""

    name: str
    line: str
    """The rest of the command's own line."""
    text: str
    """The same with the lines that follow it, as typed."""
    under_quote: bool = False
    """It has no `>` of its own, but is shown as part of the quote above it."""

    @property
    def words(self) -> list[str]:
        return [word for word in map(plain, self.line.split()) if word]


def may_hold_commands(comment: str) -> bool:
    """A quick test that never misses one."""
    return any(map(_COMMAND.match, lines_of(comment)))


def commands_in(comment: str) -> list[Typed]:
    """Those at the start of a line of the writer's own prose: not quoted, not code and not hidden."""
    lines = _EARLIER_MAIL.split("\n".join(lines_of(comment)), 1)[0].split("\n")
    starts = {index: found for index, line in enumerate(lines) if (found := _COMMAND.match(line))}
    quoted = in_prose(lines, starts)
    commands = []
    for index, end in zip(quoted, [*quoted, len(lines)][1:], strict=True):
        line, name = lines[index][starts[index].end() :].strip(f" \t{_INVISIBLE}"), "answer"
        if starts[index][2].lower() == "tdd":
            name, line = first_word(line)
        following = _END_OF_WORDS.split("\n".join(lines[index + 1 : end]), 1)[0]
        commands.append(Typed(name, line, f"{line}\n{following}".strip(), quoted[index]))
    return commands


def first_word(text: str) -> tuple[str, str]:
    """The first word made plain, and the rest as typed."""
    word, rest = [*text.split(maxsplit=1), "", ""][:2]
    return plain(word), rest


def plain(word: str) -> str:
    """Undo a phone's capitals, quotes, dashes and full stops."""
    return _DASHES.sub("--", word.strip(_AROUND_A_WORD).lower())


def lines_of(comment: str) -> list[str]:
    return re.split(r"\r\n?|\n", comment.replace(_MARK, ""))


def in_prose(lines: list[str], starts: dict[int, re.Match[str]]) -> dict[int, bool]:
    """Mark each candidate and see where Markdown puts it. The values say whether that is in a quote."""
    marked = list(lines)
    for index, found in starts.items():
        marked[index] = (
            f"{lines[index][: found.start(1)]}{_MARK}{index}{_MARK}{lines[index][found.start(1) :]}"
        )
    depth, prose = 0, dict[int, bool]()
    # Without entities, nothing but a real candidate can spell a mark.
    for block in _markdown.parse("\n".join(marked).replace("&", "+")) if starts else ():
        depth += block.nesting if block.tag == "blockquote" else 0
        for part in block.children or ():
            if part.type == "text":
                prose |= {int(index): depth > 0 for index in _MARKED.findall(part.content)}
    return prose
