"""The examples in doc comments, which are tests inside source files."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import span
from bot.runner.syntax.tokens import TEXT, Token

NAME = "doctest"
"""Ends a doctest's names, after those of the item that it documents."""

_MARKER = re.compile(r"(//[/!]|/\*[*!]|\s*\*(?!/))?\s*(#(?=\s|$))?")
_FENCE = re.compile(r"(?:```+|~~~+)(.*)")
_IS_RUST = re.compile(r"\s*$|.*\b(rust|ignore|should_panic|no_run|compile_fail|edition\d+)\b")


def is_doctest(unit: Unit) -> bool:
    return unit.kind == "test" and unit.name == NAME and unit.label is None


def read(module: Module, comments: list[SgNode], owner: tuple[str, ...], is_inner: bool) -> Iterator[Unit]:
    docs = [comment for comment in comments if comment.field("inner" if is_inner else "outer")]
    unit = Unit(module, "test", (*owner, NAME), tuple(docs), inline_test=True)
    if docs and any(_lines(unit)):
        yield unit


def code(unit: Unit) -> SgNode:
    """The examples, parsed where they stand: all else in the file is blanked out."""
    text = unit.module.text
    kept = list(re.sub(r".", " ", text[: unit.span[1]]))
    for start, end, is_fence in _lines(unit):
        if not is_fence:
            kept[start:end] = text[start:end]
    return Module(unit.module.path, "".join(kept), unit.module.language).root


def tokens(unit: Unit) -> list[Token]:
    """The examples alone, so that the prose around them may change."""
    marks = [Token("symbol", TEXT + mode, unit.nodes[0]) for mode in modes(unit)]
    return [*marks, *unit.module.tokenize(code(unit))]


def modes(unit: Unit) -> list[str]:
    """What its fences say, such as no_run or should_panic."""
    fences = (unit.module.text[start:end].strip("`~ ") for start, end, is_fence in _lines(unit) if is_fence)
    return [mode for mode in fences if mode not in ("", "rust")]


def _lines(unit: Unit) -> Iterator[tuple[int, int, bool]]:
    """Where each line of Rust is, and whether it is the fence that opens a block."""
    is_open = is_rust = False
    for comment in unit.nodes:
        start, end = span(comment)
        for line in re.compile(r".+").finditer(unit.module.text, start, end):
            content = _MARKER.sub("", line[0], count=1)
            if fence := _FENCE.match(content):
                is_open = not is_open
                is_rust = is_open and bool(_IS_RUST.match(fence[1]))
            if is_rust:
                yield line.end() - len(content), line.end(), bool(fence)
