"""Notes the calls of chosen functions. An object is noted as the public calls that made it what it is."""

from __future__ import annotations

import importlib
import inspect
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from types import CodeType, FrameType
from typing import Any

names: Any = importlib.import_module("tddbot_names")
recipes: Any = importlib.import_module("tddbot_recipes")

MAX_EVENTS = 20_000
MAX_NOTES = 150
MAX_CALLS = 12
"""Like the two above, for one test."""
MAX_STEPS = 16
MAX_CHARACTERS = 3000
"""For one object, with the objects that were handed to it."""


class _Life:
    """What has been done to one object."""

    def __init__(self, thing: Any) -> None:
        self.thing = thing
        self.steps: list[Any] = []
        self.running: FrameType | None = None
        self.fields: dict[str, Any] = {}
        self.is_exact = True
        self._room = MAX_CHARACTERS

    @property
    def is_open(self) -> bool:
        return 0 < len(self.steps) < MAX_STEPS and self._room > 0

    def add(self, step: list[Any]) -> bool:
        self._room -= len(json.dumps(step))
        if self._room > 0:
            self.steps.append(step)
        return self._room > 0


class Recorder:
    def __init__(self, wanted: list[dict[str, Any]]) -> None:
        self._wanted = wanted
        self._labels: dict[tuple[str, CodeType], str | None] = {}
        self._lives: dict[int, _Life] = {}
        self._calls: dict[str, list[_Life]] = {}
        self._noted: list[tuple[str, _Life]] = []
        self._resumable: set[FrameType] = set()
        self._events = self._notes = 0

    def begin_test(self) -> None:
        self._events = self._notes = 0
        self._calls, self._resumable = {}, set()

    @contextmanager
    def listening(self) -> Iterator[None]:
        sys.setprofile(self._on_event)
        try:
            yield
        finally:
            sys.setprofile(None)

    def rows(self) -> list[dict[str, Any]]:
        rows = [
            {"target": label, "steps": life.steps, "exact": life.is_exact}
            for label, life in self._noted
            if life.steps
        ]
        return list({json.dumps(row): row for row in rows}.values())

    def _on_event(self, frame: FrameType, event: str, _: object) -> None:
        self._events += 1
        if self._events > MAX_EVENTS or self._notes > MAX_NOTES:
            sys.setprofile(None)
        code = frame.f_code
        if event in ("call", "return") and (
            code.co_filename.startswith(names.TREE) or code.co_name == "__init__"
        ):
            with suppress(Exception):
                (self._on_call if event == "call" else self._on_return)(frame)

    def _on_call(self, frame: FrameType) -> None:
        if frame.f_code.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE):
            if frame in self._resumable:
                return
            self._resumable.add(frame)
        label, thing = self._label(frame.f_code), _receiver(frame)
        life = None if thing is None else self._on_method(frame, thing)
        if label is None or len(calls := self._calls.setdefault(label, [])) >= MAX_CALLS or life in calls:
            return
        if life is None:
            life = _Life(None)
            self._note(life, "call", label, names.locate(label), frame)
        calls.append(life)
        self._noted.append((label, life))

    def _on_method(self, frame: FrameType, thing: Any) -> _Life:
        name, owner = frame.f_code.co_name, type(thing)
        life = self._lives.get(id(thing))
        if life is None:
            life = self._lives[id(thing)] = _Life(thing)
            life.running = frame
            if name == "__init__":
                self._note(life, "call", names.label_of(owner), owner.__init__, frame)
                return life
            if owner.__init__ is object.__init__:
                life.steps = self._unseen_start(thing)
        elif life.running:
            return life
        life.running = frame
        is_public = not name.startswith("_") or (name.endswith("__") and "attr" not in name)
        if life.is_open and is_public:
            self._note_assignments(life)
            member = inspect.getattr_static(owner, name)
            if not isinstance(member, (property, cached_property)):
                self._note(life, "method", name, member, frame)
            elif frame.f_code.co_argcount == 1:
                life.add(["get", name, []])
            else:
                self._note(life, "set", name, getattr(member, "fset", None), frame)
        return life

    def _on_return(self, frame: FrameType) -> None:
        life = self._lives.get(id(_receiver(frame)))
        if life and life.running is frame:
            life.running, life.fields = None, _fields(life.thing) if life.is_open else {}

    def _unseen_start(self, thing: Any) -> list[Any]:
        if isinstance(thing, tuple):
            return list(recipes.Writer(lambda _: None).write(thing)[2])
        label = names.label_of(type(thing))
        return [["call", label, []]] if label else []

    def _note(self, life: _Life, kind: str, label: str | None, function: Any, frame: FrameType) -> None:
        self._notes += 1
        was_exact, life.is_exact = life.is_exact, False
        writer = recipes.Writer(self._history)
        if label and life.add([kind, label, _arguments(function, frame, writer)]):
            life.is_exact = was_exact and writer.is_exact

    def _note_assignments(self, life: _Life) -> None:
        now = _fields(life.thing)
        changed = [name for name, value in now.items() if life.fields.get(name, ()) != value]
        life.fields = now
        for name in changed:
            with suppress(Exception):
                value = recipes.Writer(self._history).write(getattr(life.thing, name))
                life.add(["set", name, [value]])

    def _history(self, thing: Any) -> Any:
        life = self._lives.get(id(thing))
        if life is None and _is_own(thing) and type(thing).__init__ is object.__init__:
            life = self._lives[id(thing)] = _Life(thing)
            life.steps = self._unseen_start(thing)
        if life is None or not life.steps:
            return None
        if life.is_open and not life.running:
            self._note_assignments(life)
        return ["object", "", [step for step in life.steps if step[0] != "get"]]

    def _label(self, code: CodeType) -> str | None:
        key = code.co_filename, code
        if key not in self._labels:
            matching = (
                one["label"]
                for one in self._wanted
                if code.co_filename == names.TREE + one["path"]
                and code.co_name == one["name"]
                and one["lines"][0] <= code.co_firstlineno <= one["lines"][1]
            )
            self._labels[key] = next(matching, None)
        return self._labels[key]


def _is_own(thing: Any) -> bool:
    kind = type(thing)
    return type(kind).__module__ != "enum" and bool(names.own_file(kind.__module__))


def _receiver(frame: FrameType) -> Any:
    code = frame.f_code
    thing = frame.f_locals.get("self") if code.co_argcount and code.co_varnames[0] == "self" else None
    return thing if _is_own(thing) and not hasattr(type(thing), "assertEqual") else None


def _fields(thing: Any) -> dict[str, Any]:
    """Enough to tell whether a public attribute has been altered from outside."""
    writer, fields = recipes.Writer(lambda other: ["id", id(other)]), {}
    for name, value in getattr(thing, "__dict__", {}).items():
        with suppress(Exception):
            if not name.startswith("_"):
                fields[name] = writer.write(value)
    return fields


def _arguments(function: Any, frame: FrameType, writer: Any) -> list[Any]:
    """One that has its default is left out, so that each side supplies its own."""
    given = frame.f_locals
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    has_more = any(one.kind is one.VAR_POSITIONAL and given[one.name] for one in parameters)
    placed, named = [], {}
    for one in parameters:
        value, is_optional = given[one.name], one.default is not one.empty
        if one.kind is one.VAR_POSITIONAL:
            placed += value
        elif one.kind is one.VAR_KEYWORD:
            named.update(value)
        elif one.kind is one.POSITIONAL_ONLY or (
            one.kind is not one.KEYWORD_ONLY and (has_more or not is_optional)
        ):
            placed.append(value)
        elif value is not one.default:
            named[one.name] = value
    return [*map(writer.write, placed), *(["named", name, [writer.write(v)]] for name, v in named.items())]
