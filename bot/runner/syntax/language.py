"""What the referee must know of a programming language. Sets of strings are tree-sitter node kinds."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from enum import IntEnum
from typing import ClassVar, NamedTuple

from ast_grep_py import SgNode

from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import Splice, find, replace, span, spliced
from bot.runner.syntax.tokens import Token, tokenize

Kinds = frozenset[str]


class Strength(IntEnum):
    NONE = 0
    """It cannot fail."""
    LOOSE = 1
    """Many results satisfy it: a range, a substring, a type."""
    PARTIAL = 2
    """It pins one aspect: a length, a truth value, a number within a tolerance."""
    EXACT = 3


class Check(NamedTuple):
    """One assertion."""

    node: SgNode
    strength: Strength
    expected: SgNode | None = None
    """The value that the result must equal. With any other in its place, the check has to fail."""
    tolerance: float = 0


class Language(ABC):
    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]
    compiled: ClassVar[bool] = False
    """One unknown name stops the whole file, and every value must be of the right type."""
    shares_folder: ClassVar[bool] = False
    """The files of a folder see each other's names without importing them."""
    later_shadows: ClassVar[bool] = False
    """Of two tests with one name, only the later is run."""

    comments: ClassVar[Kinds] = frozenset({"comment"})
    ignored: ClassVar[Kinds]
    """Comments and type annotations."""
    transparent: ClassVar[Kinds]
    """Nodes that only group, such as parentheses."""
    words: ClassVar[Kinds]
    literals: ClassVar[Kinds]
    blocks: ClassVar[Kinds]
    """Nodes whose named children are statements."""
    containers: ClassVar[Kinds]
    """Statements that do nothing but hold others."""
    calls: ClassVar[Kinds]
    """With the fields `function` and `arguments`."""
    members: ClassVar[Mapping[str, str]]
    """As in `a.b`, with the field that holds `b`."""
    binders: ClassVar[Mapping[str, str | None]]
    """Nodes that bind names, with the field that holds the names if it is not the whole node."""
    assignments: ClassVar[Kinds]
    """With the field `left`."""
    conditions: ClassVar[Mapping[str, str | int]]
    """Nodes that branch, with the field (or the index among named children) of the condition."""
    lists: ClassVar[Kinds]
    """Literal sequences."""
    tables: ClassVar[Kinds]
    """Literal mappings, whose named children begin with a key and end with a value."""
    cases: ClassVar[Kinds]
    """The arms of a switch, whose first named child is what they match."""
    raises: ClassVar[re.Pattern[str]]
    """Matches the start of a statement that reports an error."""
    platform_guard: ClassVar[re.Pattern[str]]
    """Found in a condition that one machine's tests can take only one way."""
    test_run_signs: ClassVar[re.Pattern[str]]
    """Found in source that can tell whether it is being tested."""

    types: ClassVar[Kinds] = frozenset()
    """Words that name a type, and so do nothing."""
    truth: ClassVar[tuple[str, str]] = ("false", "true")
    no_statement: ClassVar[str] = ""
    raising: ClassVar[str] = ""
    """An expression that raises an ordinary error, in a language that is not compiled."""
    trap: ClassVar[str]
    """An expression that fails the test which evaluates it."""

    def grammar(self, path: str) -> str:
        return self.name

    def legible(self, text: str) -> str:
        """What is parsed in the text's place. Every character keeps its position."""
        return text

    @abstractmethod
    def units(self, module: Module) -> Iterator[Unit]:
        """Every part of the file, in order. A function is one unit, with whatever is defined inside it."""

    @abstractmethod
    def literal(self, node: SgNode) -> str | None:
        """`tokens.TEXT` and a string's content, a number, or true, false or null. None if it is computed."""

    @abstractmethod
    def checks(self, unit: Unit) -> list[Check]: ...

    @abstractmethod
    def before(self, statement: SgNode, expression: str) -> list[Splice]:
        """Evaluate a probe or the trap just before a statement, on the same line."""

    @abstractmethod
    def probe(self, number: int) -> str:
        """An expression that tells the adapter that it was reached."""

    @abstractmethod
    def wrong_result(self, function: Unit) -> list[Splice]:
        """Make a function return another value of the same type and shape. Empty if it returns none."""

    @abstractmethod
    def silencer(self, test: Unit) -> SgNode | None:
        """The mark that skips this test, or expects it to fail, on every machine."""

    def tokens(self, unit: Unit) -> list[Token]:
        return tokenize(unit.nodes, self, unit.holes)

    def is_ignored(self, node: SgNode, kind: str) -> bool:
        return kind in self.ignored

    def is_significant(self, punctuation: SgNode) -> bool:
        return False

    def parts(self, node: SgNode, kind: str) -> list[SgNode]:
        return node.children()

    def find_test(self, module: Module, names: tuple[str, ...]) -> Unit | None:
        """The code of a test that the runner reports under these names."""
        return module.by_names.get(names)

    def asides(self, unit: Unit) -> list[SgNode]:
        """Code that no test is expected to hold, such as logging or the passing on of an error."""
        return []

    def wanted_cell(self, row: SgNode) -> SgNode | None:
        """The result in a row of a test's table, if something other than its place tells which it is."""
        return None

    def is_shared_setup(self, path: str) -> bool:
        """Its ambient units act on the tests of its whole folder and below, not just on its own."""
        return False

    def statements(self, function: Unit) -> list[SgNode]:
        blocks = find(function.body, self.blocks) if function.body else []
        found = (child for block in blocks for child in block.named_children())
        kept = (n for n in found if n.kind() not in self.containers and not self.is_ignored(n, n.kind()))
        return sorted(kept, key=span)

    def condition(self, node: SgNode) -> SgNode | None:
        where = self.conditions.get(node.kind())
        if isinstance(where, int):
            return self.named(node)[where]
        return node.field(where) if where else None

    def forced(self, condition: SgNode) -> list[tuple[str, str]]:
        """For false and then true, the word and the code that takes the condition's place."""
        return [(word, f"({word})") for word in self.truth]

    def code(self, unit: Unit) -> str:
        """A unit's text without its comments. For an import, the whole statement."""
        if unit.kind == "import":
            return unit.body.text() if unit.body else unit.text
        start, end = unit.span
        prose = (
            span(node) for node in unit.find(self.comments | {"expression_statement"}) if self.is_prose(node)
        )
        cuts = (Splice(left - start, right - start, "") for left, right in (*prose, *unit.holes))
        return spliced(unit.module.text[start:end], cuts)

    def is_prose(self, node: SgNode) -> bool:
        kind = node.kind()
        return kind in self.comments or (kind == "expression_statement" and self.is_ignored(node, kind))

    def named(self, node: SgNode) -> list[SgNode]:
        return [child for child in node.named_children() if child.kind() not in self.ignored]

    def graft(self, code: Module, tests: Module) -> str:
        """One version of a source file, holding the inline tests of another."""
        return code.text

    def without(self, module: Module, units: Collection[Unit]) -> str:
        """The file with some units taken out, still fit to load, and with its lines where they were."""
        splices = [self._blank(unit) for unit in units if unit.kind != "import"]
        gone = {span(unit.nodes[0]) for unit in units if unit.kind == "import"}
        imports: dict[tuple[int, int], list[Unit]] = {}
        for unit in module.units:
            if unit.kind == "import" and unit.body:
                imports.setdefault(span(unit.body), []).append(unit)
        for together in imports.values():
            splices += self._without_imports([unit.nodes[0] for unit in together], gone, together[0].body)
        return module.edited(splices).decode()

    def _blank(self, unit: Unit) -> Splice:
        start, end = unit.span
        return Splice(start, end, self.no_statement + "\n" * unit.module.text.count("\n", start, end))

    def _without_imports(
        self, names: list[SgNode], gone: Collection[tuple[int, int]], statement: SgNode | None
    ) -> list[Splice]:
        """An import unit's `body` is the statement that it shares with the other names."""
        kept = [name for name in names if span(name) not in gone]
        if not kept and statement:
            return [replace(statement, self.no_statement)]
        splices = []
        for name in (name for name in names if span(name) in gone):
            is_last = span(name) > span(kept[-1])
            comma = name.prev() if is_last else name.next()
            splices += [
                replace(node, "") for node in (name, comma) if node and (node is name or node.text() == ",")
            ]
        return splices


def number(text: str) -> str | None:
    """The one spelling of a number."""
    digits = text.replace("_", "").replace(" ", "")
    with suppress(ValueError):
        return str(int(digits, 0))
    with suppress(ValueError):
        return repr(float(digits))
    return None
