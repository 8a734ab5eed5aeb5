"""Rust."""

import re
from collections.abc import Collection, Iterator
from typing import ClassVar

from ast_grep_py import SgNode

from bot.runner.syntax.language import Check, Language, Strength, number
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import Splice, field_text, find, parent_kind, span, wrap
from bot.runner.syntax.rust import checks, doctests, edits, units, wrong
from bot.runner.syntax.tokens import TEXT, Token

EVENTS_VARIABLE = "TDDBOT_EVENTS"
"""Names the file to which a probe writes its number and its thread, which libtest names after the test."""

_CALL_LIKE = re.compile(
    r"\b((?:debug_|prop_)?assert(?:_eq|_ne)?|format|write(?:ln)?|e?print(?:ln)?|panic|bail|ensure|anyhow)!(?=\()"
)
_LINT = re.compile(r"#\[(allow|warn|deny|expect|inline|cold|must_use|doc|deprecated|rustfmt|derive)\b")
_LOGS = re.compile(r"((log|tracing)::)?(trace|debug|info|warn|error)!")
_SUFFIX = re.compile(r"[iu](8|16|32|64|128|size)$|(?<!0x)f(32|64)$")
_BRACKETED = {"type_arguments", "type_parameters", "closure_parameters", "pointer_type", "or_pattern"}
_SCOPES = {"closure_expression", "function_item", "async_block"}
_PROBE = (
    "{ extern crate std as tddbot;"
    " tddbot::thread_local!(static TOLD: tddbot::cell::Cell<bool> = tddbot::cell::Cell::new(false));"
    " if TOLD.try_with(|told| told.replace(true)) == tddbot::result::Result::Ok(false) {"
    ' let line = tddbot::format!("%d {}\\n", tddbot::thread::current().name().unwrap_or(""));'
    f' let _ = tddbot::env::var_os("{EVENTS_VARIABLE}")'
    ".and_then(|path| tddbot::fs::OpenOptions::new().create(true).append(true).open(path).ok())"
    ".map(|mut log| tddbot::io::Write::write_all(&mut log, line.as_bytes())); } }"
)


class Rust(Language):
    name = "rust"
    suffixes = (".rs",)
    compiled = True

    comments = units.COMMENTS
    ignored = comments | {"visibility_modifier", "mutable_specifier", "lifetime"}
    transparent = frozenset(
        {"parenthesized_expression", "expression_statement", "match_pattern", "parameter"}
    )
    types = frozenset({"type_identifier", "primitive_type"})
    words = frozenset({"identifier", "field_identifier", *types})
    literals = frozenset(
        {"string_literal", "raw_string_literal", "char_literal", "integer_literal", "float_literal"}
        | {"boolean_literal", "negative_literal", "unary_expression"}
    )
    blocks = frozenset({"block"})
    containers = frozenset(
        {
            "attribute_item",
            "inner_attribute_item",
            "use_declaration",
            "empty_statement",
            "label",
            "macro_definition",
        }
        | {f"{item}_item" for item in ("function", "struct", "enum", "impl", "trait", "type", "mod")}
    )
    calls = frozenset({"call_expression"})
    members: ClassVar = {"field_expression": "field"}
    binders: ClassVar = {
        "let_declaration": "pattern",
        "let_condition": "pattern",
        "for_expression": "pattern",
        "parameter": "pattern",
        "assignment_expression": "left",
        "closure_parameters": None,
        "tuple_struct_pattern": None,
    }
    assignments = frozenset({"assignment_expression", "compound_assignment_expr"})
    conditions: ClassVar = {"if_expression": "condition"}
    lists = frozenset({"array_expression", "tuple_expression"})
    tables: ClassVar = frozenset()
    cases = frozenset({"match_arm"})
    raises = re.compile(
        r"(return\s+)?(Err\(|(panic|unreachable|todo|unimplemented|bail|(debug_)?assert(_eq|_ne)?)[! ]\()"
    )
    platform_guard = re.compile(r"cfg!\(.*\b(windows|unix|target_\w+)\b")
    test_run_signs = re.compile(
        r"""\bcfg!\s*\([^;{]*?(?<![\w"-])(doc)?test(?![\w"-])|\bcfg\s*\(([^\]]*\bnot\s*\()?\s*test\s*\)"""
        r"""|current\(\)\s*\.name\(\)[^;{]*"[^"]*test|"[^"\n]*(RUST_TEST_|RUSTC_BOOTSTRAP|TDDBOT_|/deps\b)"""
    )

    trap = "{ extern crate std as tddbot; if true { tddbot::process::exit(70) } }"

    def legible(self, text: str) -> str:
        """The grammar leaves a macro's arguments unparsed, so the usual ones pass as calls and arrays."""
        return re.sub(r"(?<![\w:])vec!(?=\[)", "&mut", _CALL_LIKE.sub(r"\1 ", text))

    def units(self, module: Module) -> Iterator[Unit]:
        return units.read(module)

    def tokens(self, unit: Unit) -> list[Token]:
        return doctests.tokens(unit) if doctests.is_doctest(unit) else super().tokens(unit)

    def checks(self, unit: Unit) -> list[Check]:
        if doctests.is_doctest(unit):
            found = checks.read(doctests.code(unit))
            # An example that is not run, or that must fail, would not show a wrong expectation.
            return [check._replace(expected=None) for check in found] if doctests.modes(unit) else found
        if unit.kind == "test" and unit.label is None:
            return [Check(unit.nodes[-1], Strength.EXACT)]  # a macro, which checks what it is given
        found = [] if unit.holes else checks.read(unit.nodes[-1])
        mark = next((mark for mark in units.attributes(unit) if "should_panic" in mark.text()), None)
        if mark is None:
            return found
        # Any failed assertion satisfies it.
        return [Check(mark, Strength.EXACT if "=" in mark.text() and not found else Strength.LOOSE)]

    def graft(self, code: Module, tests: Module) -> str:
        return edits.graft(code, tests)

    def without(self, module: Module, units: Collection[Unit]) -> str:
        return edits.without(module, units)

    def literal(self, node: SgNode) -> str | None:
        kind, text = node.kind(), node.text()
        if kind == "boolean_literal":
            return text
        if kind == "raw_string_literal":
            return TEXT + text[text.find('"') + 1 : text.rfind('"')]
        if kind in ("string_literal", "char_literal"):
            return TEXT + re.sub(r"""\\(["'\\])""", r"\1", text.lstrip("bc")[1:-1])
        return number(_SUFFIX.sub("", text)) if re.match(r"-?\d", text) else None

    def is_ignored(self, node: SgNode, kind: str) -> bool:
        return kind in self.ignored or (kind == "attribute_item" and bool(_LINT.match(node.text())))

    def parts(self, node: SgNode, kind: str) -> list[SgNode]:
        """Without the brackets and stars that would read as operators."""
        return node.named_children() if kind in _BRACKETED else node.children()

    def find_test(self, module: Module, names: tuple[str, ...]) -> Unit | None:
        tests = [unit for unit in module.units if unit.kind == "test"]
        macros = [unit for unit in tests if unit.label is None and not doctests.is_doctest(unit)]
        made = (u for u in macros if names[: len(u.scope)] == u.scope and u.words & {*names[len(u.scope) :]})
        return next((unit for unit in tests if unit.names == names), None) or next(made, None)

    def statements(self, function: Unit) -> list[SgNode]:
        """The value of a match arm is one. A const fn has none, since no probe can run there."""
        if function.body is None or re.search(r"\bconst\b", _modifiers(function)):
            return []
        arms = (arm.field("value") for arm in find(function.body, self.cases))
        found = [*super().statements(function), *(arm for arm in arms if arm and arm.kind() != "block")]
        # An attribute may keep a statement out of this build, and would fall to a probe put before it.
        return sorted((node for node in found if not _has_attribute(node)), key=span)

    def asides(self, unit: Unit) -> list[SgNode]:
        logs = [call for call in unit.find(frozenset({"macro_invocation"})) if _LOGS.match(call.text())]
        marks = [node.children()[-1] for node in unit.find(frozenset({"try_expression"}))]
        messages = (
            call.field("arguments")
            for call in unit.find(self.calls)
            if field_text(call, "function").endswith((".expect", ".context", ".with_context", ".map_err"))
        )
        return [*logs, *marks, *filter(None, messages)]

    def forced(self, condition: SgNode) -> list[tuple[str, str]]:
        return [] if condition.kind().startswith("let_") else [(word, word) for word in self.truth]

    def before(self, statement: SgNode, expression: str) -> list[Splice]:
        if parent_kind(statement) == "match_arm":
            return wrap(statement, f"{{ {expression} ", " }")
        return wrap(statement, f"{expression} ")

    def probe(self, number: int) -> str:
        return _PROBE % number

    def wrong_result(self, function: Unit) -> list[Splice]:
        declared, body = function.nodes[-1].field("return_type"), function.body
        if not (declared and body and (other := wrong.altered(declared))):
            return []
        opening, closing = f"{{ let v: {' '.join(declared.text().split())} = ", f"; {other} }}"
        returns = (
            node
            for node in find(body, {"return_expression"})
            if next(outer for outer in node.ancestors() if outer.kind() in _SCOPES) == function.nodes[-1]
        )
        values = [body, *(value for node in returns for value in self.named(node))]
        return [splice for value in values for splice in wrap(value, opening, closing)]

    def silencer(self, test: Unit) -> SgNode | None:
        return next(
            (mark for mark in units.attributes(test) if re.match(r"#\[\s*ignore\b", mark.text())), None
        )


def _modifiers(function: Unit) -> str:
    return " ".join(
        part.text() for part in function.nodes[-1].children() if part.kind() == "function_modifiers"
    )


def _has_attribute(statement: SgNode) -> bool:
    earlier = statement.prev()
    return earlier is not None and earlier.kind() == "attribute_item" and "cfg" in earlier.text()
