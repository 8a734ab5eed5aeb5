"""Arguments, written down so that either side's source can make them anew. See `bot.runner.calls.values`."""

from __future__ import annotations

import base64
import builtins
import collections
import copy
import datetime
import decimal
import enum
import importlib
import io
import itertools
import marshal
import math
import pickle
import types
from collections.abc import Callable, Iterator
from typing import Any

names: Any = importlib.import_module("tddbot_names")

MAX_ITEMS = 200
MAX_DEPTH = 6
MAX_CHARACTERS = 5000
_SEQUENCES: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_MAPPINGS: dict[str, Any] = {
    "": dict,
    "Counter": collections.Counter,
    "OrderedDict": collections.OrderedDict,
    "SimpleNamespace": lambda fields: types.SimpleNamespace(**fields),
}
_SPELLED: dict[str, Callable[[str], Any]] = {
    "float": float,
    "option": str,
    "decimal": decimal.Decimal,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "timedelta": lambda seconds: datetime.timedelta(seconds=float(seconds)),
    "bytes": lambda text: text.encode("latin-1", "replace"),
    "stream": io.StringIO,
    "pickle": lambda text: pickle.loads(base64.b64decode(text)),
}


class UnwritableError(Exception):
    """There is no telling how to make this value again."""


def spelled(value: Any) -> Any:
    """A value with no parts, or NotImplemented."""
    kind = type(value)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if kind in (float, decimal.Decimal, datetime.date, datetime.datetime):
        return [kind.__name__.lower(), str(value), []]
    if kind is datetime.timedelta:
        return ["timedelta", str(value.total_seconds()), []]
    if kind is io.StringIO and not value.closed:
        return ["stream", value.getvalue(), []]
    return ["bytes", value.decode("latin-1"), []] if kind is bytes else NotImplemented


class Writer:
    def __init__(self, history: Callable[[Any], Any]) -> None:
        self._history = history
        self.is_exact = True

    def write(self, value: Any, depth: int = 0) -> Any:
        is_long = type(value) in (str, bytes) and len(value) > MAX_CHARACTERS
        if depth > MAX_DEPTH or is_long:
            raise UnwritableError
        if (plain := spelled(value)) is not NotImplemented:
            return plain
        kind = type(value)
        if kind in _SEQUENCES.values() or kind is range:
            return [kind.__name__, "", self._items(value, depth)]
        if kind in _MAPPINGS.values() or kind is types.SimpleNamespace:
            pairs = (value if isinstance(value, dict) else vars(value)).items()
            written = [["pair", "", pair[2]] for pair in self._items(pairs, depth - 1)]
            return ["dict", "" if kind is dict else kind.__name__, written]
        return self._history(value) or self._other(value, depth)

    def _items(self, items: Any, depth: int) -> list[Any]:
        if len(items) > MAX_ITEMS:
            raise UnwritableError
        return [self.write(item, depth + 1) for item in items]

    def _other(self, value: Any, depth: int) -> Any:
        owner = names.label_of(type(value))
        if isinstance(value, enum.Enum) and owner:
            return ["choice", f"{owner}.{value.name}", [f"{owner}.{one.name}" for one in type(value)]]
        if isinstance(value, tuple) and hasattr(value, "_fields") and owner:
            return ["object", "", [["call", owner, self._items(value, depth)]]]
        if isinstance(value, Iterator) and not isinstance(value, io.IOBase):
            return ["iterator", "", self._items(self._ahead(value), depth)]
        if isinstance(value, types.ModuleType):
            return ["name", f"{names.own_file(value.__name__) or value.__name__}:", []]
        if not hasattr(value, "__self__") and callable(value) and (label := names.label_of(value)):
            return ["name", label, []]
        if isinstance(value, types.FunctionType):
            return self._function(value, depth)
        pickled = pickle.dumps(value)
        # The private layout of the project's objects may well differ between the sides.
        if len(pickled) > MAX_CHARACTERS or names.own_file(type(value).__module__):
            raise UnwritableError
        return ["pickle", base64.b64encode(pickled).decode(), [type(value).__name__]]

    def _ahead(self, iterator: Any) -> list[Any]:
        """Only some iterators can be read without using them up."""
        if type(iterator).__name__.endswith("_iterator"):
            return list(itertools.islice(copy.copy(iterator), MAX_ITEMS + 1))
        self.is_exact = False
        return [0, 1, 2, 3, 4]

    def _function(self, function: Any, depth: int) -> Any:
        code = function.__code__
        if code.co_filename.startswith(names.TREE) and "test" not in code.co_filename[len(names.TREE) :]:
            raise UnwritableError  # it would take the head's code along to the base
        used = {name: function.__globals__[name] for name in code.co_names if name in function.__globals__}
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        parts = self._items([used, function.__defaults__, cells], depth)
        return ["function", base64.b64encode(marshal.dumps(code)).decode(), parts]


def make(recipe: Any) -> Any:
    if not isinstance(recipe, list):
        return recipe
    kind, label, items = recipe
    if kind in _SPELLED:
        return _SPELLED[kind](label)
    if kind in ("name", "choice"):
        return names.locate(label)
    if kind == "object":
        return _make_object(items)
    parts = [make(item) for item in items]
    if kind == "dict":
        return _MAPPINGS[label](dict(parts))
    if kind == "function":
        used, defaults, cells = parts
        code, closure = marshal.loads(base64.b64decode(label)), tuple(map(types.CellType, cells))
        return types.FunctionType(code, {**used, "__builtins__": builtins}, None, defaults, closure)
    if kind == "range" and parts == list(range(len(parts))):
        return range(len(parts))
    return iter(parts) if kind == "iterator" else _SEQUENCES.get(kind, tuple)(parts)


def _make_object(steps: list[Any]) -> Any:
    made = take(steps[0], None, *arguments(steps[0]))
    for step in steps[1:]:
        take(step, made, *arguments(step))
    return made


def arguments(step: list[Any]) -> tuple[list[Any], dict[str, Any]]:
    named = [item for item in step[2] if isinstance(item, list) and item[0] == "named"]
    placed = step[2][: len(step[2]) - len(named)]
    return [make(item) for item in placed], {name: make(value) for _, name, (value,) in named}


def take(step: list[Any], receiver: Any, placed: list[Any], named: dict[str, Any]) -> Any:
    kind, label, _ = step
    if kind == "set":
        return setattr(receiver, label, placed[0])
    found = names.locate(label) if kind in ("call", "read") else getattr(receiver, label)
    return found if kind in ("get", "read") else found(*placed, **named)
