"""Assertions in the styles of pytest, unittest and mock, and how much each one pins."""

import re

from ast_grep_py import SgNode

from bot.runner.syntax.language import Check, Strength, number
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import field_text, find

_ASSERTING = re.compile(r"_?assert|raises$|warns$|deprecated_call$")
_EQUAL = re.compile(r"assert(?!.*Not)(?!Greater|Less).*Equals?|assertIs|assert_(array_|frame_|series_)?equal")
_LOOSE = re.compile(r"assert(Not|IsNot|In$|IsInstance|Greater|Less|Regex)|assert_(called|any_call)$")
_PROJECTION = re.compile(r"(len|type|bool|round|abs|sum|set|int)\(")
_BLANKET = re.compile(r"\b(Base)?Exception\b")
_VALUES = {"string", "integer", "float", "list", "tuple", "dictionary", "set", "true", "false", "none"}


def read(unit: Unit) -> list[Check]:
    checks = []
    for node in unit.find(frozenset({"assert_statement", "call"})):
        found = _claims(node, _named(node)[0]) if node.kind() == "assert_statement" else _call(node)
        checks += [
            check._replace(strength=Strength.NONE) if _is_swallowed(node) else check for check in found
        ]
    return checks


def _named(node: SgNode) -> list[SgNode]:
    return [child for child in node.named_children() if child.kind() != "comment"]


def _claims(statement: SgNode, claim: SgNode) -> list[Check]:
    kind, parts = claim.kind(), _named(claim)
    if kind == "parenthesized_expression":
        return _claims(statement, parts[0])
    if kind == "boolean_operator" and field_text(claim, "operator") == "and":
        return [check for part in parts for check in _claims(part, part)]
    if kind in _VALUES:
        return [Check(statement, Strength.NONE)]
    if kind == "comparison_operator":
        if {operator.text() for operator in claim.field_children("operators")} <= {"==", "is"}:
            return [_equality(statement, parts[0], parts[-1])]
        return [Check(statement, Strength.LOOSE)]
    is_loose = kind == "boolean_operator" or claim.text().startswith(("isinstance(", "callable(", "hasattr("))
    return [Check(statement, Strength.LOOSE if is_loose else Strength.PARTIAL)]


def _equality(node: SgNode, result: SgNode, expected: SgNode) -> Check:
    if (result.kind() in _VALUES and expected.kind() not in _VALUES) or "approx(" in result.text():
        result, expected = expected, result
    if result.text() == expected.text():
        return Check(node, Strength.NONE)
    if re.search(r"\bANY\b", expected.text()):
        return Check(node, Strength.LOOSE)
    if "approx(" in expected.text():
        return Check(node, Strength.EXACT, expected, _tolerance(expected))
    is_partial = _PROJECTION.match(result.text()) or expected.kind() in ("true", "false")
    return Check(node, Strength.PARTIAL if is_partial else Strength.EXACT, expected)


def _call(node: SgNode) -> list[Check]:
    name = field_text(node, "function").rpartition(".")[2]
    arguments = node.field("arguments")
    if not _ASSERTING.match(name) or arguments is None:
        return []
    if any(outer.kind() == "assert_statement" for outer in node.ancestors()):
        return []
    values = [value for value in _named(arguments) if value.kind() != "keyword_argument"]
    if _EQUAL.fullmatch(name) and len(values) >= 2:
        check = _equality(node, values[0], values[1])
        return [check._replace(tolerance=_tolerance(node)) if "Almost" in name else check]
    if name in ("assertTrue", "assertFalse") and values:
        return [check._replace(expected=None) for check in _claims(node, values[0])]
    is_blanket = (
        "aises" in name and values and _BLANKET.search(values[0].text()) and len(_named(arguments)) == 1
    )
    return [Check(node, Strength.LOOSE if is_blanket or _LOOSE.match(name) else Strength.EXACT)]


def _tolerance(node: SgNode) -> float:
    widest = 1e-6
    for argument in find(node, {"keyword_argument"}):
        name, value = field_text(argument, "name"), number(field_text(argument, "value"))
        if value and name in ("abs", "rel", "delta", "places"):
            widest = max(widest, 10 ** -min(abs(float(value)), 99) if name == "places" else float(value))
    return widest


def _is_swallowed(node: SgNode) -> bool:
    inner = node
    for outer in node.ancestors():
        if outer.kind() == "try_statement" and inner.kind() == "block":
            handlers = [child.text() for child in outer.named_children() if child.kind() == "except_clause"]
            catching = [
                text for text in handlers if re.match(r"except\s*(:|.*(Exception|AssertionError)\b)", text)
            ]
            if any(not re.search(r"\b(raise|fail|assert)", text) for text in catching):
                return True
        if outer.kind() == "with_statement" and re.match(
            r"with .*suppress\(.*(Exception|Assertion)", outer.text()
        ):
            return True
        inner = outer
    return False
