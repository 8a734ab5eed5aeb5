"""JavaScript and TypeScript."""

import re
from collections.abc import Iterator
from typing import ClassVar

from ast_grep_py import SgNode

from bot.runner.syntax.javascript import checks, marks, shapes, titles, units
from bot.runner.syntax.language import Check, Language, number
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import Splice, find, parent_kind, replace, span, wrap
from bot.runner.syntax.tokens import TEXT

# `Object` makes it `any` for a type checker, and a local named `process` does not hide it.
_PROCESS = "Object(globalThis).process"
_SET_UP = re.compile(
    r"(^|/)((jest|vitest|tests?)[._-]?setup|setup[._-]?(tests?|jest|vitest|after)|global[._-]?(setup|teardown))"
    r"[^/]*$|(^|/)(tests?|__tests__|spec)/([^/]*[._-])?setup(?![^/]*\.(test|spec)\.)[^/]*$",
    re.IGNORECASE,
)
_BRANCHES = {
    "if_statement": "consequence",
    **dict.fromkeys(("for_statement", "for_in_statement", "while_statement", "do_statement"), "body"),
    **dict.fromkeys(("switch_case", "switch_default"), "body"),
}
_PARAMETERS = ("required_parameter", "optional_parameter")

_RUNNER = r"(jest|vitest|node:test|test_runner|__tests__|(?<=[./-])(tests?|spec)|tests?(?=[./\\]))\b(?!\()"
_ORIGIN = r"\b(execArgv|argv|stack|(main|parent)\??\.filename)\b"
_SIGNS = (
    r"\b(NODE_TEST_|JEST_|VITEST|npm_lifecycle_)\w*|\benv\.TEST\b|__vitest\w*|__tddbot|TDDBOT_",
    r"""\b(NODE_ENV|MODE)\b.{0,30}["'`]test(ing)?["'`]|["'`]test(ing)?["'`].{0,40}\bNODE_ENV\b""",
    r"\btypeof\s+(jest|vi|describe|expect|beforeEach|afterEach)\b|_isMockFunction|\$\$jest",
    r"""\bglobal(This)?\.(jest|vi|it|test|describe|expect)\b|["'](jest|describe|expect)["']\s+in\s+global""",
    rf"""{_ORIGIN}(.*\n){{0,2}}?.{{0,80}}["'`/](--|\\?[./])?{_RUNNER}""",
    rf"/[^/\n]*(jest|test|spec)[^/\n]*/\w*\.test\(.{{0,40}}{_ORIGIN}",
    r"""(from|require\(|import\()\s*["'](node:test|vitest|@jest/globals)["']""",
)


class JavaScript(Language):
    name = "javascript"
    suffixes = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")

    ignored = frozenset(
        {"comment", "hash_bang_line", "empty_statement", "`", "${", "accessibility_modifier", "readonly"}
        | {"type_annotation", "type_parameters", "type_arguments", "type_predicate_annotation"}
        | {"asserts_annotation", "implements_clause", "override_modifier", "ambient_declaration"}
        | {"interface_declaration", "type_alias_declaration", "function_signature", "index_signature"}
        | {"method_signature", "abstract_method_signature"}
    )
    transparent = frozenset(
        {"parenthesized_expression", "formal_parameters", "statement_block", "expression_statement"}
        | {"export_statement", *_PARAMETERS, *shapes.CASTS}
    )
    words = frozenset(
        {"identifier", "property_identifier", "private_property_identifier", "type_identifier"}
        | {"shorthand_property_identifier", "shorthand_property_identifier_pattern"}
    )
    literals = frozenset(
        {"string", "template_string", "string_fragment", "regex_pattern", "jsx_text", "number"}
        | {"unary_expression", "true", "false", "null"}
    )
    blocks = frozenset({"statement_block"})
    containers = frozenset(
        {"try_statement", "statement_block", "class_declaration", *shapes.FUNCTION_DECLARATIONS}
    )
    calls = frozenset({"call_expression"})
    members: ClassVar = {"member_expression": "property"}
    binders: ClassVar = {
        "variable_declarator": "name",
        "assignment_expression": "left",
        "for_in_statement": "left",
        "function_declaration": "name",
        "arrow_function": "parameter",
        "catch_clause": "parameter",
        **dict.fromkeys(_PARAMETERS, "pattern"),
    }
    assignments = frozenset({"assignment_expression", "augmented_assignment_expression"})
    conditions: ClassVar = {"if_statement": "condition", "ternary_expression": "condition"}
    lists = frozenset({"array"})
    tables = frozenset({"object"})
    cases = frozenset({"switch_case"})
    raises = re.compile(r"throw\b")
    platform_guard = re.compile(
        r"process\.(platform|arch|versions?|browser)\b|\bplatform\(\)|\bis_?(Windows|Win|Mac|Deno|Bun|Browser)\b"
        r"|typeof\s+(window|document|self|global|globalThis|process|module|define|navigator|Deno|Bun|Buffer)\b"
        r"|require\.main\b|import\.meta\.(main|url|hot)\b"
    )
    test_run_signs = re.compile("|".join(_SIGNS))

    no_statement = "{}"
    raising = "null.planted"
    trap = f'{_PROCESS}.kill({_PROCESS}.pid, "SIGKILL")'

    def grammar(self, path: str) -> str:
        """TSX reads plain JavaScript too, so one set of node kinds serves every file."""
        return "typescript" if path.endswith("ts") else "tsx"

    def units(self, module: Module) -> Iterator[Unit]:
        return units.read(module)

    def checks(self, unit: Unit) -> list[Check]:
        return checks.read(unit)

    def silencer(self, test: Unit) -> SgNode | None:
        return marks.silencer(test)

    def literal(self, node: SgNode) -> str | None:
        kind, text = node.kind(), node.text()
        if kind in ("string", "template_string"):
            return None if (value := shapes.string(node)) is None else TEXT + value
        if kind in ("number", "unary_expression"):
            found = number(text) if re.match(r"-?\s*\.?\d", text) else None
            return found and found.removesuffix(".0")
        if kind == "jsx_text":
            return TEXT + " ".join(text.split())
        return text if kind in ("true", "false", "null") else TEXT + text

    def is_ignored(self, node: SgNode, kind: str) -> bool:
        if kind == "jsx_text":
            return not node.text().strip()
        if kind == "expression_statement":
            return node.text().startswith(('"use ', "'use "))
        if kind in ("export", "default"):
            return parent_kind(node) == "export_statement"
        if kind == "?":
            return parent_kind(node) != "ternary_expression"
        return kind in self.ignored

    def parts(self, node: SgNode, kind: str) -> list[SgNode]:
        return node.children()[:1] if kind in shapes.CASTS else node.children()

    def find_test(self, module: Module, names: tuple[str, ...]) -> Unit | None:
        found = module.by_names.get(names)
        if found and found.kind == "test":
            return found
        return next(iter(titles.candidates(module, names)), None) or titles.declaring_function(
            module, names[-1]
        )

    def is_shared_setup(self, path: str) -> bool:
        return path.endswith(self.suffixes) and bool(_SET_UP.search(path))

    def statements(self, function: Unit) -> list[SgNode]:
        """With the branches that have no braces, and the expression that an arrow function returns."""
        found = [child for block in function.find(self.blocks) for child in block.named_children()]
        for node in function.find(frozenset({*_BRANCHES, "else_clause"})):
            field = _BRANCHES.get(node.kind())
            found += node.field_children(field) if field else node.named_children()
        found += [function.body] if function.body else []
        kept = (n for n in found if n.kind() not in self.containers and not self.is_ignored(n, n.kind()))
        return sorted(kept, key=lambda node: (span(node)[0], -span(node)[1]))

    def before(self, statement: SgNode, expression: str) -> list[Splice]:
        holder = parent_kind(statement)
        if holder == "arrow_function":
            return wrap(statement, f"({expression}, ", ")")
        if holder in ("statement_block", "switch_case", "switch_default"):
            return wrap(statement, f"{expression}; ")
        return wrap(statement, f"{{ {expression}; ", " }")

    def probe(self, number: int) -> str:
        return f"{_PROCESS}?.__tddbot_reached__?.({number}, globalThis)"

    def wrong_result(self, function: Unit) -> list[Splice]:
        body = function.body
        if body is None:
            return []
        exits = find(body, {"return_statement", "yield_expression"})
        own = [n for n in exits if shapes.owner(n) == body.parent() and not n.text().startswith("yield*")]
        values = (
            [value for node in own for value in self.named(node)] if body.kind() in self.blocks else [body]
        )
        return [splice for value in values for splice in wrap(value, f" {_PROCESS}.__tddbot_wrong__((", "))")]

    def graft(self, code: Module, tests: Module) -> str:
        own, other = (list(filter(units.is_inline_suite, m.root.named_children())) for m in (code, tests))
        kept = code.edited(replace(suite, "") for suite in own).decode()
        return "\n".join([kept, *(suite.text() for suite in other)])
