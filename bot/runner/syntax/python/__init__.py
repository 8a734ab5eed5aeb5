"""Python."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import ClassVar

from ast_grep_py import SgNode

from bot.runner.syntax.language import Check, Language, number
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import Splice, field_text, find, parent_kind, span, wrap
from bot.runner.syntax.python import checks, doctests, units
from bot.runner.syntax.tokens import TEXT, Token

_CONSTANTS = {"true": "true", "false": "false", "none": "null"}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"'}
_HEADS = {"if_statement": "condition", "while_statement": "condition", "for_statement": "right"}
_SKIP = re.compile(
    r"""@?\s*(\w+\.)*(skip|xfail|expectedFailure|skipTest|SkipTest)\b\s*(\(\s*(\)|f?["']|\w+\s*=|True\b)|$)"""
    r"|@(\w+\.)*(skipif|skipIf)\(\s*(True|1)\b|raise\s+(\w+\.)*SkipTest"
)


class Python(Language):
    name = "python"
    suffixes = (".py",)
    later_shadows = True

    ignored = frozenset({"comment", "type", "line_continuation", "string_start", "string_end", "->"})
    transparent = frozenset(
        {"parenthesized_expression", "typed_parameter", "typed_default_parameter", "default_parameter"}
    )
    words = frozenset({"identifier"})
    literals = frozenset(
        {"string", "concatenated_string", "string_content", "integer", "float", "unary_operator", *_CONSTANTS}
    )
    blocks = frozenset({"block"})
    containers = frozenset(
        {"try_statement", "with_statement", "match_statement", "case_clause", "pass_statement"}
        | {"function_definition", "class_definition", "decorated_definition"}
        | {"global_statement", "nonlocal_statement", "import_statement", "import_from_statement"}
    )
    calls = frozenset({"call"})
    members: ClassVar = {"attribute": "attribute"}
    binders: ClassVar = {
        "assignment": "left",
        "for_statement": "left",
        "for_in_clause": "left",
        "named_expression": "name",
        "function_definition": "name",
        "as_pattern_target": None,
        "parameters": None,
        "lambda_parameters": None,
    }
    assignments = frozenset({"assignment", "augmented_assignment"})
    conditions: ClassVar = {
        "if_statement": "condition",
        "elif_clause": "condition",
        "conditional_expression": 1,
        "if_clause": 0,
    }
    lists = frozenset({"list", "tuple", "set", "expression_list"})
    tables = frozenset({"dictionary"})
    cases = frozenset({"case_clause"})
    raises = re.compile(r"raise\b")
    platform_guard = re.compile(
        r"TYPE_CHECKING|version_info|\bplatform\b|os\.name|__name__\s*==|\b_?(IS_)?(PY\d\w*|PYPY|WIN(DOWS)?)\b"
    )
    test_run_signs = re.compile(
        r"""(?i:["'][^"'\n]*pytest[^"'\n]*["']\s*(not\s+)?in\b)|PYTEST_|["']PYTEST|__tddbot"""
        r"""|(modules|argv|environ)\b.{0,40}["'](_?py\.?test|unittest|conftest|tests?)\b"""
        r"""|["'](unittest|conftest|tests?[_./]?)["']\s*(not\s+)?in\b.{0,30}(modules|argv|filename|co_name|function)"""
        r"""|(co_name|co_filename|\.function|\.filename|f_globals).{0,60}["']/?(py)?tests?[_/"']"""
        r"""|^\s*(import|from)\s+(_?pytest|tests?|conftest)\b""",
        re.MULTILINE,
    )

    truth = ("False", "True")
    no_statement = "pass"
    raising = "1 / 0"
    trap = '__import__("os")._exit(70)'

    def units(self, module: Module) -> Iterator[Unit]:
        return units.read(module)

    def checks(self, unit: Unit) -> list[Check]:
        return [] if doctests.is_doctest(unit) else checks.read(unit)

    def tokens(self, unit: Unit) -> list[Token]:
        return doctests.tokens(unit) if doctests.is_doctest(unit) else super().tokens(unit)

    def graft(self, code: Module, tests: Module) -> str:
        return doctests.graft(code, tests)

    def literal(self, node: SgNode) -> str | None:
        kind = node.kind()
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if kind == "string_content":
            return TEXT + re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), node.text())
        if kind not in ("string", "concatenated_string"):
            return number(node.text())
        text = node.text()
        if text[0] in "'\"" and kind == "string" and "\\" not in text:
            quotes = 3 if text[:3] == text[0] * 3 else 1
            return TEXT + text[quotes:-quotes]
        try:
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(f"({text})")
        except (ValueError, SyntaxError):
            return None
        return TEXT + (value if isinstance(value, str) else repr(value))

    def is_ignored(self, node: SgNode, kind: str) -> bool:
        if kind != "expression_statement":
            return kind in self.ignored
        first = node.child(0)
        if first is None or first.kind() in ("string", "concatenated_string", "ellipsis"):
            return True
        is_declaration = first.kind() == "assignment" and first.field("right") is None
        return is_declaration and not units.is_class_member(node)

    def is_significant(self, punctuation: SgNode) -> bool:
        return punctuation.text() == ":" and parent_kind(punctuation) == "slice"

    def find_test(self, module: Module, names: tuple[str, ...]) -> Unit | None:
        if found := module.by_names.get(names):
            return found
        inherited = module.by_word.get(names[-1], []) if names else []
        return next((unit for unit in inherited if unit.kind == "test"), None)

    def is_shared_setup(self, path: str) -> bool:
        return path.rpartition("/")[2] in ("conftest.py", "__init__.py", "sitecustomize.py")

    def before(self, statement: SgNode, expression: str) -> list[Splice]:
        if (field := _HEADS.get(statement.kind())) and (head := statement.field(field)):
            return wrap(head, f" {expression} or (", ")")
        return wrap(statement, f"{expression}; ")

    def probe(self, number: int) -> str:
        return f"__tddbot_reached__({number})"

    def wrong_result(self, function: Unit) -> list[Splice]:
        if function.body is None:
            return []
        nested = [span(node) for node in find(function.body, {"function_definition"})]
        exits = find(function.body, {"return_statement", "yield"})
        own = [
            node for node in exits if node.is_named() and not any(a <= span(node)[0] < b for a, b in nested)
        ]
        values = [self.named(node)[0] for node in own if self.named(node) and "yield from" not in node.text()]
        return [splice for value in values for splice in wrap(value, " __tddbot_wrong__((", "))")]

    def silencer(self, test: Unit) -> SgNode | None:
        groups = [group for group in test.module.units if group.kind == "group" and group.names == test.scope]
        marks = [mark for unit in (test, *groups) for mark in unit.find(frozenset({"decorator"}))]
        statements = self.named(test.body) if test.body else []
        rows = [
            n.field("value")
            for n in test.find(frozenset({"keyword_argument"}))
            if field_text(n, "name") == "marks"
        ]
        whole = [unit.body for unit in test.module.by_word.get("pytestmark", [])]
        candidates = (node for node in (*marks, *statements, *rows, *whole) if node)
        return next((n for n in candidates if _SKIP.match(n.text().removeprefix("self."))), None)
