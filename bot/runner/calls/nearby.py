"""Inputs near a given one, of the same type and shape. The most telling come first."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain, zip_longest
from typing import TypeVar

from bot.runner.calls.hints import Hints
from bot.runner.calls.signature import literal_value
from bot.runner.calls.values import Node, Path, Value, key, kind_of, put, walk

T = TypeVar("T")

MAX_SIZE = 130
MAX_LENGTH = 1100
_WHOLE = (
    0,
    1,
    -1,
    2,
    3,
    5,
    7,
    10,
    15,
    25,
    50,
    99,
    100,
    101,
    150,
    250,
    999,
    1000,
    1001,
    -7,
    -150,
    12345,
    1234567,
)
_FRACTIONS = (0.5, 2.5, 1.5, -0.5, -2.5, 0.125, 0.004, 2.675, 19.99, 0.1, 1234.5678)
_TEXTS = (
    "",
    " ",
    "a",
    "Ab",
    "Zoë Straße",
    "a  b",
    "it's o'clock",
    "a_b-c.d",
    "0",
    "42",
    "007",
    "-5",
    "1.5",
    "a\nb",
)
_DAYS = ("2024-02-29", "2023-12-31", "2024-01-01", "2021-01-03", "2023-01-31", "1900-02-28", "2000-02-29")
_SEQUENCES = ("list", "tuple", "iterator", "range", "set", "frozenset")
_FIXED = ("function", "pickle", "choice", "option", "name")


def in_turns(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    """One of each in turn."""
    wrapped = (((item,) for item in group) for group in groups)
    return (item[0] for turn in zip_longest(*wrapped) for item in turn if item)


def sites(value: Value, path: Path = (), holder: str = "") -> Iterator[tuple[Path, Value, str]]:
    """The parts that may be varied, each with the kind of its holder. A long container offers its ends."""
    yield path, value, holder
    if isinstance(value, Node) and value.kind not in _FIXED and value.kind != "range":
        count = len(value.items)
        is_long = value.kind in _SEQUENCES and count > 4
        for index in (0, 1, count - 1) if is_long else range(min(count, 16)):
            is_key = value.kind == "pair" and index == 0
            yield from sites(value.items[index], (*path, index), "key" if is_key else value.kind)


class Nearby:
    def __init__(self, hints: Hints, seeds: Iterable[Node]) -> None:
        self._hints = hints
        self._known: dict[tuple[str, bool], list[Value]] = {}
        leaves = [leaf for seed in seeds for leaf in walk(seed)]
        self._has_fractions = hints.takes_fractions or (
            hints.has_one_number_type and any(type(leaf) is float for leaf in leaves)
        )
        self._seen_texts = list(dict.fromkeys(leaf for leaf in leaves if isinstance(leaf, str)))[:4]
        self._edges = [n + step for n in hints.numbers for step in (0, 1, -1)]
        self._sizes = [int(n) for n in self._edges if 0 < n <= MAX_LENGTH and n == int(n)]

    def changes(self, script: Node) -> list[tuple[Path, list[Value]]]:
        """For each part of a script, what could take its place."""
        found = []
        peers = [leaf for leaf in walk(script) if type(leaf) in (int, float)][:6]
        sizes = [len(p.items) if isinstance(p, Node) else len(p) for p in walk(script) if _has_size(p)][:2]  # type: ignore[arg-type]
        for path, value, holder in sites(script):
            if holder == "key" and self._hints.is_field(value):
                continue
            others = self._others(value, holder)
            if type(value) in (int, float):
                related = [n + step for n in (*peers, *sizes) for step in (0, 1, -1)]  # type: ignore[operator]
                others = list(in_turns([others, (n for n in related if type(n) in (int, type(value)))]))
            if others:
                found.append((path, others))
        return found

    def _others(self, value: Value, holder: str) -> list[Value]:
        is_row = holder in _SEQUENCES
        if (known := (key(value), is_row)) not in self._known:
            others = {key(other): other for other in self._vary(value, is_row)}
            self._known[known] = [other for spelling, other in others.items() if spelling != known[0]]
        return self._known[known]

    def _vary(self, value: Value, is_row: bool) -> Iterable[Value]:
        if isinstance(value, bool):
            return [not value]
        if isinstance(value, int | float):
            return self._numbers(value)
        if isinstance(value, str):
            return self._texts(value)
        if value is None:
            return ()
        if value.kind in _SEQUENCES:
            return (value.holding(*items) for items in self._sequences(value, is_row))
        if value.kind in ("dict", "map"):
            return (value.holding(*pairs) for pairs in self._mappings(value.nodes))
        return (value._replace(label=label) for label in self._labels(value))

    def _numbers(self, value: float) -> Iterator[float]:
        numbers = self._hints.numbers[:6]
        multiples = [
            m for n in numbers if n > 2 for m in (2 * n, n // 2, n + n // 2, 2 * n + n // 2, -n, n * n)
        ]
        own = (value + 1, value - 1, -value, value * 2, value * 10 + 5, value // 2)
        groups: list[Iterable[float]] = [self._edges, _WHOLE, chain(own, multiples)]
        is_fraction = isinstance(value, float)
        if is_fraction or self._has_fractions:
            groups += [chain(_FRACTIONS, (n + step for n in numbers for step in (0.5, -0.01, 0.01)))]
            return (float(n) if is_fraction else n for n in in_turns(groups))
        return (int(n) for n in in_turns(groups))

    def _texts(self, text: str) -> Iterator[str]:
        half, texts = len(text) // 2, self._hints.texts
        cased = (text.upper(), text.lower(), text.title(), text.swapcase())
        spaced = (
            f" {text} ",
            f"{text} ",
            f" {text}",
            text.replace(" ", "  "),
            text.replace(" ", "\t"),
            f"{text}\n",
        )
        marked = [text[:half] + mark + text[half:] for mark in "é_-'.,1 ß/:"]
        ended = [other for mark in ("!", "--", ".", "É", "0") for other in (text + mark, mark + text)]
        resized = (
            text[:1],
            text[:-1],
            text[1:],
            text[::-1],
            text + text,
            f"{text} {text}",
            f"{text} {text.upper()}",
        )
        joined = [
            other
            for part in texts[:8]
            for other in (
                text + part,
                part + text,
                text.replace(part, part * 2),
                part.upper(),
                text + part + text,
            )
        ]
        sized = [((text or "a") * size)[:size] for size in self._sizes]
        sized += ["x" * size for size in self._sizes[:6]]
        digits = re.search(r"\d+", text)
        counted = [
            f"{text[: digits.start()]}{n}{text[digits.end() :]}"
            for n in (*self._edges[:12], 0, 12345)
            if digits
        ]
        groups = (texts, _TEXTS, chain(cased, spaced), marked + ended, resized, joined, sized, counted)
        return in_turns((*groups, self._seen_texts))

    def _sequences(self, sequence: Node, is_row: bool) -> Iterator[list[Value]]:
        """A row, a short tuple or a mixture has a place for each thing, so it keeps its shape."""
        items = list(sequence.items)
        is_mixed = len({kind_of(item).replace("float", "int") for item in items} - {"NoneType"}) > 1
        if not items or is_mixed or is_row or (sequence.kind == "tuple" and len(items) <= 3):
            return
        if sequence.kind == "range":
            yield from ([*range(size)] for size in (0, 1, 2, 3, 7, *self._sizes) if size <= MAX_SIZE)
            return
        fresh = self._fresh(items[0])
        yield from (
            [],
            items[:1],
            items[::-1],
            items + items[:1],
            items[:-1],
            items[:2],
            items[1:] + items[:1],
        )
        yield from (
            items + items,
            items[:1] * 2,
            items[:1] + items,
            [*items, *fresh[:1]],
            [*fresh[:4], *items],
        )
        yield from ([*items, other] for other in fresh[1:12])
        for size in (*self._sizes[:9], 4, 5, 12):
            if size <= MAX_SIZE:
                yield ([*items, *fresh] * size)[:size]
                yield (items * size)[:size]

    def _fresh(self, item: Value) -> list[Value]:
        """Others like it. Those of a record differ from it in one field, so that they tie in the rest."""
        if not isinstance(item, Node) or not item.items:
            return self._others(item, "list")
        leaves = [(path, others) for path, others in self.changes(item) if not isinstance(others[0], Node)]
        return list(in_turns([put(item, path, other) for other in others[:4]] for path, others in leaves))

    def _mappings(self, pairs: list[Node]) -> Iterator[list[Node]]:
        hints, keys = self._hints, [pair.items[0] for pair in pairs]
        if not pairs or any(map(hints.is_field, keys)):
            for pair in pairs:
                if isinstance(name := pair.items[0], str) and hints.is_optional_key(name):
                    yield [other for other in pairs if other is not pair]
            for name, code in hints.optional_keys.items():
                if name not in keys and (usual := literal_value(code)) is not None:
                    yield from (
                        [*pairs, Node("pair", "", (name, one))] for one in self._others(usual, "")[:6]
                    )
            return
        yield from ([], pairs[:1], pairs[::-1], pairs[1:])
        for other in self._others(keys[0], "key")[:6]:
            if other not in keys:
                yield [*pairs, pairs[0].holding(other, pairs[0].items[1])]

    def _labels(self, value: Node) -> Iterator[str]:
        if value.kind in ("choice", "option"):
            yield from map(str, value.items)
        elif value.kind in ("bytes", "stream"):
            yield from self._texts(value.label)
        elif value.kind == "timedelta":
            yield from map(str, chain((86400, 90061.5), self._numbers(int(float(value.label)))))
        elif value.kind == "decimal" and Decimal(value.label).is_finite():
            yield from (str(round(n, 6)) for n in self._numbers(float(value.label)))
        elif value.kind in ("date", "datetime"):
            for days in (1, -1, *self._edges, 2, 3, 4, 5, 6, 31, 365, *(-n for n in self._edges)):
                with suppress(OverflowError, ValueError):
                    yield f"{date.fromisoformat(value.label[:10]) + timedelta(int(days))}{value.label[10:]}"
            yield from (day + value.label[10:] for day in _DAYS)
            hours = [n for n in (0, 12, 23, *self._sizes) if n < 24 and value.kind == "datetime"]
            yield from (f"{value.label[:11]}{hour:02}{value.label[13:]}" for hour in hours)


def _has_size(value: Value) -> bool:
    return isinstance(value, str) or kind_of(value) in _SEQUENCES
