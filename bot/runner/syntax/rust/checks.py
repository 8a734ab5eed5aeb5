"""The assert macros, and how much each one pins."""

import re

from ast_grep_py import SgNode

from bot.runner.syntax.language import Check, Strength, number
from bot.runner.syntax.nodes import field_text, find

_ASSERT = re.compile(r"(?:\w+::)*(?:debug_|prop_)?(assert\w*|check\w*|expect_\w+|verify\w*)")
_PROJECTION = re.compile(r".*\.(len|count|is_\w+)\(\)", re.DOTALL)
_LOOSE = re.compile(r"\.(contains|starts_with|ends_with|is_ok|is_err|is_some|any)\(|^!.*is_empty")


def read(code: SgNode) -> list[Check]:
    checks = []
    for node in find(code, {"call_expression", "macro_invocation"}):
        if name := _ASSERT.fullmatch(field_text(node, "function") or field_text(node, "macro")):
            found = _call(node, name[1], _named(node.field("arguments")))
            checks += [one._replace(strength=Strength.NONE) if _is_swallowed(node) else one for one in found]
    return checks


def _named(node: SgNode | None) -> list[SgNode]:
    return [child for child in node.named_children() if not child.kind().endswith("comment")] if node else []


def _call(node: SgNode, name: str, values: list[SgNode]) -> list[Check]:
    if name == "assert" and values:
        return _claims(node, values[0])
    if name == "assert_eq" and len(values) > 1:
        return [_equality(node, *values[:2])]
    return [Check(node, Strength.LOOSE if name == "assert_ne" else Strength.EXACT)]


def _claims(node: SgNode, claim: SgNode) -> list[Check]:
    parts, operator = _named(claim), field_text(claim, "operator")
    if claim.kind() == "parenthesized_expression":
        return _claims(node, parts[0])
    if operator == "&&":
        return [check for part in parts for check in _claims(part, part)]
    if operator == "==":
        return [_equality(node, *parts)]
    if claim.text() == "true" or (operator == "||" and any(part.text() == "true" for part in parts)):
        return [Check(node, Strength.NONE)]
    if operator in ("<", "<=") and parts[0].text().endswith(".abs()"):
        return [Check(node, Strength.EXACT, tolerance=float(number(parts[1].text()) or 0))]
    return [Check(node, Strength.LOOSE if operator or _LOOSE.search(claim.text()) else Strength.PARTIAL)]


def _equality(node: SgNode, result: SgNode, expected: SgNode) -> Check:
    if _is_spelled_out(result) and not _is_spelled_out(expected):
        result, expected = expected, result
    if result.text() == expected.text():
        return Check(node, Strength.NONE)
    is_partial = _PROJECTION.fullmatch(result.text()) or expected.kind() == "boolean_literal"
    strength = Strength.PARTIAL if is_partial else Strength.EXACT
    return Check(node, strength, expected if _is_spelled_out(expected) else None)


def _is_spelled_out(value: SgNode) -> bool:
    """It is made of literals, variants and constructors, or is named for being what is expected."""
    callees = (call.field("function") for call in find(value, {"call_expression"}))
    methods = [callee.field("name") for callee in callees if callee and callee.text()[0].isupper()]
    words = (word.text() for word in find(value, {"identifier"}) if word not in methods)
    return all(word[0].isupper() or word.startswith(("expected", "want")) for word in words)


def _is_swallowed(node: SgNode) -> bool:
    statement = next((a for a in node.ancestors() if "catch_unwind" in field_text(a, "function")), None)
    holder = statement.parent() if statement else None
    return holder is not None and bool(re.match(r"let _\b|(\w+::)*catch_unwind", holder.text()))
