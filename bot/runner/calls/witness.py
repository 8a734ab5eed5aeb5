"""Whether the two sides' answers to one script differ in a way that is fair to hold against a change."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bot.runner.calls.values import UNSEEN, Node, Value, clipped, key, kind_of, parse, show, walk

TOLERANCE = 1e-9
_UNFINISHED = {"AssertionError", "NotImplementedError"}
_ABSENT = {"Unreachable", "ImportError", "ModuleNotFoundError"}
_SEEN = ("steps", "state", "asides")

Answer = dict[str, Any]
"""`steps`, `state`, `asides` and the probes' reports. Just `end` if the script was refused or ran out."""


class Difference(NamedTuple):
    step: int
    where: str
    """Empty for the result itself."""
    old: Value
    new: Value

    @property
    def in_value(self) -> bool:
        return "error" not in (kind_of(self.old), kind_of(self.new))


@dataclass
class Contrast:
    differences: list[Difference] = field(default_factory=list)
    is_compared: bool = True
    has_result: bool = False
    is_in_doubt: bool = False
    """Something differs that proves nothing, or could not be seen."""
    is_lenient: bool = False
    """The new code deals otherwise with an input that the old code was not meant for."""


def contrast(old: Answer | None, new: Answer | None, is_recorded: bool, has_no_order: bool) -> Contrast:
    if not (old and new and "steps" in old and "steps" in new):
        ends = [side.get("end") if side else "skipped" for side in (old, new)]
        is_one_sided = "skipped" not in ends and ends[0] != ends[1] and ends[0] != "exhausted"
        return Contrast(is_compared=False, is_in_doubt=is_one_sided)
    reading = _Reading(has_no_order)
    if (seen := [old.get(part) for part in _SEEN]) == [new.get(part) for part in _SEEN]:
        errors = [_error(parse(step["result"])) for step in old["steps"] if "'error'" in str(step)]
        if not any(errors) and "unseen" not in str(seen) and "'state'" not in str(old["steps"]):
            return Contrast(has_result=True)
    for index, (before, after) in enumerate(zip(old["steps"], new["steps"], strict=False)):
        if not reading.step(index, before, after, is_recorded):
            return reading.found
    reading.compare(len(old["steps"]), "afterwards ", parse(old.get("state")), parse(new.get("state")))
    reading.found.is_in_doubt |= old.get("asides") != new.get("asides")
    return reading.found


class _Reading:
    def __init__(self, has_no_order: bool) -> None:
        self.found, self._has_no_order = Contrast(), has_no_order

    def step(self, index: int, old: Answer, new: Answer, is_recorded: bool) -> bool:
        """Whether the later steps still mean anything."""
        found, before, after = self.found, parse(old["result"]), parse(new["result"])
        failed, fails = _error(before), _error(after)
        if failed and _is_misuse(failed):
            is_same = fails is not None and fails.label == failed.label
            found.is_lenient, found.is_compared = not is_same, is_same and found.has_result
            return False
        if not is_recorded and before != after and any(map(_is_nonsense, walk(before))):
            found.is_lenient, found.is_compared = True, False
            return False
        if fails and (fails.label in _ABSENT or (failed and failed.label != fails.label and not is_recorded)):
            found.is_lenient, found.is_compared = True, False
            return False
        found.has_result |= not failed
        self.compare(index, "", before, after)
        if bool(failed) != bool(fails):
            return False
        self.compare(index, "prints", old.get("printed"), new.get("printed"))
        pairs = zip(old.get("arguments", ()), new.get("arguments", ()), strict=False)
        for place, (one, other) in enumerate(pairs):
            self.compare(index, f"afterwards argument {place + 1}", parse(one), parse(other))
        found.is_in_doubt |= old.get("complained") != new.get("complained")
        return True

    def compare(self, step: int, where: str, old: Value, new: Value) -> None:
        self.found.differences += (Difference(step, *one) for one in self._differing(where, old, new))

    def _differing(self, where: str, old: Value, new: Value) -> Iterator[tuple[str, Value, Value]]:
        """An object is taken apart, so that a clock in one field does not hide a difference in the next."""
        if isinstance(old, Node) and isinstance(new, Node) and old.kind == new.kind == "state":
            before, after = ({one.label: one.items[0] for one in side.nodes} for side in (old, new))
            self.found.is_in_doubt |= bool(before.keys() - after.keys()) or not (before or where)
            for name in (name for name in before if name in after):
                if not ((error := _error(before[name])) and _is_misuse(error)):
                    yield from self._differing(f"{where}.{name}", before[name], after[name])
        elif not self._is_same(old, new):
            if self._has_no_order and sorted(key(old)) == sorted(key(new)):
                self.found.is_in_doubt = True
            else:
                yield where, old, new

    def _is_same(self, old: Value, new: Value) -> bool:
        if UNSEEN in (old, new):
            self.found.is_in_doubt = True
            return True
        if isinstance(old, int | float) and isinstance(new, int | float) and float in (type(old), type(new)):
            return max(abs(old), abs(new)) < 1e308 and math.isclose(
                old, new, rel_tol=TOLERANCE, abs_tol=TOLERANCE
            )
        if not (isinstance(old, Node) and isinstance(new, Node)):
            return old == new
        if old.kind == new.kind == "state":
            return not list(self._differing("inner", old, new))
        if (old.kind, len(old.items)) != (new.kind, len(new.items)):
            return False
        if old.kind == "decimal" and old.label.partition(".")[0] == new.label.partition(".")[0]:
            return (
                old.label.partition(".")[2].rstrip("0")[:18] == new.label.partition(".")[2].rstrip("0")[:18]
            )
        if old.kind == "error" or old.label != new.label:
            return old.label == new.label
        if all(map(self._is_same, old.items, new.items)):
            return True
        is_reordered = old.kind == "dict" and all(
            map(self._is_same, sorted(old.items, key=key), sorted(new.items, key=key))
        )
        self.found.is_in_doubt |= is_reordered
        return is_reordered


def _error(value: Value) -> Node | None:
    return value if isinstance(value, Node) and value.kind == "error" else None


def _is_nonsense(part: Value) -> bool:
    """What JavaScript makes of an input where Python would raise an error."""
    return part == Node("float", "NaN") or (isinstance(part, str) and ("NaN" in part or "undefined" in part))


def _is_misuse(error: Node) -> bool:
    """An error that the project did not raise on purpose says that it was not written for the input."""
    return not error.items[0] or error.label in _UNFINISHED


def describe(script: Node, difference: Difference, words: tuple[str, str, str]) -> str:
    call = show(script.holding(*script.items[: difference.step + 1]), words)
    old, new = show(difference.old, words), show(difference.new, words)
    parting = next(
        (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new))
    )

    def says(value: Value, shown: str) -> str:
        where = difference.where
        if where == "prints":
            return f"prints {shown}"
        subject = f"its {where} " if where.startswith(".") else f"{where} " if where else ""
        verb = "raises" if _error(value) else "returns" if not where or where.endswith(")") else "is"
        return f"{subject}{verb} {shown}"

    return "\n".join(
        (
            clipped(call, len(call) - 110),
            f"before: {says(difference.old, clipped(old, parting))}",
            f"now: {says(difference.new, clipped(new, parting))}",
        )
    )
