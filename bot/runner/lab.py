"""Runs any tests of any suite on the base, or on the head with some of its files replaced."""

import time
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from bot.rules.evidence import Outcome
from bot.runner.adapters import adapter_named
from bot.runner.adapters.base import Adapter, Request, Result, Run, Suite, Test, Warm
from bot.runner.change.files import Change
from bot.runner.git import Overlay
from bot.runner.host import Host, Side
from bot.runner.tree import Tree

MAX_RESTARTS = 5
GRACE_SECONDS = 20
FAULT_GRACE_SECONDS = 3
_PLACE = "<scratch>"
"""Some tests have their folder in their names, and each side has another."""


class Bench:
    """One side's tree, with an adapter for each suite."""

    def __init__(self, change: Change, suites: list[Suite], host: Host, side: Side) -> None:
        def unwanted(path: str) -> bool:
            # An ignored conftest or test would be part of no pull request.
            return (
                path in change.known_paths or path.endswith("conftest.py") or change.roles.holds_tests(path)
            )

        self.tree = Tree(change.repository, host, side, change.commits[side], change.known_paths, unwanted)
        self._place = str(self.tree.scratch)
        present = [
            suite for suite in suites if any(path.startswith(suite.root) for path in change.files[side])
        ]
        self.adapters: dict[str, Adapter] = {
            suite.name: adapter_named(suite.project.adapter)(suite, self.tree) for suite in present
        }

    def run(self, overlay: Overlay, request: Request) -> Run:
        run = Run()
        for name, adapter in self.adapters.items():
            own = (test for test in request.tests or () if test.suite == name)
            tests = None if request.tests is None else [test.respelled(_PLACE, self._place) for test in own]
            if tests != []:
                self.tree.switch(overlay if adapter.probes_on_load else {**overlay, **request.probed})
                timeout = min(request.timeout, adapter.suite.project.timeout or request.timeout)
                if request.tests is None and adapter.suite.project.timeout:
                    timeout = adapter.suite.project.timeout
                if adapter.folder.is_dir():
                    part = adapter.run(replace(request, tests=tests, timeout=timeout))
                    run.merge(adapter.suite.own(part).respelled(self._place, _PLACE))
        return run

    def collect(self, request: Request) -> dict[str, Run | None]:
        """By suite, and None where the runner cannot list its tests."""
        self.tree.switch({})
        listed = ((adapter.suite, adapter.collect(request)) for adapter in self.adapters.values())
        return {suite.name: run and suite.own(run).respelled(self._place, _PLACE) for suite, run in listed}

    def run_each(self, overlay: Overlay, tests: Collection[Test], timeout: float) -> Run:
        """A test that hangs or ends the process has failed, and the others still get their turn."""
        run, pending = Run(), list(tests)
        for _ in range(MAX_RESTARTS):
            part = self.run(overlay, Request(timeout, pending))
            run.results |= {test: found for test, found in part.results.items() if _has_run(found.values())}
            run.output, run.complete = part.output, run.complete and part.complete
            if part.complete or (culprit := part.last_started) is None:
                break
            how = "hung" if part.stopped == "timeout" else "stopped the test run"
            run.results[culprit] = {"": Result("failed", "error", f"It {how}.")}
            pending = [test for test in pending if test not in run.results and test != culprit.whole_file]
            if not pending:
                break
        return run

    def warm_up(self, suite: str, tests: Collection[Test], timeout: float) -> Warm | None:
        """It lasts until the tree is next switched."""
        self.tree.switch({})
        warm = self.adapters[suite].warm_up(tests, timeout)
        if warm:
            self.tree.vacate = warm.close
        return warm if warm and warm.is_open else None

    def close(self) -> None:
        for adapter in self.adapters.values():
            adapter.close()


def _has_run(results: Collection[Result]) -> bool:
    return any(result.status != "listed" for result in results)


class Lab:
    def __init__(
        self, change: Change, suites: list[Suite], host: Host, listed: Collection[Test] | None
    ) -> None:
        """`listed` are the files whose tests on the base matter, or None for all."""
        self._limit = change.config.bot.timeout
        self._benches: list[Bench] = []
        self._background = ThreadPoolExecutor(1)
        self.suite_seconds = 0.0

        def open_bench(side: Side) -> Bench:
            self._benches.append(bench := Bench(change, suites, host, side))
            return bench

        self.head = open_bench("head")
        self._base = self._background.submit(open_bench, "base")
        self.base_listings = self._background.submit(lambda: self.base.collect(Request(self._limit, listed)))
        """Made while the head's suite runs."""

    @property
    def base(self) -> Bench:
        return self._base.result()

    @property
    def timeout(self) -> float:
        """For a part of the suite."""
        return min(self._limit, 3 * self.suite_seconds + GRACE_SECONDS)

    def run_suite(self, probed: Mapping[str, bytes], tests: Collection[Test] | None = None) -> Run:
        started = time.monotonic()
        run = self.head.run({}, Request(self._limit, tests, probed=probed))
        self.suite_seconds = time.monotonic() - started
        return run

    def run(self, overlay: Overlay, tests: Collection[Test]) -> Run:
        return self.head.run_each(overlay, tests, self.timeout) if tests else Run()

    def try_fault(self, overlay: Overlay, tests: Collection[Test]) -> Run:
        """A fault may well make a test loop, so there is less patience."""
        timeout = min(self._limit, 2 * self.suite_seconds + FAULT_GRACE_SECONDS)
        return self.head.run(overlay, Request(timeout, tests, fail_fast=True))

    def run_base(self, tests: Collection[Test] | None) -> Run:
        self.base_listings.result()
        if tests is None:
            return self.base.run({}, Request(self._limit))
        return self.base.run_each({}, tests, max(self.timeout, self._limit / 6)) if tests else Run()

    def close(self) -> None:
        self._background.shutdown(wait=False, cancel_futures=True)
        for bench in self._benches:
            bench.close()
        self._background.shutdown()
        for bench in self._benches:
            bench.close()
            bench.tree.remove()


def outcome(run: Run, test: Test) -> Outcome:
    if failure := run.failure(test):
        return Outcome(status="failed", cause=failure.cause, message=failure.message, line=failure.line)
    if run.passed(test):
        return Outcome(status="flaky" if any(result.flaky for result in run.of(test).values()) else "passed")
    skipped = [result for result in run.of(test).values() if result.status == "skipped"]
    return Outcome(status="skipped", message=skipped[0].message) if skipped else Outcome(status="absent")
