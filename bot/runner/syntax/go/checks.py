"""Checks written as `if got != want { t.Errorf(...) }`, as testify calls, or as an example's output."""

import re

from ast_grep_py import SgNode

from bot.runner.syntax.go.units import outputs
from bot.runner.syntax.language import Check, Strength, number
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import field_text, find

TESTER = r"(t|b|f|c|tb|tt|t\d|st|test|\w+\.[tT](\(\))?)"
"""The usual names of a *testing.T."""

_FAILS = re.compile(rf"{TESTER}\.(Errorf?|Fatalf?|Fail|FailNow)")
_LIBRARY = re.compile(r"(assert|require|is|must|s|suite|a|r|\w+\.(Require|Assert)\(\))\.(\w+?)f?")
_HELPER = re.compile(r"assert|check|expect|equal|verify|must|require|compare|validate", re.IGNORECASE)
_SAME = re.compile(r"(\w+\.)*(Deep)?(Equals?|Is|Diff)|(?i:.*equal)")
_VERBS = {
    Strength.EXACT: re.compile(
        r"(Deep)?Equal(Values|Error)?|Exactly|Same|(JSON|YAML)Eq|ElementsMatch|Error[IA]s|Panics\w*|In(Delta|Epsilon)"
    ),
    Strength.PARTIAL: re.compile(r"True|False|Len|Nil|Empty|Zero|NoErr(or)?|NilError|Assert|Check"),
    Strength.LOOSE: re.compile(
        r"Not\w+|Error\w*|Contains|Subset|Regexp|IsType|Implements|(Greater|Less)\w*|Positive|Negative|Eventually"
    ),
}
_WANTED = re.compile(r"\b(want|exp|out|res|golden)(?!\w*[Ee]rr)", re.IGNORECASE)
_VALUES = {"int_literal", "float_literal", "interpreted_string_literal", "raw_string_literal", "rune_literal"}
_VALUES |= {"true", "false", "nil", "composite_literal"}


def read(unit: Unit) -> list[Check]:
    checks = [Check(line, Strength.EXACT, line) for line in outputs(unit.nodes[0])]
    guards: list[SgNode] = []
    for call in unit.find(frozenset({"call_expression"})):
        if not _FAILS.fullmatch(field_text(call, "function")):
            checks += _call(call)
        elif (guard := _guard(call)) is None:
            checks.append(Check(call, Strength.LOOSE))
        elif guard not in guards and (condition := guard.field("condition")):
            guards.append(guard)
            checks += _failing_if(guard, condition)
    return [check._replace(expected=_resolved(check.expected, unit)) for check in checks]


def wanted_cell(row: SgNode) -> SgNode | None:
    """By the name of its field, which the row or else the table's type gives."""
    cells = _named(row)
    table = next((outer for outer in row.ancestors() if outer.kind() == "composite_literal"), None)
    declared = find(table.field("type") or row, {"field_identifier"}) if table else []
    for index, cell in enumerate(cells):
        if cell.kind() == "keyed_element" and _WANTED.match(cell.text()):
            return cell
        if (
            cell.kind() != "keyed_element"
            and len(declared) == len(cells)
            and _WANTED.match(declared[index].text())
        ):
            return cell
    return None


def _named(node: SgNode | None) -> list[SgNode]:
    return [child for child in node.named_children() if child.kind() != "comment"] if node else []


def _guard(call: SgNode) -> SgNode | None:
    """The `if` that alone decides whether the call is made."""
    statement, _, block, guard, *_ = [*call.ancestors(), None, None, None]
    is_direct = statement and statement.kind() == "expression_statement"
    return guard if is_direct and guard and guard.field("consequence") == block else None


def _failing_if(node: SgNode, condition: SgNode) -> list[Check]:
    kind, parts, operator = condition.kind(), _named(condition), field_text(condition, "operator")
    if kind == "parenthesized_expression":
        return _failing_if(node, parts[0])
    if operator == "||":
        return [check for part in parts for check in _failing_if(part, part)]
    if kind == "false" or (operator == "&&" and any(part.kind() == "false" for part in parts)):
        return [Check(node, Strength.NONE)]
    if operator == "!=":
        differences = [call for call in find(node, {"call_expression"}) if _compares(call)]
        is_diff = parts[1].text() == '""' and differences
        return [_comparison(node, differences[0]) if is_diff else _equality(node, *parts)]
    if operator == "!" and _compares(parts[0]):
        return [_comparison(node, parts[0])]
    if operator in (">", ">=") and "Abs(" in parts[0].text():
        return [Check(node, Strength.EXACT, tolerance=float(number(parts[1].text()) or 0))]
    is_loose = kind == "binary_expression" or re.search(r"\.(Contains|Has|Match)", condition.text())
    return [Check(node, Strength.LOOSE if is_loose else Strength.PARTIAL)]


def _compares(call: SgNode) -> bool:
    return bool(_SAME.fullmatch(field_text(call, "function")) and _named(call.field("arguments")))


def _comparison(node: SgNode, call: SgNode) -> Check:
    """Either f(a, b) or a.f(b)."""
    operands = _named(call.field("arguments"))
    return _equality(node, *operands[:2]) if len(operands) > 1 else Check(node, Strength.EXACT)


def _equality(node: SgNode, result: SgNode, expected: SgNode) -> Check:
    if expected.kind() not in _VALUES and (result.kind() in _VALUES or _is_wanted(result)):
        result, expected = expected, result
    if result.text() == expected.text():
        return Check(node, Strength.NONE)
    is_partial = result.text().startswith("len(") or expected.kind() in ("true", "false", "nil")
    return Check(node, Strength.PARTIAL if is_partial else Strength.EXACT, expected)


def _is_wanted(node: SgNode) -> bool:
    return bool(re.fullmatch(r"(\w+\.)?(want|exp)\w*", node.text()))


def _call(call: SgNode) -> list[Check]:
    name, values = field_text(call, "function"), _named(call.field("arguments"))
    has_tester = bool(values and re.fullmatch(TESTER, values[0].text()))
    values = values[has_tester:]
    verb = found[3] if (found := _LIBRARY.fullmatch(name)) and values else ""
    strength = next((strength for strength, verbs in _VERBS.items() if verbs.fullmatch(verb)), None)
    is_statement = call.ancestors()[0].kind() == "expression_statement"
    if strength is None or not (has_tester or is_statement):
        return [Check(call, Strength.EXACT)] if has_tester and _HELPER.search(name) else []
    if verb.startswith("In") and len(values) > 2:
        return [Check(call, strength, tolerance=float(number(values[2].text()) or 0))]
    if strength is Strength.EXACT and len(values) > 1:
        return [_equality(call, values[1], values[0])]
    if verb in ("True", "False") and values[0].text() == verb.lower():
        return [Check(call, Strength.NONE)]
    return [Check(call, strength, values[1] if verb == "Len" and len(values) > 1 else None)]


def _resolved(expected: SgNode | None, unit: Unit) -> SgNode | None:
    """The value of a variable that is set once, and so only names it."""
    if expected is None or expected.kind() != "identifier" or not _is_wanted(expected):
        return expected
    values = []
    for node in unit.find(
        frozenset({"short_var_declaration", "assignment_statement", "const_spec", "var_spec"})
    ):
        names = [name.text() for name in _named(node.field("left")) or node.field_children("name")]
        given = _named(node.field("right") or node.field("value"))
        if expected.text() in names:
            values.append(given[names.index(expected.text())] if len(given) == len(names) else None)
    return values[0] if len(values) == 1 and values[0] and values[0].kind() in _VALUES else expected
