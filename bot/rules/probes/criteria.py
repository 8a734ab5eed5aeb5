"""Finding what a change is meant to do, in an issue or a description."""

import re
import unicodedata
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

MAX_CRITERIA = 30
MAX_CRITERION_CHARACTERS = 16_000
MAX_ISSUES = 5

_CLOSING = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+"
    r"(?:https?://[^\s/]+/([\w.-]+/[\w.-]+)/issues/|([\w.-]+/[\w.-]+)?#)(\d{1,9})\b",
    re.I | re.A,
)
_TITLE = re.compile(
    r"[\W\d]*(?:acceptance(?: criteria)?|criteria|done when|definition of done|requirements)\W*", re.I
)
_MARKER = re.compile(r"^[\s>]*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_TASK = re.compile(r"^[\s>]*(?:[-*+]|\d+[.)])\s+\[[ xX]\]\s")
_markdown = MarkdownIt()


def issues_closed_by(description: str, repository: str) -> list[int]:
    """By GitHub's closing keywords, in the writer's own prose, and of this repository only."""
    if not _CLOSING.search(description):
        return []
    blocks = _markdown.parse(description)
    prose = (
        "".join(part.content if part.type == "text" else " " for part in block.children or ())
        for block in blocks
    )
    found = (link for text in prose for link in _CLOSING.finditer(text))
    ours = (
        int(link[3]) for link in found if (link[1] or link[2] or repository).lower() == repository.lower()
    )
    return list(dict.fromkeys(ours))


def criteria_in(title: str, body: str) -> tuple[str, ...]:
    """The items under a heading such as "Acceptance criteria", or else the whole text as one."""
    text = re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", body).lstrip("\ufeff"))
    text = re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.S)
    lines = text.split("\n")
    items = [_item(lines, item) for item in _listed(SyntaxTreeNode(_markdown.parse(text)))]
    # Ticking a box changes nothing that is asked for.
    unticked = (re.sub(r"\[[xX]\]", "[ ]", line, count=1) if _TASK.match(line) else line for line in lines)
    whole = "\n".join(
        [unicodedata.normalize("NFC", title.strip()), "", *(line.rstrip() for line in unticked)]
    )
    return tuple(dict.fromkeys(filter(None, items))) or (re.sub(r"\n{3,}", "\n\n", whole).strip(),)


def _listed(document: SyntaxTreeNode) -> Iterator[SyntaxTreeNode]:
    """A section runs to the next heading that is no deeper. A line of its own, as in bold, serves as one."""
    depth: int | None = None
    for block in document.children:
        words = block.children[0].content if block.type in ("heading", "paragraph") and block.children else ""
        level = int(block.tag[1]) if block.type == "heading" else 7
        if _TITLE.fullmatch(words.rpartition("\n")[2].replace("_", " ")):
            depth = level
        elif block.type.endswith("_list") and depth:
            yield from block.children
        elif depth and level <= depth:
            depth = None


def _item(lines: list[str], item: SyntaxTreeNode) -> str:
    start, end = item.map or (0, 0)
    return _MARKER.sub("", "\n".join(line.rstrip() for line in lines[start:end]) + " ").strip()
