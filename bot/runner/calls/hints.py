"""What the code itself says about the inputs that are worth trying, and the ones that it is meant for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.runner.syntax.module import Unit
from bot.runner.syntax.tokens import TEXT, as_number

MAX_NUMBER = 10**12
MAX_LITERALS = 24
MAX_TEXT_CHARACTERS = 40


@dataclass
class Hints:
    old: Sequence[Unit]
    new: Sequence[Unit]
    has_one_number_type: bool = False

    @cached_property
    def old_code(self) -> str:
        return "\n".join(unit.module.language.code(unit) for unit in self.old)

    @cached_property
    def _literals(self) -> list[str]:
        """Those that only one side has come first."""
        old, new = literals_of(self.old), literals_of(self.new)
        return sorted(dict.fromkeys([*new, *old]), key=lambda literal: literal in old and literal in new)

    @cached_property
    def numbers(self) -> list[int | float]:
        counts = [n for text in self._literals for n in re.findall(r"(?<=[{,.])\d{1,3}(?=[},f])", text)]
        found = (as_number(literal) for literal in (*self._literals, *counts))
        kept = [int(n) if n.is_integer() else n for n in found if n is not None and abs(n) < MAX_NUMBER]
        return list(dict.fromkeys(kept))[:MAX_LITERALS]

    @cached_property
    def texts(self) -> list[str]:
        found = [literal[1:] for literal in self._literals if literal.startswith(TEXT)]
        # The keys of a table may be written without quotes.
        tables = (table for u in (*self.new, *self.old) for table in u.find(u.module.language.tables))
        keys = (entry.child(0) for table in tables for entry in table.named_children())
        found += [key.text() for key in keys if key and key.kind() == "property_identifier"]
        return [text for text in dict.fromkeys(found) if 0 < len(text) <= MAX_TEXT_CHARACTERS][:MAX_LITERALS]

    @cached_property
    def takes_fractions(self) -> bool:
        """Where the type does not tell, code that rounds without having divided expects them."""
        rounds = re.search(r"\b(round|floor|ceil|trunc)\([\w.]+\)|toFixed|isInteger|\d\.\d", self.old_code)
        return self.has_one_number_type and bool(rounds)

    @cached_property
    def uses_sets(self) -> bool:
        """Python's have an order that is an accident of hashing."""
        written = any(t.text in ("set", "frozenset", "set_comprehension") for u in self.old for t in u.tokens)
        return written and not self.has_one_number_type

    @cached_property
    def has_no_order(self) -> bool:
        is_dumped = re.search(r"(\b(list|tuple|join)\(|\bin\s+)(set\(|\{)", self.old_code)
        return self.uses_sets and bool(is_dumped) and not re.search(r"\bsort", self.old_code)

    def is_optional_key(self, name: str) -> bool:
        word = re.escape(name)
        asked = re.search(
            rf"""(get|pop|setdefault)\(\s*["']{word}["']|["']{word}["']\s+(not\s+)?in\b""", self.old_code
        )
        return bool(
            asked
            or re.search(rf"[{{,]\s*{word}\s*=[^=>]", self.old_code)
            or may_be_missing(name, self.old_code)
        )

    def is_field(self, name: object) -> bool:
        """The code asks for this key by name."""
        return isinstance(name, str) and any(name in unit.words for unit in (*self.old, *self.new))

    @cached_property
    def optional_keys(self) -> dict[str, str]:
        """Each with the code of the value that stands in for it."""
        pattern = r"""\.get\(\s*["'](\w+)["']\s*,\s*([^(),]+)\)|\w\.(\w+)\s*(?:\?\?|\|\|)\s*([\w."']+)"""
        return {a or c: b or d for a, b, c, d in re.findall(pattern, self.old_code)}


def literals_of(units: Iterable[Unit]) -> dict[str, None]:
    return dict.fromkeys(token.text for unit in units for token in unit.tokens if token.kind == "literal")


def may_be_missing(name: str, code: str) -> bool:
    """The code is ready for a parameter, or a field, to be absent or null."""
    word = re.escape(name)
    checks = (
        rf"""\b{word}["'\]]*\s*(is(\s+not)?|[!=]==?)\s*(None|null|undefined)""",
        rf"""\b{word}["'\]]*\s*(\?\?|\?\.|\|\||or\s+["'\[({{\d])""",
    )
    return any(re.search(check, code) for check in checks)
