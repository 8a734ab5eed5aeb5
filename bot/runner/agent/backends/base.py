"""What every backend says of itself: its keys, its command line, and how to read its output."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from bot.rules.model_names import AgentName

_MAX_FIGURE = 10**12


class Vendor(NamedTuple):
    keys: tuple[str, ...]
    """Any one will do. The first is the usual one."""
    addresses: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    agent: AgentName
    prompt_file: Path
    """Its text is on standard input too. No prompt is an argument, which Linux holds to 128 KiB."""
    record_file: Path
    """For a program that reports its usage only to a file."""
    folder: Path
    """For its settings and its state. The install step has had no way to write there."""
    variables: Mapping[str, str] = field(repr=False)


@dataclass(frozen=True)
class Call:
    arguments: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    files: Mapping[str, str] = field(default_factory=dict)
    """To write in its folder first."""


@dataclass
class Reading:
    said: str = ""
    has_failed: bool = False
    """Some programs exit with 0 after their vendor has refused them."""
    input_tokens: int = 0
    """Cached ones too."""
    output_tokens: int = 0
    dollars: float | None = None


class Backend(ABC):
    program: str
    install: str = ""
    """The workflow's step, pinned to the version whose flags and output were checked."""
    vendors: tuple[Vendor, ...] = ()
    droppings: tuple[str, ...] = ()
    """What it leaves in a work tree for itself."""

    def vendors_for(self, agent: AgentName) -> tuple[Vendor, ...]:
        return self.vendors

    @abstractmethod
    def call(self, request: Request) -> Call: ...

    @abstractmethod
    def read(self, output: str, record: str) -> Reading:
        """Either may stop anywhere, and may hold anything."""


class Event:
    """A JSON value in which a missing or mistyped field reads as empty."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __getitem__(self, name: str) -> "Event":
        return Event(self._value.get(name) if isinstance(self._value, dict) else None)

    def __iter__(self) -> Iterator["Event"]:
        items = list(self._value.values()) if isinstance(self._value, dict) else self._value
        return map(Event, items if isinstance(items, list) else ())

    def __bool__(self) -> bool:
        return bool(self._value)

    @property
    def text(self) -> str:
        return self._value if isinstance(self._value, str) else ""

    @property
    def amount(self) -> float | None:
        is_figure = isinstance(self._value, int | float) and 0 <= self._value < _MAX_FIGURE
        return float(self._value) if is_figure else None

    def count(self, *names: str) -> int:
        return sum(int(self[name].amount or 0) for name in names)


def events(output: str) -> Iterator[Event]:
    """The lines that are JSON objects."""
    for line in output.split("\n"):
        if line.startswith("{"):
            with suppress(ValueError, RecursionError):
                yield Event(json.loads(line))


def from_npm(package: str, version: str, *, needs_script: bool = False) -> str:
    """Some have an install script that puts this platform's program in place."""
    scripts = f"--allow-scripts={package}" if needs_script else "--ignore-scripts"
    return f"npm install --global {scripts} {package}@{version}"


def option(flag: str, value: str | None) -> list[str]:
    return [flag, value] if value else []
