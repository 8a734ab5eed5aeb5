"""Which tests run which of the changed statements."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from ast_grep_py import SgNode

from bot.runner.adapters.base import Request, Run, Test
from bot.runner.change.source import Edit
from bot.runner.experiments.mutations import fate_of
from bot.runner.experiments.trial import Trial
from bot.runner.syntax.module import Module
from bot.runner.syntax.nodes import Splice, span

MAX_TRAPPED_ALONE = 10


class Probes:
    def __init__(self, edits: Iterable[Edit]) -> None:
        self.numbers: dict[tuple[str, int], int] = {}
        splices: dict[Module, list[Splice]] = defaultdict(list)
        for edit in edits:
            module = edit.new.module
            for statement in edit.statements:
                number = self.numbers.setdefault((module.path, span(statement)[0]), len(self.numbers))
                splices[module] += module.language.before(statement, module.language.probe(number))
        self.files = {module.path: module.edited(found) for module, found in splices.items()}


class Reach:
    def __init__(self, trial: Trial, probes: Probes) -> None:
        self._trial, self._probes = trial, probes
        self._run = Run(reached=dict(trial.suite.reached), unprobed=set(trial.suite.unprobed))
        adapters = trial.lab.head.adapters
        apart = [test for test in trial.passing if not adapters[test.suite].probes_on_load]
        changed = [test for test in apart if test in trial.tests.changed]
        self._measure(changed)
        self._unmeasured = {test for test in apart if test not in trial.tests.changed}
        if any(self.unreached(edit) or not edit.fresh for edit in trial.source.edits if edit.statements):
            self._measure([test for test in apart if test in self._unmeasured])
            self._unmeasured = set()

    def look_again(self, reds: Collection[Test]) -> None:
        """In the suite, an earlier test may have run a function and left its result in a cache."""
        edits = filter(self.is_run_only_by_tests, self._trial.source.edits)
        if any(set(reds).isdisjoint(self.tests(edit)) for edit in edits):
            self._measure(list(reds))

    def _measure(self, tests: list[Test]) -> None:
        if not (tests and self._probes.files):
            return
        run = self._trial.lab.head.run({}, Request(self._trial.lab.timeout, tests, probed=self._probes.files))
        if not any(map(run.passed, tests)):
            run.unprobed = set(self._probes.files)
        self._run.unprobed |= run.unprobed
        for probe, found in run.reached.items():
            self._run.reached.setdefault(probe, set()).update(found or tests)

    def _number(self, edit: Edit, statement: SgNode) -> int:
        return self._probes.numbers.get((edit.new.module.path, span(statement)[0]), -1)

    def is_reached(self, edit: Edit, statement: SgNode) -> bool:
        return self._number(edit, statement) in self._run.reached

    def is_run_only_by_tests(self, edit: Edit) -> bool:
        """As the suite's own probes saw it: never while files load."""
        suite, numbers = self._trial.suite, {self._number(edit, one) for one in edit.statements}
        return not numbers.isdisjoint(suite.reached) and numbers.isdisjoint(suite.reached_on_load)

    def unreached(self, edit: Edit) -> list[SgNode]:
        return [statement for statement in edit.fresh if not self.is_reached(edit, statement)]

    def tests(self, edit: Edit, statement: SgNode | None = None) -> list[Test]:
        """The passing tests that may run a statement, or else any part of the edit."""
        statements = [statement] if statement else edit.statements
        found = [self._run.reached.get(self._number(edit, one)) for one in statements]
        if not statements or set() in found or edit.new.module.path in self._run.unprobed:
            return self._trial.passing
        reaching = self._unmeasured.union(*filter(None, found))
        if any(not test.names for test in reaching):
            return [test for test in self._trial.passing if test in reaching or test.whole_file in reaching]
        return sorted(reaching & self._places.keys(), key=self._places.__getitem__)

    @cached_property
    def _places(self) -> dict[Test, int]:
        return {test: place for place, test in enumerate(self._trial.passing)}

    def confirm(self, edit: Edit, statements: list[SgNode]) -> None:
        """Code can be run where no probe sees it, as a script for one. A trap cannot be missed."""
        module, trial = edit.new.module, self._trial
        if module.path not in self._run.unprobed and any(
            self.is_reached(edit, one) for one in edit.statements
        ):
            return
        if len(trial.source.edits) > MAX_TRAPPED_ALONE and self._is_every_trap_missed:
            return
        changed = [test for test in trial.passing if test in trial.tests.changed]
        tests = trial.passing if module.path in self._run.unprobed else changed
        run = trial.lab.try_fault(_trapped({module: statements}), tests) if tests else Run()
        # A trap that is sprung while a file loads ends the run before any test is reported.
        if run.built and (not run.complete or any(map(run.failure, tests))):
            for statement in edit.statements:
                self._run.reached.setdefault(self._number(edit, statement), set(tests))

    @cached_property
    def _is_every_trap_missed(self) -> bool:
        """One run with all of them saves a large change a run for each function."""
        missed: dict[Module, list[SgNode]] = defaultdict(list)
        for edit in self._trial.source.edits:
            missed[edit.new.module] += self.unreached(edit)
        tests = self._trial.passing
        return fate_of(self._trial.lab.try_fault(_trapped(missed), tests), tests) == "survived"


def _trapped(statements: Mapping[Module, list[SgNode]]) -> dict[str, bytes]:
    return {
        module.path: module.edited(
            splice for one in found for splice in module.language.before(one, module.language.trap)
        )
        for module, found in statements.items()
    }
