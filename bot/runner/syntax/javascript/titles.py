"""Calls that declare tests, and how their titles in the code relate to those that a runner reports."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ast_grep_py import SgNode

from bot.runner.syntax.javascript.shapes import (
    FUNCTION_VALUES,
    arguments,
    bare,
    chain,
    named,
    string,
    unescaped,
)
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import field_text, find

DECLARES = re.compile(r"\b[xf]?(it|test|describe|suite)\b|[a-z](Test|It)\b")
"""Found in any code that declares a test."""
_GROUP = re.compile(r"[xf]?(describe|suite)")
_TEST = re.compile(r"[xf]?(it|test)")
_OWN_TEST = re.compile(r"\w+(Test|It)|(test|it)[A-Z]\w*")
_CURRIED = {"each", "for", "skipIf", "runIf"}
_MODIFIERS = {"skip", "only", "todo", "fails", "failing", "expectFailure", "concurrent", "sequential"}
_MODIFIERS |= {"shuffle", "it", "test", "describe", "suite", *_CURRIED}
_COMPUTED = re.compile(r"\$\{[^{}]*\}|%[sdifjoOpc#$]|\$[\w#][\w.]*")
_REPEAT = re.compile(r" \(#\d+\)$")


class Declaration(NamedTuple):
    is_group: bool
    words: list[str]
    """As in `it.skip.each`."""
    call: SgNode
    label: SgNode | None
    body: SgNode | None

    @property
    def title(self) -> str:
        return (_spelled(self.label).strip() if self.label else "") or "${}"


def declaration(node: SgNode) -> Declaration | None:
    call = bare(node)
    callee = call.field("function") if call.kind() == "call_expression" else None
    words = chain(callee) if callee else []
    if callee is None or not words or not _MODIFIERS.issuperset(words[1:]):
        return None
    if (callee.kind() == "call_expression") != (words[-1] in _CURRIED) or not (given := arguments(call)):
        return None
    callback = next((one for one in map(bare, given) if one.kind() in FUNCTION_VALUES), None)
    label = given[0] if given[0].kind() not in (*FUNCTION_VALUES, "object") else None
    is_group = any(map(_GROUP.fullmatch, words))
    # As made by `test.extend`.
    is_own = _OWN_TEST.fullmatch(words[0]) and callback and label and string(label) is not None
    is_test = _TEST.fullmatch(words[0]) and (callback or len(given) > 1 or "todo" in words)
    is_known = _GROUP.fullmatch(words[0]) or _TEST.fullmatch(words[0])
    if not (is_known if is_group else is_test or is_own):
        return None
    return Declaration(is_group, words, call, label, callback.field("body") if callback else None)


def declarations(node: SgNode) -> list[Declaration]:
    """At any depth, in the order of the text."""
    calls = find(node, {"call_expression"}) if DECLARES.search(node.text()) else []
    return [found for call in calls if (found := declaration(call))]


def repeated(title: str, count: int) -> str:
    """Tests may share a title, but units need names of their own."""
    return title if count == 1 else f"{title} (#{count})"


def _spelled(node: SgNode) -> str:
    """With whatever is computed in the form `${code}`."""
    if (text := string(node)) is not None:
        return text
    if node.kind() in ("string_fragment", "escape_sequence"):
        return unescaped(node.text())
    is_sum = node.kind() == "binary_expression" and field_text(node, "operator") == "+"
    if is_sum or node.kind() == "template_string":
        return "".join(map(_spelled, named(node)))
    return "${" + re.sub(r"""[\s{}$"']""", "", node.text()) + "}"


def pattern(name: str) -> str:
    """A regular expression, in Python and JavaScript alike, for the titles that a name stands for."""
    pieces = _COMPUTED.split(_REPEAT.sub("", name))
    if len(pieces) > 1:  # runners trim a title, so a space beside an empty part may be gone
        pieces = [piece.strip() for piece in pieces]
    exact = (re.sub(r"%+", "%+", re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", piece)) for piece in pieces)
    return r"[\s\S]*".join(exact)


@lru_cache(maxsize=1 << 12)
def _matcher(name: str) -> re.Pattern[str]:
    return re.compile(pattern(name))


def fits(names: Sequence[str], titles: Sequence[str]) -> bool:
    pairs = zip(names, titles, strict=False)
    return len(names) == len(titles) and all(
        name == title or _matcher(name).fullmatch(title) for name, title in pairs
    )


def candidates(module: Module, titles: Sequence[str]) -> list[Unit]:
    """The tests that may be reported under these titles: those that spell out the most of them."""
    tests = [unit for unit in module.units if unit.kind == "test" and fits(unit.names, titles)]
    return sorted(tests, key=lambda unit: -spelled_out(unit))


def spelled_out(test: Unit) -> int:
    return sum(len(_COMPUTED.sub("", _REPEAT.sub("", name))) for name in test.names)


def declaring_function(module: Module, title: str) -> Unit | None:
    """A helper that declares a test wherever it is called."""
    functions = (unit for unit in module.units if unit.kind == "function")
    return next(
        (unit for unit in functions if any(fits([d.title], [title]) for d in declarations(unit.nodes[0]))),
        None,
    )
