"""Positions in a syntax tree, and edits to the text behind it."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from ast_grep_py import SgNode

Span = tuple[int, int]


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def span(node: SgNode) -> Span:
    where = node.range()
    return where.start.index, where.end.index


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def within(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def find(node: SgNode, kinds: Collection[str]) -> list[SgNode]:
    """The node and its descendants that are of these kinds, in the order of the text."""
    return node.find_all(any=[{"kind": kind} for kind in kinds]) if kinds else []


def field_text(node: SgNode, name: str) -> str:
    child = node.field(name)
    return child.text() if child else ""


def parent_kind(node: SgNode) -> str:
    parent = node.parent()
    return parent.kind() if parent else ""


def replace(node: SgNode, text: str) -> Splice:
    """Lines keep their numbers, as long as the new text has no more of them than the old."""
    breaks = "\n" * (node.text().count("\n") - text.count("\n"))
    return Splice(*span(node), f"({breaks}{text[1:]}" if text.startswith("(") else text + breaks)


def wrap(node: SgNode, before: str, after: str = "") -> list[Splice]:
    start, end = span(node)
    return [Splice(start, start, before), Splice(end, end, after)]


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """A splice inside text that another one replaces is dropped."""
    parts, position = [], 0
    for start, end, inserted in sorted(splices, key=lambda splice: (splice.start, splice.end > splice.start)):
        if start >= position:
            parts += [text[position:start], inserted]
            position = end
    return "".join(parts) + text[position:]
