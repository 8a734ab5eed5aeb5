"""The three kinds of value that the ledger stores. Each is stored under its class's name, so names stay."""

from dataclasses import dataclass
from typing import Any, TypeVar

from bot.rules.model import Model

_KINDS: dict[str, type["Record"]] = {}
_R = TypeVar("_R", bound="Record")


class Record(Model):
    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if _KINDS.setdefault(cls.__name__, cls) is not cls:
            raise TypeError(f"Two records are named {cls.__name__}.")

    @property
    def kind(self) -> str:
        return type(self).__name__


class Signal(Record):
    """A reason to look at a unit."""


class Event(Record):
    """Something that happened to a unit."""


class Effect(Record):
    """Something to do once, committed with the events that call for it."""


@dataclass(frozen=True)
class Entry:
    at: float
    event: Event


def load(family: type[_R], kind: str, body: str) -> _R:
    record = _KINDS[kind].model_validate_json(body)
    if not isinstance(record, family):
        raise TypeError(f"{kind} is no {family.__name__}.")
    return record
