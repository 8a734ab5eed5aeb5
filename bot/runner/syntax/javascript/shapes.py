"""Small questions about JavaScript nodes."""

import re
from contextlib import suppress

from ast_grep_py import SgNode

from bot.runner.syntax.nodes import field_text, find

FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "generator_function"})
FUNCTION_DECLARATIONS = frozenset({"function_declaration", "generator_function_declaration"})
FUNCTIONS = FUNCTION_VALUES | FUNCTION_DECLARATIONS | {"method_definition"}
CASTS = frozenset({"as_expression", "satisfies_expression", "non_null_expression"})
_WRAPPERS = CASTS | {"parenthesized_expression", "await_expression", "expression_statement"}
_NAMES = {"identifier", "shorthand_property_identifier_pattern"}
_ESCAPE = re.compile(r"\\(?:u\{(\w+)\}|u(\w{4})|x(\w{2})|(.))", re.DOTALL)
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}


def named(node: SgNode | None) -> list[SgNode]:
    return [child for child in node.named_children() if child.kind() != "comment"] if node else []


def bare(node: SgNode) -> SgNode:
    """An expression without its parentheses, casts and `await`."""
    while node.kind() in _WRAPPERS and (inner := named(node)):
        node = inner[0]
    return node


def arguments(call: SgNode) -> list[SgNode]:
    return named(call.field("arguments"))


def chain(node: SgNode) -> list[str]:
    """The names along `a.b(x).c`, or nothing if it does not start with a name."""
    names: list[str] = []
    while (node := bare(node)).kind() != "identifier":
        if node.kind() == "member_expression":
            names.append(field_text(node, "property"))
        inner = node.field("function" if node.kind() == "call_expression" else "object")
        if inner is None:
            return []
        node = inner
    return [node.text(), *reversed(names)]


def bound(pattern: SgNode | None) -> list[str]:
    return [name.text() for name in find(pattern, _NAMES)] if pattern else []


def owner(node: SgNode) -> SgNode | None:
    """The innermost function around a node."""
    return next((outer for outer in node.ancestors() if outer.kind() in FUNCTIONS), None)


def string(node: SgNode) -> str | None:
    """The value of a string or of a template with nothing computed in it."""
    kind = node.kind()
    is_plain = kind == "template_string" and all(
        part.kind() != "template_substitution" for part in node.named_children()
    )
    return unescaped(node.text()[1:-1]) if kind == "string" or is_plain else None


def unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    return _ESCAPE.sub(_character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(escape: re.Match[str]) -> str:
    with suppress(ValueError, OverflowError):
        if digits := escape[1] or escape[2] or escape[3]:
            return chr(int(digits, 16))
    return _CONTROLS.get(escape[4], escape[4] or escape[0])
