"""The pytest plugin that collects once, and then forks for each order to swap a function and run tests."""

from __future__ import annotations
import __future__

import gc
import importlib
import json
import os
import select
import signal
import stat
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

import pytest

hooks: Any = importlib.import_module("tddbot_hooks")
plugin: Any = importlib.import_module("tddbot_plugin")
TREE = hooks.order["tree"]
# Before pytest captures them.
_orders, _answers = os.fdopen(os.dup(0)), os.dup(1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
_BEGUN = {GeneratorType: "gi_code", CoroutineType: "cr_code", AsyncGeneratorType: "ag_code"}
_NOT_WATCHED = {".git", ".hypothesis", ".pytest_cache", "__pycache__"}
_write, _dumps = os.write, json.dumps


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: Any) -> bool:
    if threading.active_count() == 1 and not _has_socket():
        server = _Server(session)
        _answer({})
        for line in iter(_orders.readline, ""):
            if not (order := json.loads(line)):
                break
            server.carry_out(order)
    else:
        _answer(None)
    return True


def _answer(answer: dict[str, Any] | None) -> None:
    _write(_answers, f"\n{_dumps(answer)}{hooks.order['done']}".encode())


def _has_socket() -> bool:
    """Each fork would find it as the last one left it."""
    for entry in list(Path("/dev/fd").iterdir()):
        with suppress(OSError):
            if int(entry.name) > 2 and stat.S_ISSOCK(os.fstat(int(entry.name)).st_mode):
                return True
    return False


def _files(folder: str) -> Iterator[tuple[str, int]]:
    for entry in os.scandir(folder):
        if not entry.is_dir(follow_symlinks=False):
            yield entry.path, entry.stat(follow_symlinks=False).st_mtime_ns
        elif entry.name not in _NOT_WATCHED:
            yield entry.path, 0
            yield from _files(entry.path)


def _nested(code: CodeType) -> Iterator[CodeType]:
    for inner in (each for each in code.co_consts if isinstance(each, CodeType)):
        yield inner
        yield from _nested(inner)


class _Server:
    def __init__(self, session: Any) -> None:
        self._session, self._swaps = session, 0
        self._items = defaultdict(list)
        for position, item in enumerate(session.items):
            self._items[plugin.test_of(item)].append((position, item))
        self._holders = defaultdict(list)
        for each in gc.get_objects():
            kind = type(each)
            if kind is FunctionType or kind in _BEGUN:
                code = getattr(each, _BEGUN.get(kind, "__code__"))
                self._holders[os.path.normpath(code.co_filename)].append((code, each))
        self._clean = set(_files(TREE))
        gc.freeze()

    def carry_out(self, order: dict[str, Any]) -> None:
        with self._on_disk(order["swap"]):
            reading, writing = os.pipe()
            if not (child := os.fork()):
                try:
                    self._run(order, writing)
                finally:
                    os._exit(0)
            os.close(writing)
            answer = _watch(child, reading, order["limit"])
        _answer({**answer, "left_traces": set(_files(TREE)) != self._clean})
        # Only now, since it takes a while to give up its memory.
        os.waitpid(child, 0)

    @contextmanager
    def _on_disk(self, swap: dict[str, Any] | None) -> Iterator[None]:
        """For a later import, and for other processes. A time of its own keeps old bytecode from use."""
        if swap is None:
            yield
            return
        path, self._swaps = Path(TREE, swap["path"]), self._swaps + 1
        content, status = path.read_bytes(), path.stat()
        path.write_bytes(swap["content"].encode("latin-1"))
        os.utime(path, (status.st_atime, status.st_mtime - self._swaps))
        yield
        path.write_bytes(content)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def _swap(self, swap: dict[str, Any]) -> None:
        """Raises an error if the function is not plainly there to be swapped."""
        path, (first, last) = str(Path(TREE, swap["path"])), swap["heading"]

        def is_it(code: CodeType) -> bool:
            return bool(code.co_name == swap["name"] and first <= code.co_firstlineno <= last)

        holders = [(code, holder) for code, holder in self._holders[path] if is_it(code)]
        if self._holders[path]:
            flags = holders[0][0].co_flags & __future__.annotations.compiler_flag
            compiled = compile(swap["statement"], path, "exec", flags, dont_inherit=True)
            for _, holder in holders:
                holder.__code__ = next(filter(is_it, _nested(compiled)))

    def _run(self, order: dict[str, Any], told: int) -> None:
        def tell(**facts: object) -> None:
            _write(told, (_dumps(facts) + "\n").encode())

        events: list[Any] = []
        hooks.emit = lambda *event: events.append(event)
        if order["swap"]:
            try:
                self._swap(order["swap"])
            except Exception:
                tell(has_ended=True)
                return
        tests = enumerate(order["tests"])
        turns = sorted((*place, number) for number, test in tests for place in self._items[tuple(test)])
        ending: dict[str, object] = {"end": "passed"} if turns else {}
        for (_, item, number), following in zip(turns, [*(turn[1] for turn in turns[1:]), None]):
            tell(test=number, end="stopped")
            seen = len(events)
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            results = [event[2:4] for event in events[seen:] if event[0] == "result"]
            causes = [cause for status, cause in results if status == "failed"]
            if causes:
                ending = {"end": "failed", "cause": causes[0]}
                break
            if any(status == "passed" for status, _ in results):
                tell(some_passed=True)
        tell(**ending, wronged=("wronged",) in events)
        self._session._setupstate.teardown_exact(None)
        tell(has_ended=True)


def _watch(child: int, told: int, limit: float) -> dict[str, Any]:
    """What the child last said of each matter. It is killed if one test outlasts the limit."""
    answer: dict[str, Any] = {}
    unread = b""
    while "has_ended" not in answer and select.select([told], [], [], limit)[0]:
        if not (chunk := os.read(told, 1 << 16)):
            break
        *lines, unread = (unread + chunk).split(b"\n")
        for line in lines:
            answer.update(json.loads(line))
    os.kill(child, signal.SIGKILL)
    os.close(told)
    return answer
