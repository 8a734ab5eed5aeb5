"""Assertions in the styles of node:assert, expect and chai, and how much each one pins."""

import re

from ast_grep_py import SgNode

from bot.runner.syntax.javascript.shapes import arguments, bare, chain, named
from bot.runner.syntax.language import Check, Strength, number
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import field_text, parent_kind, span, within

_ASSERT_MODULES = {"assert", "assert/strict", "node:assert", "node:assert/strict"}
_HELPER = re.compile(r"(assert|expect)(?!Type|Assignable|Error$)[A-Z]")
_EQUAL = re.compile(
    r"(deep)?(strict)?equals?|eql?s?|toBe|to(Strict)?Equal|to(Match|ThrowErrorMatching)InlineSnapshot", re.I
)
_CLOSE = {"toBeCloseTo", "closeTo", "approximately"}
_ASPECT = {"toHaveLength", "lengthOf", "length", "toMatchObject", "toHaveBeenCalledTimes", "toBeCalledTimes"}
_ASPECT |= {"partialDeepStrictEqual"}
_TRUTH = {"ok", "assert", "strict", "isTrue", "isFalse", "isOk", "toBeTruthy", "toBeFalsy", "true", "false"}
_THROWS = re.compile(r"toThrow(Error)?|throws?|rejects")
_LOOSE = re.compile(
    r"not[A-Z].*|doesNot.*|match|toMatch|toBe(Defined|InstanceOf|TypeOf|OneOf|Called)|toBe(Greater|Less).*"
    r"|toContain.*|toSatisfy|toHave(BeenCalled|Returned)|includes?|contains?|an?|exists?|instance[oO]f|typeOf"
    r"|(is)?(Above|Below|AtLeast|AtMost|Defined)|above|below|least|most|within|oneOf"
)
_ASYMMETRIC = re.compile(r"\bexpect\.(any|anything|\w+Containing|stringMatching|not)\b")
_PROJECTION = re.compile(
    r"(typeof\b|!|Boolean\(|Math\.(round|abs|floor)\(|Array\.isArray\().*|.*\.(length|size)"
)
_CONSTANTS = {"string", "template_string", "number", "true", "false", "null", "undefined"}
_VALUES = _CONSTANTS | {"array", "object"}


def read(unit: Unit) -> list[Check]:
    imported = {
        other.name: field_text(other.nodes[0], "name") or field_text(other.nodes[0], "key") or other.name
        for other in unit.module.units
        if other.kind == "import" and other.origin in _ASSERT_MODULES
    }
    checks: list[Check] = []
    for node in unit.find(frozenset({"call_expression"})):
        if any(_is_expected_to_fail(node, check) for check in checks[-1:]):
            continue
        if field_text(node, "function") in ("expect", "expect.soft", "expect.poll", "chai.expect"):
            found = _expectation(node)
        elif field_text(node, "function").endswith(".expect"):  # supertest
            found = [Check(node, Strength.PARTIAL)]
        else:
            found = _assertion(node, imported)
        checks += [
            check._replace(strength=Strength.NONE) if _is_swallowed(node) else check for check in found
        ]
    return checks


def _expectation(start: SgNode) -> list[Check]:
    whole = start
    while parent_kind(whole) in ("member_expression", "call_expression"):
        whole = whole.ancestors()[0]
    words, subject = chain(whole), next(iter(arguments(start)), None)
    matcher, given = words[-1], arguments(whole)
    is_uncalled = whole.kind() != "call_expression" and re.match("to[A-Z]", matcher)
    if subject is None or whole is start or is_uncalled or _is_constant_claim(subject, given):
        return [Check(whole, Strength.NONE)]
    if "not" in words:
        return [
            Check(whole, Strength.PARTIAL if re.search("Called$|InTheDocument", matcher) else Strength.LOOSE)
        ]
    if matcher in _TRUTH or (matcher == "toBe" and given and given[0].kind() == "true"):
        is_exact = matcher in ("toBe", "true") and bare(subject).kind() != "binary_expression"
        return [_equality(whole, subject, given[0])] if is_exact and given else _claims(whole, subject)
    return [_matched(whole, matcher, subject, given)]


def _is_constant_claim(subject: SgNode, given: list[SgNode]) -> bool:
    return all(node.kind() in _CONSTANTS and "${" not in node.text() for node in (subject, *given))


def _assertion(call: SgNode, imported: dict[str, str]) -> list[Check]:
    """`imported` gives the names in node:assert of what the file has taken from it."""
    callee = call.field("function")
    words = chain(callee) if callee and "(" not in callee.text() else []
    if not words or not (words[0] in imported or "assert" in words or _HELPER.match(words[-1])):
        return []
    given = arguments(call)
    if not given or words[-1] == "fail" or words[0] == "console":
        return []
    name = imported.get(words[-1], words[-1])
    if name in _TRUTH:
        return _claims(call, given[0])
    return [_matched(call, name, given[0], given[1:])]


def _matched(node: SgNode, matcher: str, subject: SgNode, given: list[SgNode]) -> Check:
    if given and _EQUAL.fullmatch(matcher):
        return _equality(node, subject, given[-1] if "Snapshot" in matcher else given[0])
    if given and matcher in _CLOSE:
        size = float(number(given[1].text()) or 2) if given[1:] else 2
        tolerance = 10 ** -max(min(size, 99), -99) / 2 if matcher == "toBeCloseTo" else size
        return Check(node, Strength.EXACT, given[0], tolerance)
    if given and matcher in _ASPECT:
        return Check(node, Strength.PARTIAL, given[0])
    is_blanket = _THROWS.fullmatch(matcher) and (not given or given[0].text() == "Error")
    is_vague = any(_ASYMMETRIC.match(value.text()) for value in given)
    is_presence = matcher in ("toHaveProperty", "property") and len(given) < 2
    is_loose = is_blanket or is_vague or is_presence or _LOOSE.fullmatch(matcher)
    return Check(node, Strength.LOOSE if is_loose else Strength.EXACT)


def _claims(node: SgNode, claim: SgNode) -> list[Check]:
    claim = bare(claim)
    operator, sides = field_text(claim, "operator"), named(claim)
    if claim.kind() in _VALUES:
        return [Check(node, Strength.NONE)]
    if operator == "&&":
        return [check for side in sides for check in _claims(side, side)]
    if operator in ("==", "==="):
        return [_equality(node, sides[0], sides[1])._replace(expected=None)]
    is_loose = claim.kind() == "binary_expression" or re.search(r"\.includes\(|^Array\.isArray", claim.text())
    return [Check(node, Strength.LOOSE if is_loose else Strength.PARTIAL)]


def _equality(node: SgNode, result: SgNode, expected: SgNode) -> Check:
    if result.kind() in _CONSTANTS and expected.kind() not in _VALUES:
        result, expected = expected, result
    if result.text() == expected.text():
        return Check(node, Strength.NONE)
    if _ASYMMETRIC.match(expected.text()) or result.text().startswith("typeof "):
        return Check(node, Strength.LOOSE, expected)
    is_partial = (
        _PROJECTION.fullmatch(result.text())
        or expected.kind() in ("true", "false")
        or _ASYMMETRIC.search(expected.text())
    )
    return Check(node, Strength.PARTIAL if is_partial else Strength.EXACT, expected)


def _is_expected_to_fail(node: SgNode, outer: Check) -> bool:
    """As in `assert.throws(() => assertValid(x))`."""
    is_inside = within(span(node), span(outer.node)) and node != outer.node
    if not is_inside or not any(map(_THROWS.fullmatch, chain(outer.node))):
        return False
    return not any(within(span(node), span(given)) for given in arguments(outer.node)[1:])


def _is_swallowed(node: SgNode) -> bool:
    inner = node
    for outer in node.ancestors():
        is_tried = outer.kind() == "try_statement" and outer.field("body") == inner
        handler = field_text(outer, "handler") if is_tried else ""
        if handler and not re.search(r"\b(throw|fail|assert|expect|done|reject)", handler):
            return True
        inner = outer
    return False
