"""Running a bundle of probes, each alone, on any host."""

import time
import uuid
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bot.rules.findings import CannotJudge
from bot.rules.probes.jobs import Bundle, Probe, ProbeRun, ProbeRuns, Status
from bot.rules.problems import RUNNER_MISSING
from bot.runner.adapters import adapter_named
from bot.runner.adapters.base import Request, Run, Suite, Test
from bot.runner.change.files import Change
from bot.runner.change.source import Source
from bot.runner.change.tests import Tests
from bot.runner.experiments.tolerance import tolerant
from bot.runner.gates import leases
from bot.runner.git import Entry, Overlay
from bot.runner.host import Host, Side
from bot.runner.probes.control import controls
from bot.runner.probes.places import suite_for
from bot.runner.probes.room import Room
from bot.runner.probes.status import has_failed_a_check, status

PROBE_SECONDS = 120


def run_bundle(change: Change, host: Host, bundle: Bundle, room: Room | None = None) -> ProbeRuns:
    """`room` is for a host that must know it. An error raised here may quote a probe."""
    suites = {probe: suite_for(change, probe.path) for probe in bundle.probes}
    placed = {probe: suite for probe, suite in suites.items() if suite}
    with leases(list(placed.values())):
        runner = _Runner(change, host, room or Room(change))
        runner.build(placed.items())
        runs = {probe: runner.examine(probe, suite) for probe, suite in suites.items()}
        passing = (probe for probe in placed if "passed" in runs[probe].head)
        can_fail = all(runner.can_fail(probe, placed[probe]) for probe in passing)
    base, head = change.commits["base"], change.commits["head"]
    return ProbeRuns(base=base, head=head, runs=tuple(runs.values()), can_fail=can_fail)


class _Build(NamedTuple):
    shelf: Path
    seconds: float


class _Runner:
    def __init__(self, change: Change, host: Host, room: Room) -> None:
        self._change, self._host, self._room = change, host, room
        self._builds: dict[tuple[str, Side], _Build] = {}

    def build(self, placed: Iterable[tuple[Probe, Suite]]) -> None:
        """Runs share nothing, so a compiled suite is built once with no probe, and each run gets a copy."""
        by_suite: dict[str, tuple[Suite, list[Probe]]] = {}
        for probe, suite in placed:
            if adapter_named(suite.project.adapter).compiles:
                by_suite.setdefault(suite.name, (suite, []))[1].append(probe)
        for suite, probes in by_suite.values():
            paths = {Path(probe.path).parent: probe.path for probe in probes}.values()
            if not all(probe.admitted for probe in probes):
                self._build(suite, "base", paths)
            self._build(suite, "head", paths)

    def examine(self, probe: Probe, suite: Suite | None) -> ProbeRun:
        def once(side: Side) -> Status:
            return status(self._run(probe, suite, side), probe) if suite else "unloadable"

        base = () if probe.admitted else (once("base"), once("base"))
        first = once("head")
        head = (first,) if probe.admitted and first == "passed" else (first, once("head"))
        return ProbeRun(id=probe.id, base=base, head=head)

    def can_fail(self, probe: Probe, suite: Suite) -> bool:
        """Each passing probe has its own control, since only that probe may load the code that cheats."""
        for control in controls(probe, is_script=not adapter_named(suite.project.adapter).languages):
            run = self._run(control, suite, "head")
            if (found := status(run, control)) == "passed":
                return False
            if found == "failed" and has_failed_a_check(run, control):
                return True
        return False

    @cached_property
    def _base_tests(self) -> Overlay:
        """Without the parts of them that import what the head has taken away."""
        change = self._change
        overlay = change.base_tests()
        tests = Tests(change, Source(change), Run(), Run())
        return {**overlay, **(tolerant(change, tests, overlay) if overlay else {})}

    def _overlay(self, side: Side) -> Overlay:
        return self._base_tests if side == "head" else {}

    def _build(self, suite: Suite, side: Side, paths: Iterable[str]) -> None:
        shelf, started = self._change.repository.scratch / f"built-{uuid.uuid4().hex}", time.monotonic()
        with self._room.bench(suite, self._host, side) as bench:
            # The head starts from the base's work, and never the other way round.
            if earlier := self._builds.get((suite.name, "base")):
                self._room.restore_builds(bench, earlier.shelf)
            bench.tree.switch(self._overlay(side))
            for adapter in bench.adapters.values():
                for path in paths:
                    adapter.build(path, self._change.config.bot.timeout)
            self._room.save_builds(bench, shelf)
        self._builds[suite.name, side] = _Build(shelf, time.monotonic() - started)

    def _run(self, probe: Probe, suite: Suite, side: Side) -> Run:
        built = self._builds.get((suite.name, side))
        timeout = min(self._change.config.bot.timeout, PROBE_SECONDS + (built.seconds if built else 0))
        with self._room.bench(suite, self._host, side) as bench:
            if not bench.adapters:
                return Run(complete=False)  # the project is not there
            if built:
                self._room.restore_builds(bench, built.shelf)
            content = probe.text.encode(errors="replace")
            entry = Entry("100755", bench.tree.repository.text("hash-object", "-w", "--stdin", stdin=content))
            overlay = {**self._overlay(side), probe.path: entry}
            try:
                return bench.run(overlay, Request(timeout, [Test(suite.name, probe.path)]))
            except CannotJudge as error:
                if side == "head" or error.finding.code != RUNNER_MISSING.name:
                    raise
                return Run(complete=False)  # the head brings the project's first test runner
