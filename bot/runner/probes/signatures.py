"""A source file cut down to its public names. In a scope, whatever is not known to be one is dropped."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

from ast_grep_py import SgNode

from bot.runner.syntax.javascript.shapes import FUNCTION_VALUES, FUNCTIONS, named
from bot.runner.syntax.module import Module
from bot.runner.syntax.nodes import Splice, field_text, find, parent_kind, span, spliced

HIDDEN = "..."
# In a type, a string of one word is a name: a member of a union, a forward reference or a module.
_ONE_WORD = re.compile(r"""["'][A-Za-z_.@][\w./@\[\]|-]{0,60}["']""")
_LITERAL = re.compile(r"(\w+_)?(string|integer|int|float|number|regex|rune|char|imaginary)(_literal)?")


class _Reader(ABC):
    scopes: ClassVar[frozenset[str]]
    """Nodes whose children are declarations."""
    values: ClassVar[Mapping[str, str]]
    """Nodes with the field that holds their body or value."""

    def __init__(self, module: Module) -> None:
        self.module = module

    @abstractmethod
    def is_public(self, declaration: SgNode) -> bool: ...

    def stand_in(self, node: SgNode, parent: SgNode) -> str | None:
        """What is shown in a node's place. None leaves that to its children."""
        kind, where = node.kind(), self.values.get(parent.kind())
        if kind.endswith("comment") or kind == "ERROR":
            return ""
        if parent.kind() in self.scopes and not self.is_public(node):
            return ""
        if where and node in parent.field_children(where):
            is_bracketed = kind.endswith(("arguments", "argument_list", "block"))
            return {"(": "(...)", "{": "{ ... }"}.get(node.text()[:1], HIDDEN) if is_bracketed else HIDDEN
        if _LITERAL.fullmatch(kind):
            return node.text() if _ONE_WORD.fullmatch(node.text()) else HIDDEN
        return None

    def text(self) -> str:
        root = self.module.root
        splices, pending = [], [root]
        while pending:
            parent = pending.pop()
            for node in parent.named_children():
                if (shown := self.stand_in(node, parent)) is None:
                    pending.append(node)
                else:
                    splices.append(Splice(*span(node), shown))
        lines = spliced(self.module.text, splices).split("\n") if root.kind() != "ERROR" else []
        return "\n".join(line.rstrip() for line in lines if line.strip(" \t,;"))


class _Python(_Reader):
    scopes = frozenset({"module", "block"})
    values: ClassVar = {
        "function_definition": "body",
        "assignment": "right",
        "call": "arguments",
        **dict.fromkeys(("default_parameter", "typed_default_parameter", "keyword_argument"), "value"),
    }

    def is_public(self, declaration: SgNode) -> bool:
        inner = declaration.field("definition") or declaration
        if inner.kind() == "import_from_statement":
            return self.module.path.endswith("__init__.py")
        if inner.kind() == "expression_statement":
            inner = inner.named_children()[0]
        where = {"function_definition": "name", "class_definition": "name"}
        where |= {"assignment": "left", "type_alias_statement": "left"}
        name = field_text(inner, where[inner.kind()]) if inner.kind() in where else ""
        is_special = inner.kind() == "function_definition" and re.fullmatch(r"__\w+__", name)
        return bool(is_special or re.fullmatch(r"[^\W_][\w, ]*", name))


class _Go(_Reader):
    scopes = frozenset(
        {"source_file", "field_declaration_list", "var_spec_list"}
        | {"type_declaration", "const_declaration", "var_declaration"}
    )
    values: ClassVar = {
        **dict.fromkeys(("function_declaration", "method_declaration"), "body"),
        **dict.fromkeys(("const_spec", "var_spec"), "value"),
        "field_declaration": "tag",
        "array_type": "length",
    }

    def is_public(self, declaration: SgNode) -> bool:
        kind = declaration.kind()
        if kind in self.scopes:
            return any(map(self.is_public, declaration.named_children()))
        embedded = field_text(declaration, "type") if kind == "field_declaration" else ""
        name = field_text(declaration, "name") or embedded.lstrip("*").rpartition(".")[2]
        return kind == "package_clause" or name[:1].isupper()


class _Rust(_Reader):
    scopes = frozenset({"source_file", "declaration_list", "field_declaration_list"})
    values: ClassVar = {
        "function_item": "body",
        "array_type": "length",
        **dict.fromkeys(("const_item", "static_item", "enum_variant", "const_parameter"), "value"),
    }

    def stand_in(self, node: SgNode, parent: SgNode) -> str | None:
        if node.kind() == "attribute_item":
            # What a type derives tells whether a test can compare, clone or print it.
            is_derive = re.fullmatch(r"#\[derive\([\w:,\s]*\)\]", node.text())
            return node.text() if is_derive and self._next_is_public(node) else ""
        if node.kind() in ("block", "token_tree"):
            return "{ ... }"
        return super().stand_in(node, parent)

    def _next_is_public(self, attribute: SgNode) -> bool:
        items = (one for one in attribute.next_all() if not re.match("attribute|.*comment", one.kind()))
        return any(map(self.is_public, list(items)[:1]))

    @cached_property
    def _for_tests(self) -> set[tuple[int, int]]:
        return {span(unit.nodes[-1]) for unit in self.module.units if unit.inline_test}

    def is_public(self, declaration: SgNode) -> bool:
        if span(declaration) in self._for_tests:
            return False
        if declaration.kind() == "impl_item":
            members = named(declaration.field("body"))
            return bool(declaration.field("trait")) or any(map(self.is_public, members))
        holders = declaration.ancestors()[1:2]
        if any(one.kind() in ("trait_item", "enum_variant") or one.field("trait") for one in holders):
            return declaration.kind().endswith(("_item", "associated_type", "field_declaration"))
        return any(
            one.kind() == "visibility_modifier" and one.text() == "pub" for one in declaration.children()
        )


class _JavaScript(_Reader):
    scopes = frozenset({"program", "class_body", "statement_block"})
    values: ClassVar = {
        **dict.fromkeys(FUNCTIONS, "body"),
        **dict.fromkeys(("required_parameter", "optional_parameter", "enum_assignment"), "value"),
        **dict.fromkeys(("assignment_pattern", "object_assignment_pattern"), "right"),
        **dict.fromkeys(("call_expression", "new_expression"), "arguments"),
    }
    _HOLDERS: ClassVar = {
        **dict.fromkeys(("variable_declarator", "public_field_definition", "export_statement"), "value"),
        "pair": "value",
        "assignment_expression": "right",
    }
    _EXPORTING = frozenset(
        {"program", "export_statement", "export_clause", "export_specifier"}
        | {"expression_statement", "assignment_expression", "object", "pair"}
    )
    _EXPORTS = re.compile(r"(module\.)?exports(\.[\w$]+)?|[\w$]+\.prototype\.[A-Za-z][\w$]*")

    def stand_in(self, node: SgNode, parent: SgNode) -> str | None:
        kind, where = node.kind(), self._HOLDERS.get(parent.kind())
        if kind in ("computed_property_name", "spread_element", "template_literal_type"):
            return HIDDEN
        if not (where and node == parent.field(where)):
            return super().stand_in(node, parent)
        is_exported = parent.kind() not in ("variable_declarator", "public_field_definition")
        if kind == "object":
            # The keys of a table are its values. Those of a module's exports are names.
            is_module = parent.kind() == "export_statement" or field_text(parent, "left") == "module.exports"
            entries = (entry.field("value") or entry for entry in named(node))
            return None if is_module or any(one.kind() in FUNCTIONS for one in entries) else HIDDEN
        is_named = kind == "identifier" and is_exported and parent.kind() != "pair"
        return None if is_named or kind in FUNCTION_VALUES or kind == "class" else HIDDEN

    def _exports(self, statement: SgNode) -> bool:
        inner = next(iter(named(statement)), statement)
        is_assigned = inner.kind() == "assignment_expression" and self._EXPORTS.fullmatch(
            field_text(inner, "left")
        )
        return statement.kind() == "export_statement" or bool(is_assigned)

    @cached_property
    def _mentioned(self) -> set[str]:
        """What is declared in one statement and exported, or used as a type, in another."""
        words = set()
        for statement in filter(self._exports, named(self.module.root)):
            for word in find(statement, {"identifier", "shorthand_property_identifier", "type_identifier"}):
                outer = {one.kind() for one in word.ancestors()}
                is_export = outer <= self._EXPORTING
                if is_export or (word.kind() == "type_identifier" and "statement_block" not in outer):
                    words.add(word.text())
        return words

    def is_public(self, declaration: SgNode) -> bool:
        kind = declaration.kind()
        if parent_kind(declaration) == "class_body":
            modifiers = {one.text() for one in declaration.children() if one.kind().endswith("_modifier")}
            name = field_text(declaration, "name")
            return name[:1] not in "#_" and modifiers.isdisjoint({"private", "protected"})
        parts = named(declaration) if kind in ("lexical_declaration", "variable_declaration") else []
        names = {field_text(one, "name") for one in (declaration, *parts)}
        return self._exports(declaration) or not names.isdisjoint(self._mentioned)


_READERS: dict[str, type[_Reader]] = {"python": _Python, "go": _Go, "rust": _Rust, "javascript": _JavaScript}


def signatures(module: Module) -> str:
    """Empty for a language that has no reader here."""
    reader = _READERS.get(module.language.name)
    return reader(module).text() if reader else ""
