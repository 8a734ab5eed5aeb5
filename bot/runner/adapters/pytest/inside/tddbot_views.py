"""What a caller can see of a value, without its private attributes."""

from __future__ import annotations

import collections.abc as abc
import copy
import dis
import enum
import importlib
import inspect
import itertools
import json
import numbers
import re
import traceback
from functools import lru_cache
from typing import Any

guard: Any = importlib.import_module("tddbot_guard")
names: Any = importlib.import_module("tddbot_names")
recipes: Any = importlib.import_module("tddbot_recipes")

MAX_DEPTH = 6
MAX_PARTS = 3000
MAX_YIELDED = 60
MAX_CHARACTERS = 20_000
MAX_QUERIES = 16
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]+")
_UNSEEN = ["unseen", "", []]


class Viewer:
    def __init__(self, may_consume: bool) -> None:
        self._may_consume, self._room = may_consume, MAX_PARTS
        self._inside: list[int] = []

    def view(self, value: Any) -> Any:
        self._room -= 1
        if id(value) in self._inside:
            return ["cycle", "", []]
        if isinstance(value, enum.Enum):
            return self._member(value)
        if isinstance(value, str):
            return _ADDRESS.sub("0x", value[:MAX_CHARACTERS])
        if self._room < 0 or len(self._inside) > MAX_DEPTH or (type(value) is int and abs(value) >> 4000):
            return _UNSEEN
        if (plain := recipes.spelled(value)) is not NotImplemented:
            return plain
        self._inside.append(id(value))
        try:
            return self._compound(value)
        finally:
            self._inside.pop()

    def _member(self, member: Any) -> Any:
        """A member that is also a string or a number is equal to that."""
        name, value = member.name, member.value
        return self.view(value) if isinstance(member, (str, int)) else ["choice", name, []]

    def _compound(self, value: Any) -> Any:
        if isinstance(value, abc.Mapping):
            return ["dict", "", [["pair", "", self._each(pair)] for pair in self._some(value.items())]]
        if isinstance(value, abc.Set):
            return ["set", "", sorted(self._each(value), key=json.dumps)]
        if isinstance(value, (list, tuple)):
            return ["list" if isinstance(value, list) else "tuple", "", self._each(value)]
        if isinstance(value, abc.Iterator):
            items = itertools.islice(value, MAX_YIELDED if self._may_consume else 0)
            return ["iterator", "", self._each(items)]
        if isinstance(value, (abc.Sequence, abc.ValuesView)):
            return ["iterator", "", self._each(value)]
        if isinstance(value, type):
            return ["name", value.__name__, []]
        if inspect.isroutine(value) or inspect.ismodule(value):
            return _UNSEEN if self._may_consume else ["name", "a function", []]
        return self._object(value)

    def _object(self, value: Any) -> Any:
        kind: Any = type(value)
        if names.own_file(kind.__module__) or kind.__name__ == "SimpleNamespace":
            public = (name for name in dir(value) if not name.startswith("_"))
            fields = {name: self.attempt(getattr, value, name) for name in public if _is_data(kind, name)}
            return ["state", kind.__name__, [["named", name, [field]] for name, field in fields.items()]]
        if isinstance(value, numbers.Real):
            return float(value)
        is_told = kind.__repr__ is not object.__repr__ and not inspect.isasyncgen(value)
        return ["shown", self.view(repr(value)), []] if is_told else _UNSEEN

    def attempt(self, function: Any, *arguments: Any) -> Any:
        """One part that cannot be had leaves the others to be compared."""
        was_tripped, guard.was_tripped = guard.was_tripped, False
        try:
            seen = self.view(function(*arguments))
        except (Exception, SystemExit, guard.Refused) as error:
            seen = view_error(error)
        seen = _UNSEEN if guard.was_tripped else seen
        guard.was_tripped = was_tripped
        return seen

    def _some(self, items: Any) -> Any:
        return itertools.islice(items, max(self._room, 0) + 1)

    def _each(self, items: Any) -> list[Any]:
        return [self.view(item) for item in self._some(items)]


def view_receiver(receiver: Any) -> Any:
    """Its attributes, and what each method that takes no argument says, asked of a copy."""
    seen = Viewer(may_consume=False).view(receiver)
    if not (isinstance(seen, list) and seen[0] == "state"):
        seen = ["state", "", [["named", "contents", [seen]]]]
    kind: Any = type(receiver)
    for name in _queries(kind):
        seen[2].append(["named", f"{name}()", [Viewer(may_consume=True).attempt(_ask, receiver, name)]])
    return seen


def _ask(receiver: Any, name: str) -> Any:
    try:
        twin = copy.deepcopy(receiver)
    except Exception:
        guard.was_tripped = True
        return None
    return settled(getattr(twin, name)())


def settled(result: Any) -> Any:
    """A coroutine is run to its end, as long as it waits for nothing."""
    if not inspect.iscoroutine(result):
        return result
    try:
        while result.send(None) is None:
            pass
    except StopIteration as end:
        return end.value
    raise guard.Refused


def view_error(error: BaseException) -> Any:
    """With whether the project raised it on purpose."""
    if guard.is_refusal(error) or "no running event loop" in str(error):
        guard.was_tripped = True
    last: Any = error.__traceback__
    for _ in range(len(list(traceback.walk_tb(last))) - 1):
        last = last.tb_next
    code = last.tb_frame.f_code
    is_raise = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    return ["error", type(error).__name__, [is_raise and code.co_filename.startswith(names.TREE)]]


@lru_cache(maxsize=None)
def _is_data(kind: Any, name: str) -> bool:
    member = inspect.getattr_static(kind, name, None)
    return not (callable(member) or isinstance(member, (classmethod, staticmethod)))


@lru_cache(maxsize=None)
def _queries(kind: Any) -> list[str]:
    def is_query(name: str) -> bool:
        member = inspect.getattr_static(kind, name, None)
        if not (inspect.isfunction(member) and names.own_file(member.__module__)):
            return False
        return member.__code__.co_argcount - len(member.__defaults__ or ()) == 1

    public = [name for name in dir(kind) if not name.startswith("_")]
    return list(filter(is_query, ["__len__", "__iter__", "__str__", "__bool__", *public]))[:MAX_QUERIES]
