"""Running tests against a fault in one changed function: in a warm process, wherever that is the same."""

from collections.abc import Collection, Sequence
from functools import cached_property

from bot.runner.adapters.base import Run, Swap, Test, Warm
from bot.runner.change.source import Edit
from bot.runner.experiments.reach import Reach
from bot.runner.experiments.trial import Trial
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import Splice, line_of, span, spliced

MAX_SWAPPED_SECONDS = 0.5
"""Tests that catch a fault are run twice, so slower ones gain nothing."""
HANG_SECONDS = 2


class Faults:
    def __init__(self, trial: Trial, reach: Reach, likely: Collection[Test]) -> None:
        """`likely` are the tests that are tried first, and are usually enough."""
        self._trial, self._reach, self._likely = trial, reach, set(likely)
        self._warm: Warm | None = None
        self._held: set[Test] = set()
        self._cold_suites: set[str] = set()
        self._catchers: set[tuple[Test, ...]] = set()
        """The tests that ran up to each one that has failed in a fork."""

    def can_swap(self, edit: Edit) -> bool:
        return self._reach.is_run_only_by_tests(edit)

    def run(self, edit: Edit, splices: Sequence[Splice], tests: list[Test]) -> Run:
        """Until the first failure."""
        module = edit.new.module
        swap = _as_swap(edit.new, splices) if self.can_swap(edit) else None
        run = self._swapped(swap, tests) if swap else None
        return run or self._trial.lab.try_fault({module.path: module.edited(splices)}, tests)

    def were_fair(self) -> bool:
        """Forks share whatever was set up before them, so tests may have come to fail without any fault.

        If so, what was seen since the last call is worth nothing, and from now on each fault has its own run.
        """
        catchers, self._catchers = self._catchers, set()
        controls = ((self._in_warm(None, list(tests)), tests[-1]) for tests in catchers)
        unfair = {last.suite for run, last in controls if not (run and run.passed(last))}
        self._cold_suites |= unfair
        return not unfair

    def _swapped(self, swap: Swap, tests: list[Test]) -> Run | None:
        if sum(self._trial.suite.seconds.get(test, 0) for test in tests) > MAX_SWAPPED_SECONDS:
            return None
        run = self._in_warm(swap, tests)
        if run and (culprit := run.last_started or next(filter(run.failure, tests), None)):
            self._catchers.add(tuple(tests[: tests.index(culprit) + 1]))
        return run

    def _in_warm(self, swap: Swap | None, tests: list[Test]) -> Run | None:
        suite, lab = tests[0].suite, self._trial.lab
        if suite in self._cold_suites or any(test.suite != suite for test in tests):
            return None
        if not self._held.issuperset(tests):
            wanted = self._likely if self._likely.issuperset(tests) and not self._held else self._reaching
            self._held, self._warm = {test for test in (*wanted, *tests) if test.suite == suite}, None
        if not (self._warm and self._warm.is_open):
            self._warm = lab.head.warm_up(suite, self._held, lab.timeout)
        run = self._warm.run(swap, tests, HANG_SECONDS) if self._warm else None
        if not (self._warm and self._warm.is_open) and not (run and run.last_started):
            self._cold_suites.add(suite)
        return run

    @cached_property
    def _reaching(self) -> set[Test]:
        edits = filter(self.can_swap, self._trial.source.edits)
        return {test for edit in edits for test in self._reach.tests(edit)}


def _as_swap(unit: Unit, splices: Sequence[Splice]) -> Swap | None:
    """None unless the function's heading stays as it is: that is run once, when its file loads."""
    module = unit.module
    text = spliced(module.text, splices)
    if unit.body is None or not text.startswith(module.text[: span(unit.body)[0]]):
        return None
    outermost = [unit.nodes[0], *unit.nodes[0].ancestors()][-2]
    start, end = span(outermost)
    # On its own lines, since that is how the function is told from others of its name.
    statement = "\n" * (line_of(outermost) - 1) + text[start : end + len(text) - len(module.text)]
    return Swap(module.path, module.encoded(text), unit.name, (unit.lines[0], unit.line), statement + "\n")
