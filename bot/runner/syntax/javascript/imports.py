"""Imports and lists of exports, in ES modules and CommonJS: a unit for each name."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from bot.runner.syntax.javascript.shapes import arguments, bare, bound, named, string
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import field_text, find

_CLAUSES = {"import_specifier", "export_specifier", "namespace_import", "namespace_export"}


def declared(module: Module, statement: SgNode, scope: tuple[str, ...]) -> Iterator[Unit]:
    """An `import`, or an `export` that defines nothing."""
    source = next(iter(find(statement, {"string"})), None)
    origin = (source and string(source)) or ""
    clause = next((child for child in named(statement) if child.kind().endswith("_clause")), None)
    defaults = [child for child in named(clause) if child.kind() == "identifier"]
    names = [*defaults, *find(statement, _CLAUSES)]
    if statement.text().split()[1:2] == ["type"]:
        return
    for node in (node for node in names if not node.text().startswith("type ")):
        words = bound(node) or [node.text()]
        yield Unit(module, "import", (*scope, words[-1]), (node,), body=statement, origin=origin)
    if not names and origin:
        yield Unit(module, "import", (*scope, ""), (statement,), body=statement, origin=origin, ambient=True)


def loaded(value: SgNode) -> str | None:
    """The module in `require("x")`, `require("x").y` or `await import("x")`."""
    value = bare(value)
    if value.kind() == "member_expression":
        value = bare(value.field("object") or value)
    if value.kind() != "call_expression" or field_text(value, "function") not in ("require", "import"):
        return None
    return next(map(string, arguments(value)), None)


def required(
    module: Module, statement: SgNode, target: SgNode | None, origin: str, scope: tuple[str, ...]
) -> Iterator[Unit]:
    """`target` is what the module is assigned to."""
    is_split = target is not None and target.kind() == "object_pattern"
    for node in named(target) if is_split else [statement]:
        names = bound(node if is_split else target) or [""]
        yield Unit(
            module, "import", (*scope, names[-1]), (node,), body=statement, origin=origin, ambient=not target
        )
