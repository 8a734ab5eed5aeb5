"""The parts of a Python file."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from bot.runner.syntax.module import Kind, Module, Unit
from bot.runner.syntax.nodes import field_text, find, span
from bot.runner.syntax.python import doctests

_SET_UP = re.compile(r"(async)?(set_?up|tear_?down)_?(class|method|module|function)?|run|__call__", re.I)
_RUNNER_VALUES = {"collect_ignore", "collect_ignore_glob", "pytest_plugins"}
_BRANCHES = {"if_statement", "try_statement", "with_statement"}


def read(module: Module) -> Iterator[Unit]:
    yield from doctests.read(module, module.root, ())
    yield from _block(module, module.root, ())


def is_class_member(statement: SgNode) -> bool:
    return [ancestor.kind() for ancestor in statement.ancestors()[:2]] == ["block", "class_definition"]


def _block(module: Module, block: SgNode, scope: tuple[str, ...]) -> Iterator[Unit]:
    for node in block.named_children():
        kind = node.kind()
        definition = node.field("definition") or node
        if module.language.is_ignored(node, kind) or kind in ("future_import_statement", "pass_statement"):
            continue
        if definition.kind() == "function_definition":
            yield from _function(module, node, definition, scope)
        elif definition.kind() == "class_definition":
            yield from _class(module, node, definition, scope)
        elif kind in ("import_statement", "import_from_statement"):
            yield from _imports(module, node, scope)
        elif kind in _BRANCHES:
            yield from _branches(module, node, scope)
        else:
            yield _statement(module, node, scope)


def _function(module: Module, node: SgNode, definition: SgNode, scope: tuple[str, ...]) -> Iterator[Unit]:
    name, body = field_text(definition, "name"), definition.field("body")
    decorators = module.text[span(node)[0] : span(definition)[0]]
    kind: Kind = "hook" if name.startswith("pytest_") else "test" if name.startswith("test") else "function"
    yield Unit(
        module,
        "function" if "fixture" in decorators and "usefixtures" not in decorators else kind,
        (*scope, name),
        (node,),
        definition.field("name"),
        body,
        aliases=frozenset(re.findall(r"""\bname\s*=\s*["'](\w+)""", decorators)),
        ambient=kind == "hook" or "autouse" in decorators or bool(_SET_UP.fullmatch(name)),
    )
    if body:
        yield from doctests.read(module, body, (*scope, name))


def _class(module: Module, node: SgNode, definition: SgNode, scope: tuple[str, ...]) -> Iterator[Unit]:
    names, body = (*scope, field_text(definition, "name")), definition.field("body")
    holes = frozenset({span(body)} if body else ())
    yield Unit(module, "group", names, (node,), definition.field("name"), body, holes, ambient=True)
    if body:
        yield from doctests.read(module, body, names)
        yield from _block(module, body, names)


def _imports(module: Module, node: SgNode, scope: tuple[str, ...]) -> Iterator[Unit]:
    source = field_text(node, "module_name")
    for imported in node.field_children("name") or find(node, {"wildcard_import"}):
        dotted = field_text(imported, "name") or imported.text()
        bound = field_text(imported, "alias") or dotted.partition(".")[0]
        aliases = frozenset({dotted.rpartition(".")[2]})
        yield Unit(
            module,
            "import",
            (*scope, bound),
            (imported,),
            body=node,
            aliases=aliases,
            origin=source or dotted,
            ambient=bound == "*",
        )


def _branches(module: Module, node: SgNode, scope: tuple[str, ...]) -> Iterator[Unit]:
    parts = [node, *(child for child in node.named_children() if child.kind().endswith("_clause"))]
    blocks = [child for part in parts for child in part.named_children() if child.kind() == "block"]
    head = field_text(node, "condition")
    if "TYPE_CHECKING" in head or re.match(r"__name__\s*==", head):
        return
    yield Unit(module, "statement", (*scope, ""), (node,), holes=frozenset(map(span, blocks)), ambient=True)
    for block in blocks:
        yield from _block(module, block, scope)


def _statement(module: Module, node: SgNode, scope: tuple[str, ...]) -> Unit:
    assignment = node.child(0)
    target = assignment.field("left") if assignment and assignment.kind() == "assignment" else None
    if assignment is None or target is None or find(target, {"attribute", "subscript"}):
        return Unit(module, "statement", (*scope, ""), (node,), ambient=True)
    bound = [name.text() for name in find(target, {"identifier"})] or [""]
    kind: Kind = "hook" if bound[0] in _RUNNER_VALUES else "value"
    return Unit(
        module,
        kind,
        (*scope, bound[0]),
        (node,),
        target if len(bound) == 1 else None,
        assignment.field("right"),
        aliases=frozenset(bound),
        ambient=kind == "hook" or bound[0] in ("pytestmark", "__test__"),
    )
