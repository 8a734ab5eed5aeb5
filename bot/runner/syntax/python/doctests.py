"""The examples in docstrings, which are tests inside source files."""

import doctest
from collections.abc import Iterator

from ast_grep_py import SgNode

from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import Splice, span
from bot.runner.syntax.tokens import TEXT, Token

NAME = "doctest"
"""Ends a doctest's names, after those of the function or class that it documents."""


def is_doctest(unit: Unit) -> bool:
    return unit.inline_test


def read(module: Module, body: SgNode, names: tuple[str, ...]) -> Iterator[Unit]:
    first = body.child(0)
    while first and first.kind() == "comment":
        first = first.next()
    docstring = first.child(0) if first and first.kind() == "expression_statement" else None
    if docstring and docstring.kind() == "string" and ">>>" in docstring.text():
        yield Unit(module, "test", (*names, NAME), (docstring,), inline_test=True)


def tokens(unit: Unit) -> list[Token]:
    """The examples alone, so that the prose around them may change."""
    node = unit.nodes[0]
    try:
        examples = doctest.DocTestParser().get_examples(node.text().rstrip("'\""))
    except ValueError:
        return [Token("literal", TEXT + node.text(), node)]
    parts = (part for example in examples for part in (example.source, example.want, str(example.options)))
    return [Token("literal", TEXT + part.strip(), node) for part in parts]


def graft(code: Module, tests: Module) -> str:
    wanted = {unit.names: unit for unit in tests.units if is_doctest(unit)}
    splices = [
        Splice(*unit.span, wanted.pop(unit.names).text if unit.names in wanted else '""')
        for unit in code.units
        if is_doctest(unit)
    ]
    for names, example in wanted.items():
        owner = code.by_names.get(names[:-1])
        first = owner.body.child(0) if owner and owner.body else None if names[:-1] else code.root.child(0)
        if first:
            start, indent = span(first)[0], " " * first.range().start.column
            splices.append(Splice(start, start, f"{example.text}\n{indent}"))
    return code.edited(splices).decode()
