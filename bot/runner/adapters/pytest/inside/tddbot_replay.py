"""Plays scripts of calls in guarded child processes, and reports what a caller would see."""

from __future__ import annotations

import builtins
import datetime
import importlib
import io
import json
import logging
import os
import random
import re
import sys
import warnings
from collections.abc import Sized
from contextlib import suppress
from typing import Any, BinaryIO

guard: Any = importlib.import_module("tddbot_guard")
names: Any = importlib.import_module("tddbot_names")
recipes: Any = importlib.import_module("tddbot_recipes")
views: Any = importlib.import_module("tddbot_views")

IMPORT_SECONDS = 20
MAX_GAPS = 6
MAX_BATCH_BYTES = 3_000_000
_EXHAUSTED = ("MemoryError", "RecursionError")


class _Probes:
    """What `bot.runner.calls.goals` puts into the source. Each hands its value on."""

    def __init__(self) -> None:
        self.begin(None)

    def begin(self, nudged: int | None) -> None:
        self._nudged = nudged
        self._sides: dict[int, Any] = {}
        self.marks: set[tuple[int, bool]] = set()
        self.gaps: dict[int, list[float]] = {}

    def ran(self, probe: int) -> None:
        self.marks.add((probe, True))

    def truth(self, probe: int, value: Any) -> Any:
        self.marks.add((probe, bool(value)))
        return value

    def side(self, probe: int, value: Any) -> Any:
        self._sides[probe] = value
        if probe - 1 in self._sides:
            with suppress(Exception):
                gaps, gap = self.gaps.setdefault(probe, []), _gap(self._sides[probe - 1], value)
                if gap not in gaps and abs(gap) < 1e15:
                    gaps[:] = sorted([*gaps, gap], key=abs)[:MAX_GAPS]
        return value

    def value(self, probe: int, value: Any) -> Any:
        self.ran(probe)
        if probe != self._nudged:
            return value
        other = importlib.import_module("tddbot_values").unlike(value)
        return other[:-1] if other is value and isinstance(value, list) else other


def _gap(left: Any, right: Any) -> float:
    if left == right:
        return 0
    if isinstance(left, Sized):
        return 1 if left > right else -1
    gap = left - right
    return gap.total_seconds() / 86400 if isinstance(gap, datetime.timedelta) else float(gap)


_probes = _Probes()


def replay(order: dict[str, Any], answers: BinaryIO) -> None:
    for name in ("ran", "truth", "side", "value"):
        setattr(builtins, f"__tddbot_{name}__", getattr(_probes, name))
    setting = order["setting"]
    sys.path[:0] = [folder for folder in setting.get("path", ()) if folder not in sys.path]
    names.module_names.update(setting.get("modules", {}))
    importlib.import_module("tddbot_values")
    # What the tests have imported is safe to import. Anything else waits for the guard.
    for file in sorted(_files(order["batches"]) & names.module_names.keys()):
        with suppress(Exception, SystemExit):
            names.load(file)
    for batch in order["batches"]:
        for _ in range(order["max_lost"]):
            done = _in_child(batch, order["seconds"], answers)
            if done < len(batch):
                answers.write(_line({"id": batch[done]["id"], "end": "exhausted"}))
            if not (batch := batch[done + 1 :]):
                break


def _files(scripts: Any) -> set[str]:
    return set(re.findall(r'"([^"]+\.py):', json.dumps(scripts)))


def _line(answer: dict[str, Any]) -> bytes:
    return (json.dumps(answer) + "\n").encode()


def _in_child(batch: list[dict[str, Any]], seconds: float, answers: BinaryIO) -> int:
    """How many scripts were answered before the child came to its end."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            _serve(batch, seconds, writing)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        lines = [line for line in pipe if line.endswith(b"\n")]
    os.waitpid(child, 0)
    answers.write(b"".join(lines))
    return len(lines)


def _serve(batch: list[dict[str, Any]], seconds: float, descriptor: int) -> None:
    pipe = os.fdopen(descriptor, "wb")
    logging.disable(logging.CRITICAL)
    sys.stdin, sys.stdout, sys.stderr = io.StringIO(), io.StringIO(), io.StringIO()
    guard.switch_on(descriptor)
    guard.allow(IMPORT_SECONDS)
    try:
        for file in sorted(_files(batch)):
            with suppress(Exception):
                names.load(file)
    except BaseException:
        batch = []
    room = MAX_BATCH_BYTES
    for script in batch:
        guard.allow(seconds)
        room -= pipe.write(_line({"id": script["id"], **(_play(script) if room > 0 else {"end": "skipped"})}))
        pipe.flush()


def _play(script: dict[str, Any]) -> dict[str, Any]:
    _probes.begin(script.get("nudge"))
    random.seed(script["seed"])
    steps: list[dict[str, Any]] = []
    receiver = result = None
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        for step in script["steps"]:
            if step[0] == "empty":
                if isinstance(result, (list, dict, set)):
                    result.clear()
                steps.append({"result": None})
                continue
            result, seen = _take(step, receiver)
            steps.append(seen)
            if len(steps) == 1 and _builds(step) and (receiver := result) is None:
                break
        answer = {
            "steps": steps,
            "marks": sorted(_probes.marks),
            "gaps": json.loads(json.dumps(_probes.gaps)),
        }
        answer["asides"] = sorted({one.category.__name__ for one in warned})
        if receiver is not None and not guard.was_tripped:
            answer["state"] = views.view_receiver(receiver)
    if any(isinstance(one["result"], list) and one["result"][1] in _EXHAUSTED for one in steps):
        return {"end": "exhausted"}
    return {"end": "refused"} if guard.was_tripped else answer


def _builds(step: list[Any]) -> bool:
    with suppress(Exception):
        return bool(step[0] == "call" and isinstance(names.locate(step[1]), type))
    return False


def _take(step: list[Any], receiver: Any) -> tuple[Any, dict[str, Any]]:
    sys.stdout, sys.stderr = printed, complained = io.StringIO(), io.StringIO()
    placed: list[Any] = []
    named: dict[str, Any] = {}
    result = None
    try:
        placed, named = recipes.arguments(step)
        result = views.settled(recipes.take(step, receiver, placed, named))
        shown = None if _builds(step) else views.Viewer(may_consume=True).view(result)
    except BaseException as error:
        shown = views.view_error(error)
    after = views.Viewer(may_consume=False)
    return result, {
        "result": shown,
        "printed": after.view(printed.getvalue()),
        "complained": after.view(complained.getvalue()),
        "arguments": [after.attempt(lambda one: one, one) for one in (*placed, *named.values())],
    }
