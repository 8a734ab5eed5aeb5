"""Inputs and results as trees, which pass as JSON to and from the project's own interpreter."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

MAX_SHOWN_CHARACTERS = 150


class Node(NamedTuple):
    """A container, a value spelled in its label, or a step. The items of an `object` are the steps to it."""

    kind: str
    label: str = ""
    items: tuple["Value", ...] = ()

    def holding(self, *items: "Value") -> "Node":
        return Node(self.kind, self.label, items)

    @property
    def nodes(self) -> list["Node"]:
        return [item for item in self.items if isinstance(item, Node)]


Value: TypeAlias = Node | str | int | float | bool | None
Path = tuple[int, ...]

EMPTY = Node("empty")
"""The step that empties the list or mapping which the last one returned."""
UNSEEN = Node("unseen")
"""A part of a result that could not be looked at."""
_BRACKETS = {"list": "[{}]", "tuple": "({})", "iterator": "iter([{}])", "range": "[{}]"}


def script(*steps: Value) -> Node:
    return Node("object", "", steps)


def named(name: str, value: Value) -> Node:
    return Node("named", name, (value,))


def mapping(entries: Mapping[Any, Value]) -> Node:
    return Node("dict", "", tuple(Node("pair", "", pair) for pair in entries.items()))


def kind_of(value: Value) -> str:
    return value.kind if isinstance(value, Node) else type(value).__name__


def parse(written: Any) -> Value:
    if isinstance(written, list):
        kind, label, items = written
        return Node(str(kind), str(label), tuple(map(parse, items)))
    if isinstance(written, dict):
        raise ValueError("not a value")
    return written  # type: ignore[no-any-return]


def key(value: Value) -> str:
    """Tells 1 from 1.0 and from true, which equality does not."""
    return json.dumps(value)


def walk(value: Value) -> Iterator[Value]:
    yield value
    if isinstance(value, Node):
        for item in value.items:
            yield from walk(item)


def put(value: Value, path: Path, other: Value) -> Any:
    if not path or not isinstance(value, Node):
        return other
    at = path[0]
    return value.holding(*value.items[:at], put(value.items[at], path[1:], other), *value.items[at + 1 :])


def relabelled(value: Value, labels: Mapping[str, str]) -> Value:
    if not labels or not isinstance(value, Node):
        return value
    is_name = value.kind in ("call", "read", "name", "method", "get", "set", "named")
    label = labels.get(value.label, value.label) if is_name else value.label
    return Node(value.kind, label, tuple(relabelled(item, labels) for item in value.items))


def show(value: Value, words: tuple[str, str, str]) -> str:
    """`words` are the language's own for false, true and nothing."""
    if not isinstance(value, Node):
        return words[2 if value is None else value] if value is None or type(value) is bool else repr(value)
    kind, name = value.kind, value.label.rpartition(":")[2]
    parts = [show(item, words) for item in value.items]
    listed = ", ".join(parts)
    if kind == "object":
        return parts[0] + "".join(
            part if part.startswith(".") and len(parts) == 2 else f"; {part}" for part in parts[1:]
        )
    forms = {
        **{bracketed: form.format(listed) for bracketed, form in _BRACKETS.items()},
        **dict.fromkeys(("dict", "frozenset", "map"), f"{{{listed}}}"),
        **dict.fromkeys(("call", "state"), f"{name}({listed})"),
        **dict.fromkeys(("read", "name", "choice", "error"), name),
        **dict.fromkeys(("float", "shown"), value.label),
        "set": f".{name} = {listed}" if name else f"{{{listed}}}",
        "method": f".{name}({listed})",
        "get": f".{name}",
        "named": f"{name}={listed}",
        "pair": ": ".join(parts),
        "empty": "empty the result",
        "undefined": "undefined",
        "option": repr(value.label),
    }
    if kind in ("function", "pickle", "unseen"):
        return f"<{value.items[0] if kind == 'pickle' else kind}>"
    return forms.get(kind, f"{kind}({value.label!r})")


def clipped(text: str, around: int = 0) -> str:
    """Short enough for one line, and still with the place that matters."""
    start = around - 40 if around > MAX_SHOWN_CHARACTERS - 30 else 0
    end = start + MAX_SHOWN_CHARACTERS
    return "…" * (start > 0) + text[start:end] + "…" * (len(text) > end)
