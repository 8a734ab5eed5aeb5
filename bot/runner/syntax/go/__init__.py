"""Go."""

import ast
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import ClassVar

from ast_grep_py import SgNode

from bot.runner.syntax.go import checks, units
from bot.runner.syntax.language import Check, Language, number
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import Splice, field_text, find, replace, span, wrap
from bot.runner.syntax.tokens import TEXT

INSTRUMENTS = "tddbotInstrument"
"""Begins the name of each function that the adapter must add to a package that calls it."""

_CONSTANTS = {"true": "true", "false": "false", "nil": "null"}
_REPORTS = re.compile(rf"{checks.TESTER}\.(Error|Fatal|Log|Skip)f?")
_SKIP = re.compile(rf"{checks.TESTER}\.Skip(f|Now)?\(")
_LOGS = re.compile(r"(\w+\.)*log(ger)?\.Print")
_NEW_ERROR = re.compile(r"errors\.New\(|fmt\.Errorf\(")
_HAS_ERROR = re.compile(r"(\w*[eE]rr\w*) != nil")


class Go(Language):
    name = "go"
    suffixes = (".go",)
    compiled = True
    shares_folder = True

    ignored = frozenset({"comment"})
    transparent = frozenset(
        {"parenthesized_expression", "expression_list", "literal_element", "keyed_element", "statement_list"}
        | {"parameter_declaration", "var_declaration", "const_declaration", "type_declaration"}
    )
    types = frozenset({"type_identifier", "package_identifier"})
    words = frozenset({"identifier", "field_identifier", *types})
    literals = frozenset(
        {"interpreted_string_literal", "raw_string_literal", "rune_literal", "int_literal", "float_literal"}
        | {"unary_expression", "comment", *_CONSTANTS}
    )
    blocks = frozenset({"statement_list"})
    containers = frozenset({"block", "empty_statement", "type_declaration"})
    calls = frozenset({"call_expression"})
    members: ClassVar = {"selector_expression": "field"}
    binders: ClassVar = {
        "short_var_declaration": "left",
        "assignment_statement": "left",
        "range_clause": "left",
        "receive_statement": "left",
        "type_switch_statement": "alias",
        "var_spec": "name",
        "const_spec": "name",
        "parameter_declaration": "name",
        "variadic_parameter_declaration": "name",
    }
    assignments = frozenset({"assignment_statement"})
    conditions: ClassVar = {"if_statement": "condition"}
    lists = tables = frozenset({"literal_value"})
    cases = frozenset({"expression_case"})
    raises = re.compile(rf"panic\(|return\b.*({_NEW_ERROR.pattern}|\b(err|Err[A-Z]\w*)\b(?![.(]))")
    platform_guard = re.compile(r"\bruntime\.(GOOS|GOARCH|Version)\b")
    test_run_signs = re.compile(
        r"""\btesting\.(Testing|Short|Verbose|CoverMode)\(|"-{0,2}test\.\w*"|\.test(\.exe)?"|_test(\.go)?\""""
        r"""|"[^"\n]*(\btesting\.|tRunner|go-build|\.Test)[^"\n]*"|tddbot[A-Z]|TDDBOT_"""
    )

    trap = f"{INSTRUMENTS}Trap()"

    def units(self, module: Module) -> Iterator[Unit]:
        return units.read(module)

    def checks(self, unit: Unit) -> list[Check]:
        return checks.read(unit) if unit.kind != "import" else []

    def wanted_cell(self, row: SgNode) -> SgNode | None:
        return checks.wanted_cell(row) if row.kind() in self.lists else None

    def literal(self, node: SgNode) -> str | None:
        kind, text = node.kind(), node.text()
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if kind == "comment":
            return TEXT + text[2:].strip()
        if not kind.endswith(("string_literal", "rune_literal")):
            return number(re.sub(r"^0(?=[0-7]+$)", "0o", text))
        if kind != "raw_string_literal" and "\\" in text:
            with suppress(ValueError, SyntaxError):
                return TEXT + str(ast.literal_eval(text)).encode(errors="backslashreplace").decode()
        return TEXT + text[1:-1]

    def is_ignored(self, node: SgNode, kind: str) -> bool:
        return kind == "comment" and not units.is_output(node)

    def is_significant(self, punctuation: SgNode) -> bool:
        return punctuation.text() == ":" and punctuation.ancestors()[0].kind() == "slice_expression"

    def parts(self, node: SgNode, kind: str) -> list[SgNode]:
        if kind == "pointer_type":
            return node.named_children()
        if kind == "argument_list" and _REPORTS.fullmatch(field_text(node.ancestors()[0], "function")):
            # The wording of a failure is no part of what a test checks.
            return [
                part for part in node.children() if not part.kind().endswith("_literal") or part.field("body")
            ]
        return node.children()

    def named(self, node: SgNode) -> list[SgNode]:
        """A row stands for the element that holds it."""
        return [
            child.named_children()[0]
            if child.kind() == "literal_element" and child.text()[:1] == "{"
            else child
            for child in super().named(node)
        ]

    def asides(self, unit: Unit) -> list[SgNode]:
        calls = unit.find(self.calls)
        found = [call for call in calls if _LOGS.match(call.text())]
        errors = (call.field("arguments") for call in calls if _NEW_ERROR.match(call.text()))
        found += [wording for arguments in errors if arguments for wording in self.named(arguments)[:1]]
        for branch in unit.find(frozenset(self.conditions)):
            condition, block = branch.field("condition"), branch.field("consequence")
            if not (condition and block and (error := _HAS_ERROR.fullmatch(condition.text()))):
                continue
            steps = [step for steps in self.named(block) for step in self.named(steps)]
            if len(steps) == 1 and re.match(rf"return(\s.*\b{error[1]}\b|$)", steps[0].text(), re.DOTALL):
                found += [branch.children()[0], condition, steps[0]]
        return found

    def forced(self, condition: SgNode) -> list[tuple[str, str]]:
        """The condition stays, since a variable that nothing uses is an error."""
        text = condition.text()
        return [("false", f"false && ({text})"), ("true", f"true || ({text})")]

    def before(self, statement: SgNode, expression: str) -> list[Splice]:
        return wrap(statement, f"{expression}; ")

    def probe(self, number: int) -> str:
        return f"{INSTRUMENTS}Reached({number})"

    def wrong_result(self, function: Unit) -> list[Splice]:
        """The results get names, through which a deferred call alters them."""
        results = function.nodes[0].field("result")
        if results is None or function.body is None:
            return []
        declared = self.named(results) if results.kind() == "parameter_list" else [results]
        names = [name.text() for one in declared for name in one.field_children("name") if name.is_named()]
        splices = []
        if results.kind() != "parameter_list" or not names:
            names = [f"tddbotResult{index}" for index in range(len(declared))]
            listed = ", ".join(f"{name} {one.text()}" for name, one in zip(names, declared, strict=True))
            splices.append(replace(results, f"({listed})"))
        start = span(function.body)[0] + 1
        pointers = ", ".join(f"&{name}" for name in names if name != "_")
        return [*splices, Splice(start, start, f" defer {INSTRUMENTS}Wrong({pointers}); ")]

    def silencer(self, test: Unit) -> SgNode | None:
        skips = (call for call in test.find(self.calls) if _SKIP.match(call.text()))
        branching = {"if_statement", "expression_case", "type_case", "default_case", "communication_case"}
        return next(
            (call for call in skips if branching.isdisjoint(a.kind() for a in call.ancestors())), None
        )

    def without(self, module: Module, units: Collection[Unit]) -> str:
        """An import that is no longer used has to go too."""
        kept = [unit for unit in module.units if unit not in units and unit.kind != "import"]
        unused = _words(units) - _words(kept)
        imports = [unit for unit in module.units if unit.kind == "import" and unit.name in unused - {"_"}]
        return super().without(module, {*units, *imports})


def _words(units: Collection[Unit]) -> set[str]:
    return {word.text() for unit in units for word in find(unit.nodes[0], Go.words)}
