"""The parts of a JavaScript or TypeScript file."""

import re
from collections import Counter
from collections.abc import Iterator

from ast_grep_py import SgNode

from bot.runner.syntax.javascript import imports, titles
from bot.runner.syntax.javascript.shapes import (
    FUNCTION_DECLARATIONS,
    FUNCTION_VALUES,
    FUNCTIONS,
    arguments,
    bare,
    bound,
    chain,
    named,
    string,
)
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import Span, field_text, find, parent_kind, span, within

Scope = tuple[str, ...]

_CLASSES = {"class_declaration", "abstract_class_declaration", "class"}
_VARIABLES = {"lexical_declaration", "variable_declaration"}
_EXPORTED = re.compile(r"(?:module\.)?exports(?:\.([\w$]+))?|([\w$]+)\.prototype\.([\w$]+)")
_BINDERS = {"variable_declarator": "name", "for_in_statement": "left", "required_parameter": "pattern"}
_BINDERS |= {"arrow_function": "parameter", "function_declaration": "name"}


def read(module: Module) -> Iterator[Unit]:
    reader = _Reader(module)
    for node in named(module.root):
        for unit in reader.statement(node, ()):
            unit.inline_test = is_inline_suite(node)
            yield unit


def is_inline_suite(statement: SgNode) -> bool:
    return statement.kind() == "if_statement" and field_text(statement, "condition") == "(import.meta.vitest)"


class _Reader:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._titles: Counter[Scope] = Counter()

    def statement(self, node: SgNode, scope: Scope) -> Iterator[Unit]:
        inner = (
            bare(node.field("declaration") or node) if node.kind() != "expression_statement" else bare(node)
        )
        kind = inner.kind()
        if self._module.language.is_ignored(inner, kind) or kind == "string":
            return
        if kind == "export_statement" and (value := inner.field("value")):
            yield from self._definition(node, (*scope, "default"), None, value)
        elif kind in ("import_statement", "export_statement"):
            yield from imports.declared(self._module, node, scope)
        elif kind in (*FUNCTION_DECLARATIONS, *_CLASSES, "enum_declaration"):
            name = inner.field("name")
            yield from self._definition(node, (*scope, field_text(inner, "name")), name, inner)
        elif kind == "internal_module" and (body := inner.field("body")):
            yield from self._group(node, (*scope, field_text(inner, "name")), inner.field("name"), body)
        elif kind in _VARIABLES:
            yield from self._variables(node, inner, scope)
        elif found := titles.declaration(inner):
            yield from self._declared(node, found, scope)
        else:
            yield from self._action(node, inner, scope)

    def _group(self, node: SgNode, names: Scope, label: SgNode | None, body: SgNode) -> Iterator[Unit]:
        yield Unit(self._module, "group", names, (node,), label, body, frozenset({span(body)}), ambient=True)
        if body.kind() == "class_body":
            yield from self._members(body, names)
        else:
            for inner in named(body) if body.kind() == "statement_block" else [body]:
                yield from self.statement(inner, names)

    def _declared(self, node: SgNode, found: titles.Declaration, scope: Scope) -> Iterator[Unit]:
        names = (*scope, found.title)
        if not found.is_group:
            self._titles[names] += 1
            name = titles.repeated(found.title, self._titles[names])
            yield Unit(self._module, "test", (*scope, name), (node,), found.label, found.body)
        elif found.body:
            yield from self._group(node, names, found.label, found.body)
        else:
            yield Unit(self._module, "group", names, (node,), found.label, ambient=True)

    def _variables(self, node: SgNode, declaration: SgNode, scope: Scope) -> Iterator[Unit]:
        declarators = named(declaration)
        for declarator in declarators:
            target, value = declarator.field("name"), declarator.field("value")
            whole, names = node if len(declarators) == 1 else declarator, bound(target) or [""]
            if value and (origin := imports.loaded(value)):
                for unit in imports.required(self._module, whole, target, origin, scope):
                    unit.body = node
                    yield unit
                continue
            label = target if target and target.kind() == "identifier" else None
            units = list(self._definition(whole, (*scope, names[0]), label, value))
            units[0].aliases |= frozenset(names)
            yield from units

    def _definition(
        self, node: SgNode, names: Scope, label: SgNode | None, value: SgNode | None
    ) -> Iterator[Unit]:
        value = bare(value) if value else None
        if value and value.kind() in _CLASSES and (body := value.field("body")):
            yield from self._group(node, names, label, body)
        elif value and value.kind() == "object" and (methods := list(filter(_is_method, named(value)))):
            holes = frozenset(map(span, methods))
            aliases = frozenset(_key(method).text() for method in methods)
            yield Unit(self._module, "value", names, (node,), label, value, holes, aliases)
            for method in methods:
                yield from self._member(method, names)
        elif value and (functions := find(value, FUNCTIONS)) and not _is_table(value):
            yield Unit(self._module, "function", names, (node,), label, functions[0].field("body"))
        else:
            yield Unit(self._module, "value", names, (node,), label, value)

    def _members(self, body: SgNode, scope: Scope) -> Iterator[Unit]:
        decorators: list[SgNode] = []
        for member in named(body):
            if member.kind() == "decorator":
                decorators.append(member)
            elif not self._module.language.is_ignored(member, member.kind()):
                units = list(self._member(member, scope))
                units[0].nodes, decorators = (*decorators, member), []
                yield from units

    def _member(self, member: SgNode, scope: Scope) -> Iterator[Unit]:
        key = _key(member)
        value = member if member.kind() == "method_definition" else member.field("value")
        if key is member:
            yield Unit(self._module, "statement", (*scope, ""), (member,), ambient=True)
        elif value or member.kind() != "public_field_definition":
            yield from self._definition(member, (*scope, string(key) or key.text()), key, value)
        else:
            yield Unit(self._module, "import", (*scope, key.text()), (member,))  # it only declares a name

    def _action(self, node: SgNode, inner: SgNode, scope: Scope) -> Iterator[Unit]:
        target, value = inner.field("left"), inner.field("right")
        is_assignment = inner.kind() == "assignment_expression"
        if is_assignment and target and value and (found := _EXPORTED.fullmatch(target.text())):
            names = (*scope, *filter(None, found.groups()))
            yield from self._export(
                node, names, target.field("property") if any(found.groups()) else None, value
            )
        elif origin := imports.loaded(inner):
            yield from imports.required(self._module, node, None, origin, scope)
        elif nested := _outermost(titles.declarations(node)):
            yield from self._around_tests(node, nested, scope)
        elif (functions := find(node, FUNCTIONS)) and not self._module.language.is_shared_setup(
            self._module.path
        ):
            name = field_text(inner, "left") if is_assignment else _call_name(inner)
            body = functions[0].field("body")
            yield Unit(self._module, "function", (*scope, name), (node,), body=body, ambient=True)
        else:
            yield Unit(self._module, "statement", (*scope, ""), (node,), ambient=True)

    def _export(self, node: SgNode, names: Scope, label: SgNode | None, value: SgNode) -> Iterator[Unit]:
        """Naming what is defined elsewhere is no more than an import."""
        if _is_reference(value):
            yield Unit(self._module, "import", names if label else (*names, "default"), (node,))
        elif label:
            yield from self._definition(node, names, label, value)
        elif value.kind() != "object":
            own = value.field("name")
            yield from self._definition(node, (*names, own.text() if own else "default"), own, value)
        else:
            for entry in named(value):
                if _is_reference(entry.field("value") or entry):
                    yield Unit(self._module, "import", (*names, _key(entry).text()), (entry,), body=node)
                else:
                    yield from self._member(entry, names)

    def _around_tests(self, node: SgNode, nested: list[titles.Declaration], scope: Scope) -> Iterator[Unit]:
        """A loop matters to the tests that use its variables, and a branch to any."""
        parts = [_statement_of(found.call) for found in nested]
        holes = frozenset(map(span, parts))
        binders = [binder for binder in find(node, _BINDERS) if not _is_inside(binder, holes)]
        names = [name for binder in binders for name in bound(binder.field(_BINDERS[binder.kind()]))]
        is_ambient = not names or any(
            re.match("before|after", field_text(call, "function")) and not _is_inside(call, holes)
            for call in find(node, {"call_expression"})
        )
        yield Unit(
            self._module,
            "statement",
            (*scope, ""),
            (node,),
            holes=holes,
            aliases=frozenset(names),
            ambient=is_ambient,
        )
        for part, found in zip(parts, nested, strict=True):
            yield from self._declared(part, found, scope)


def _key(member: SgNode) -> SgNode:
    return member.field("name") or member.field("key") or member


def _is_method(entry: SgNode) -> bool:
    value = entry.field("value")
    return entry.kind() == "method_definition" or bool(value and value.kind() in FUNCTION_VALUES)


def _is_table(value: SgNode) -> bool:
    """Data, with at most a short function here and there."""
    return value.kind() in ("array", "object") and not find(value, {"statement_block"})


def _is_reference(value: SgNode) -> bool:
    value = named(value)[0] if value.kind() == "spread_element" else value
    return value.kind() in ("identifier", "shorthand_property_identifier") or bool(imports.loaded(value))


def _call_name(node: SgNode) -> str:
    """As in `beforeEach`, or `app.get /users`."""
    texts = [string(given) for given in arguments(node)[:1]]
    return " ".join(filter(None, [".".join(chain(node)), *texts]))


def _statement_of(call: SgNode) -> SgNode:
    while parent_kind(call) in ("await_expression", "expression_statement"):
        call = call.ancestors()[0]
    return call


def _is_inside(node: SgNode, holes: frozenset[Span]) -> bool:
    return any(within(span(node), hole) for hole in holes)


def _outermost(found: list[titles.Declaration]) -> list[titles.Declaration]:
    kept: list[titles.Declaration] = []
    for one in found:
        if not kept or not within(span(one.call), span(kept[-1].call)):
            kept.append(one)
    return kept
