"""Code as a sequence in which layout, comments, quoting and annotations leave no mark."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from ast_grep_py import SgNode

from bot.rules.model import digest
from bot.runner.syntax.nodes import Span, span

if TYPE_CHECKING:
    from bot.runner.syntax.language import Language

TEXT = '"'
"""Begins the token of every string, so that no string reads like a number or a name."""
_LAYOUT = {",", ";", "(", ")", ":", "{", "}", "[", "]", "\\"}


class Token(NamedTuple):
    kind: Literal["word", "literal", "symbol", "open", "close"]
    text: str
    node: SgNode


def tokenize(nodes: Iterable[SgNode], language: Language, holes: Collection[Span] = ()) -> list[Token]:
    tokens: list[Token] = []
    pending: list[SgNode | Token] = [*reversed(list(nodes))]
    while pending:
        node = pending.pop()
        if isinstance(node, Token):
            tokens.append(node)
            continue
        kind = node.kind()
        if language.is_ignored(node, kind) or (holes and span(node) in holes):
            continue
        if kind in language.literals and (literal := language.literal(node)) is not None:
            tokens.append(Token("literal", literal, node))
        elif kind in language.words:
            tokens.append(Token("word", node.text(), node))
        elif not node.is_named() or node.is_leaf():
            text = " ".join(node.text().split())
            if text and (text not in _LAYOUT or language.is_significant(node)):
                tokens.append(Token("symbol", text, node))
        else:
            if kind not in language.transparent:
                tokens.append(Token("open", kind, node))
                pending.append(Token("close", ")", node))
            pending += language.parts(node, kind)[::-1]
    return tokens


def fingerprint(tokens: Iterable[Token], renames: Mapping[str, str] | None = None) -> str:
    if not renames:
        return digest(*(token.text for token in tokens))
    return digest(*(renames.get(token.text, token.text) for token in tokens))


def literals(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens if token.kind == "literal")


def as_number(literal: str) -> float | None:
    return float(literal) if literal[0] in "-0123456789" else None


def shown(literal: str) -> str:
    return repr(literal[1:61]) if literal.startswith(TEXT) else literal
