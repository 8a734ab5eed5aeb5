"""One parsed file, and the named parts that it is made of."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from ast_grep_py import SgNode, SgRoot

from bot.runner.syntax.nodes import Span, Splice, find, line_of, span, spliced
from bot.runner.syntax.tokens import Token, fingerprint, tokenize

if TYPE_CHECKING:
    from bot.runner.syntax.language import Check, Language

Kind = Literal["function", "test", "group", "value", "import", "statement", "hook"]
"""A group is a class, a `describe` or a module. A hook is how a file tells the test runner what to do."""


@dataclass(eq=False)
class Unit:
    module: Module
    kind: Kind
    names: tuple[str, ...]
    """The enclosing groups, then its own name, which is empty for a plain statement."""
    nodes: tuple[SgNode, ...]
    """All of it, with its decorators or attributes. For an import, just the one imported name."""
    label: SgNode | None = None
    """The node that holds its name."""
    body: SgNode | None = None
    holes: frozenset[Span] = frozenset()
    """Where other units lie inside it."""
    aliases: frozenset[str] = frozenset()
    """Other words by which code refers to it."""
    origin: str = ""
    """Where an import comes from."""
    ambient: bool = False
    """It acts on every test in its scope without being named, as a set-up function does."""
    inline_test: bool = False
    """It belongs to the tests, even in a source file."""

    @property
    def name(self) -> str:
        return self.names[-1]

    @property
    def scope(self) -> tuple[str, ...]:
        return self.names if self.kind == "group" else self.names[:-1]

    @property
    def title(self) -> str:
        return ".".join(self.names).strip(".") or self.module.path

    @cached_property
    def span(self) -> Span:
        return span(self.nodes[0])[0], span(self.nodes[-1])[1]

    @property
    def line(self) -> int:
        return line_of(self.label or self.nodes[0])

    @property
    def lines(self) -> range:
        return range(line_of(self.nodes[0]), self.nodes[-1].range().end.line + 2)

    @cached_property
    def text(self) -> str:
        """Without its holes."""
        start, end = self.span
        holes = (Splice(left - start, right - start, "") for left, right in self.holes)
        return self.origin + spliced(self.module.text[start:end], holes)

    @cached_property
    def tokens(self) -> list[Token]:
        """Without its own name."""
        tokens = self.module.language.tokens(self)
        if self.label:
            label = span(self.label)
            own = [index for index, token in enumerate(tokens) if token.node == self.label]
            return [t for index, t in enumerate(tokens) if index not in own or span(t.node) != label]
        return tokens

    def fingerprint(self, renames: Mapping[str, str] | None = None) -> str:
        return self.origin + fingerprint(self.tokens, renames)

    @cached_property
    def defines(self) -> frozenset[str]:
        return frozenset({self.name, *self.aliases} - {""})

    @cached_property
    def words(self) -> frozenset[str]:
        """What it may refer to: names, and strings too, since fixtures and files are asked for by those."""
        return frozenset(token.text.lstrip('"') for token in self.tokens if token.kind in ("word", "literal"))

    @cached_property
    def checks(self) -> list[Check]:
        return self.module.language.checks(self)

    def find(self, kinds: frozenset[str]) -> list[SgNode]:
        found = (node for part in self.nodes for node in find(part, kinds))
        return [node for node in found if not any(a <= span(node)[0] < b for a, b in self.holes)]


class Module:
    def __init__(self, path: str, text: str, language: Language, encoding: str = "utf-8") -> None:
        self.path, self.text, self.language, self._encoding = path, text, language, encoding

    @cached_property
    def root(self) -> SgNode:
        return SgRoot(self.language.legible(self.text), self.language.grammar(self.path)).root()

    @cached_property
    def faults(self) -> int:
        """How many of its parts do not parse. For a missing token, the parser makes up an empty one."""
        count, pending = 0, list(self.root.children())
        while pending:
            node = pending.pop()
            start, end = span(node)
            count += node.kind() == "ERROR" or (start == end and not node.is_named())
            pending += node.children()
        return count

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def units(self) -> list[Unit]:
        return list(self.language.units(self))

    @cached_property
    def by_names(self) -> dict[tuple[str, ...], Unit]:
        """The last of several that share a name is the one in force."""
        return {unit.names: unit for unit in self.units}

    @cached_property
    def by_word(self) -> dict[str, list[Unit]]:
        defined: dict[str, list[Unit]] = {}
        for unit in self.units:
            for word in unit.defines:
                defined.setdefault(word, []).append(unit)
        return defined

    @cached_property
    def imports(self) -> list[Unit]:
        return [unit for unit in self.units if unit.kind == "import"]

    @cached_property
    def imported_words(self) -> list[str]:
        """Those of its imports, in order. Any of them may be the name of a file."""
        return [word for unit in self.imports for word in re.findall(r"[\w-]+", f"{unit.origin} {unit.text}")]

    def tokenize(self, *nodes: SgNode) -> list[Token]:
        return tokenize(nodes, self.language)

    def edited(self, splices: Iterable[Splice]) -> bytes:
        return self.encoded(spliced(self.text, splices))

    def encoded(self, text: str) -> bytes:
        return text.encode(self._encoding, errors="backslashreplace")
