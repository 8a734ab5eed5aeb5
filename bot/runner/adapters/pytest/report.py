"""The events that the plugin wrote, as a `Run`."""

import json
from pathlib import Path
from typing import Any

from bot.runner.adapters.base import Request, Result, Run, Test, read_report
from bot.runner.process import Finished

_RANK = {"listed": 0, "passed": 1, "skipped": 2, "failed": 3}


def read_run(events: Path, finished: Finished, suite: str, request: Request) -> Run:
    run = Run(stopped=finished.stopped, output=finished.output, wronged=False)
    reader = _Reader(run, suite)
    for line in read_report(events).splitlines():
        try:
            event, *facts = json.loads(line)
            getattr(reader, f"on_{event}")(*facts)
        except (ValueError, TypeError, KeyError, AttributeError):
            run.complete = False
    for node, (test, variant) in reader.tests.items():
        run.add(test, reader.results.get(node, Result("listed")), variant)
        run.seconds[test] = run.seconds.get(test, 0) + reader.ended.get(node, 0)
    pending = [node for node in reader.tests if node not in reader.ended]
    run.complete &= reader.session_ended and not finished.stopped and (reader.only_listing or not pending)
    if not run.complete:
        run.last_started = next((reader.tests[node][0] for node in pending if node in reader.started), None)
    for probe, node in reader.reaches:
        tests = run.reached.setdefault(probe, set())
        if node in reader.tests:
            tests.add(reader.tests[node][0])
        else:
            run.reached_on_load.add(probe)
    run.unprobed = {path for path in request.probed if not any(p.endswith(f"/{path}") for p in reader.probed)}
    return run


class _Reader:
    def __init__(self, run: Run, suite: str) -> None:
        self._run, self._suite = run, suite
        self.tests: dict[str, tuple[Test, str]] = {}
        self.results: dict[str, Result] = {}
        self.started: set[str] = set()
        self.ended: dict[str, float] = {}
        self.reaches: list[tuple[int, str]] = []
        self.probed: set[str] = set()
        self.session_ended = self.only_listing = False

    def on_listed(self, rows: list[list[Any]]) -> None:
        for node, file, names, variant, defined_in in rows:
            test = Test(self._suite, file, tuple(names))
            self.tests[node] = test, variant
            if defined_in != file:
                self._run.defined_in[test] = defined_in

    def on_unloadable(self, file: str, status: Any, cause: Any, message: str) -> None:
        self.tests[file] = Test(self._suite, file), ""
        self.results[file] = Result(status, cause, message)
        self.ended[file] = 0

    def on_started(self, node: str) -> None:
        self.started.add(node)

    def on_ended(self, node: str, seconds: float) -> None:
        self.ended[node] = max(0.0, seconds)

    def on_result(self, node: str, status: Any, cause: Any, message: str, line: int | None) -> None:
        earlier = self.results.get(node, Result("listed"))
        if status == "rerun":
            self.results[node] = Result("listed", flaky=True)
        elif _RANK[status] > _RANK[earlier.status]:
            self.results[node] = Result(status, cause, message, line, earlier.flaky)

    def on_reached(self, probe: int, node: str) -> None:
        self.reaches.append((probe, node))

    def on_probed(self, path: str) -> None:
        self.probed.add(path)

    def on_relied(self, paths: list[str]) -> None:
        self._run.relied_on.update(map(str, paths))

    def on_wronged(self) -> None:
        self._run.wronged = True

    def on_finished(self, only_listing: bool) -> None:
        self.session_ended, self.only_listing = True, only_listing
