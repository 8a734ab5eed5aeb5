"""What every experiment starts from."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from bot.rules.evidence import Outcome
from bot.runner.adapters.base import Result, Run, Test
from bot.runner.change.closure import TestCode
from bot.runner.change.files import Change
from bot.runner.change.source import Source
from bot.runner.change.tests import Tests
from bot.runner.experiments.tolerance import tolerant
from bot.runner.git import Overlay
from bot.runner.lab import Lab, outcome


@dataclass
class Trial:
    change: Change
    source: Source
    tests: Tests
    lab: Lab

    @property
    def suite(self) -> Run:
        """The run of the whole suite on the head."""
        return self.tests.head

    @cached_property
    def passing(self) -> list[Test]:
        return [test for test in self.suite.results if test.names and self.suite.passed(test)]

    @cached_property
    def source_differs(self) -> bool:
        return bool(self.change.base_source())

    def run_mixed(self, overlay: Overlay, tests: Collection[Test], prune: bool = True) -> Run:
        """One side's tests on the other's source, where a missing name fails only those that use it."""
        run = self.lab.run(overlay, tests)
        unloaded = [test for test in tests if test not in run.results and _load_failure(run, test)]
        if prune and unloaded and (pruned := tolerant(self.change, self.tests, overlay)):
            again = self.lab.run({**overlay, **pruned}, unloaded)
            run.results |= {test: again.results[test] for test in unloaded if test in again.results}
        for test in unloaded:
            if test not in run.results and (failure := _load_failure(run, test)):
                run.results[test] = {"": failure}
        return run

    def mixed_outcome(self, run: Run, test: Test, code: TestCode) -> Outcome:
        """A test inside a source file is gone where that file is."""
        found = outcome(run, test)
        if found.status == "absent" and (unit := code.unit(test)) and unit.inline_test:
            return Outcome(status="failed", cause="missing", message="What it tests is not there.")
        return found


def _load_failure(run: Run, test: Test) -> Result | None:
    """Its own file's, or that of a file which every test needs."""
    shared = (run.failure(other) for other in run.results if not other.names)
    return run.failure(test) or next(filter(None, shared), None)
