"""A pytest session that has collected its tests, and waits for functions to swap."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from bot.runner.adapters.base import Result, Run, Swap, Test, Warm
from bot.runner.process import Finished, Process

_CAUSES = ("assertion", "missing", "setup", "error")


class WarmSession(Warm):
    def __init__(self, driver: Process, listen: Callable[[], Finished], end: Callable[[], Finished]) -> None:
        self._driver, self._listen, self._end = driver, listen, end
        self.is_open = True
        self._answer()

    def run(self, swap: Swap | None, tests: Sequence[Test], limit: float) -> Run | None:
        order = {
            "swap": swap and swap._asdict() | {"content": swap.content.decode("latin-1")},
            "tests": [[test.file, *test.names] for test in tests],
            "limit": limit,
        }
        self._driver.send(json.dumps(order))
        answer = self._answer()
        if not answer.get("has_ended"):
            # With all that it started, since no fixture of a killed fork was torn down.
            self._abandon()
        elif answer.get("left_traces"):
            self.close()
        with suppress(LookupError, TypeError):
            return _as_run(answer, tests)
        return None

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._driver.send("{}")
            self._end()

    def _answer(self) -> dict[str, Any]:
        finished = self._listen()
        if self._driver.alive:
            with suppress(ValueError, TypeError):
                return dict(json.loads(finished.output.rpartition("\n")[2]))
        self._abandon()
        return {}

    def _abandon(self) -> None:
        self.is_open = False
        self._driver.close()


def _as_run(answer: dict[str, Any], tests: Sequence[Test]) -> Run | None:
    run, last = Run(wronged=bool(answer.get("wronged"))), tests[answer["test"]]
    if answer["end"] == "stopped":
        run.complete, run.last_started = False, last
    elif answer["end"] == "failed":
        run.add(last, Result("failed", answer["cause"] if answer["cause"] in _CAUSES else "error"))
    elif answer["some_passed"]:
        run.results = {test: {"": Result("passed")} for test in tests}
    return run
