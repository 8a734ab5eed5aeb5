"""The pytest plugin that records the calls which tests make, or makes calls in place of any test."""

from __future__ import annotations

import importlib
import json
import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

MAX_ROWS = 8

# Before any conftest can take its own reference to a function that the guard replaces.
importlib.import_module("tddbot_guard").prepare()


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--tddbot-calls", help="the folder, beside the run's own, that holds the order")


def pytest_configure(config: Any) -> None:
    folder = Path(os.environ["TDDBOT_ORDER"]).parent.with_name(config.option.tddbot_calls)
    order = json.loads((folder / "order.json").read_bytes())
    plugin = _Recording if "record" in order else _Replaying
    config.pluginmanager.register(plugin(order, folder / "answers"), "tddbot-calls")


class _Recording:
    def __init__(self, order: dict[str, Any], answers: Path) -> None:
        self._recorder = importlib.import_module("tddbot_recorder").Recorder(order["record"])
        self._answers = answers

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        """A few rows of each table, spread over all of it."""
        tables: dict[str, list[Any]] = {}
        for item in items:
            tables.setdefault(item.nodeid.partition("[")[0], []).append(item)
        items[:] = [item for rows in tables.values() for item in rows[:: -(-len(rows) // MAX_ROWS)]]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, None]:
        self._recorder.begin_test()
        with self._recorder.listening():
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self) -> Generator[None, Any, None]:
        with self._recorder.listening():
            yield

    def pytest_sessionfinish(self) -> None:
        modules = importlib.import_module("tddbot_names").loaded()
        rows = [{"setting": {"path": sys.path, "modules": modules}}, *self._recorder.rows()]
        self._answers.write_text("".join(json.dumps(row) + "\n" for row in rows))


class _Replaying:
    def __init__(self, order: dict[str, Any], answers: Path) -> None:
        self._order, self._answers = order, answers

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> bool:
        with self._answers.open("wb", buffering=0) as answers:
            importlib.import_module("tddbot_replay").replay(self._order, answers)
        return True
