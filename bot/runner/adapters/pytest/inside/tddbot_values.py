"""Wrong answers that only a test of the value, rather than of its type or size, can tell from right ones."""

from __future__ import annotations

import copy
import dataclasses
import datetime
import enum
import numbers
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

MAX_DEPTH = 4


def unlike(value: Any, depth: int = 0) -> Any:
    """The value itself if there is no telling how to alter it."""
    with suppress(Exception):
        if depth <= MAX_DEPTH:
            return _altered(value, depth + 1)
    return value


def _altered(value: Any, depth: int) -> Any:
    if isinstance(value, bool):
        return not value
    if isinstance(value, enum.Enum):
        return next(member for member in type(value) if member is not value)
    if isinstance(value, numbers.Number):
        return _other_number(value)
    if isinstance(value, str):
        return "".join("Y" if letter == "X" else "X" for letter in value) or "X"
    if isinstance(value, bytes):
        return bytes(byte ^ 1 for byte in value) or b"X"
    if isinstance(value, (datetime.date, datetime.timedelta)):
        return value + datetime.timedelta(days=1)
    return value if isinstance(value, Iterator) else _other_parts(value, depth)


def _other_number(value: Any) -> Any:
    return value + 1 + abs(value) // 4


def _other_parts(value: Any, depth: int) -> Any:
    parts: dict[Any, Any]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        parts = {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
    elif isinstance(value, dict):
        parts = value
    elif type(value) in (list, set, frozenset) or isinstance(value, tuple):
        parts = dict(enumerate(value))
    else:
        return value
    others = {key: unlike(part, depth) for key, part in parts.items()}
    if all(others[key] is part for key, part in parts.items()):
        return value
    if isinstance(value, dict):
        other = copy.copy(value)
        dict.update(other, others)
        return other
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.replace(value, **others)
    return getattr(value, "_make", type(value))(others.values())
