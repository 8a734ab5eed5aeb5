"""From the ids in a plan to the tests that they mean."""

import re
import unicodedata
from functools import cached_property
from pathlib import PurePosixPath

from bot.rules.plan.contract import Target
from bot.rules.plan.evidence import Aim
from bot.runner.adapters import exec as scripts
from bot.runner.adapters.base import Test
from bot.runner.experiments.trial import Trial

_BETWEEN_NAMES = r"(?:::| > |[ /$.])"
_UNNAMED_MODULES = ("lib", "main", "mod")


def test_of(aim: Aim) -> Test:
    return Test(aim.suite, aim.file, aim.names)


def aim_at(test: Test, variant: str = "") -> Aim:
    return Aim(suite=test.suite, file=test.file, names=test.names, variant=variant)


class Targets:
    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._suites = {suite.name: suite for suite in trial.change.suites}

    @cached_property
    def tests(self) -> list[Test]:
        """Those that ran, and those that can be read in a file which did not load."""
        results = self._trial.suite.results
        written = (test for file in results if not file.names for test in self._written_in(file))
        return list(dict.fromkeys([*(test for test in results if test.names), *written]))

    @cached_property
    def new(self) -> list[Test]:
        tests = self._trial.tests
        unloaded = (test for test in self.tests if test not in tests.head.results)
        return [
            *(test for test, state in tests.changed.items() if state == "new"),
            *(test for test in unloaded if tests.new.unit(test) in tests.pairing.added),
        ]

    def why_unreadable(self, project: str) -> str | None:
        """Why new tests of the project may be hidden from both the runner and the parser."""
        suite, change = self._trial.suite, self._trial.change
        if not suite.complete and not suite.results and change.changed("test"):
            return suite.output[-2000:] or "The runner stopped."
        for file in (file for file in suite.results if not file.names and self.belongs(file, project)):
            module, failure = change.module("head", file.file), suite.failure(file)
            if (
                failure
                and file.file in change.paths
                and (not self._written_in(file) or (module and module.faults))
            ):
                return failure.message
        return None

    def find(self, target: Target) -> Aim | None:
        native = unicodedata.normalize("NFC", target.native)
        fits = [
            fit
            for test in self.tests
            if self.belongs(test, target.project) and (fit := self._fit(native, test))
        ]
        best = [aim for rank, aim in fits if rank == max(rank for rank, _ in fits)]
        return best[0] if len(best) == 1 else None

    def belongs(self, test: Test, project: str) -> bool:
        """With no projects in tdd.toml, a plan's names for them stand for the whole repository."""
        return not self._trial.change.config.project or self._suites[test.suite].owner == project

    def is_in_file_of(self, target: Target, test: Test) -> bool:
        return any(target.native.startswith(path) for path in self._paths(test))

    def id_of(self, test: Test) -> str:
        path = self._paths(test)[bool(self._trial.change.config.project)]
        if test.names == scripts.NAMES:
            return path
        is_titled = self._suites[test.suite].project.adapter in ("vitest", "jest", "node")
        return (" > " if is_titled else "::").join((path, *test.names))

    def _written_in(self, file: Test) -> list[Test]:
        module = self._trial.change.module("head", file.file)
        return [
            file._replace(names=unit.names)
            for unit in (module.units if module else ())
            if unit.kind == "test"
        ]

    def _paths(self, test: Test) -> tuple[str, str]:
        path = unicodedata.normalize("NFC", test.file)
        return path, path.removeprefix(self._suites[test.suite].root)

    def _fit(self, native: str, test: Test) -> tuple[int, Aim] | None:
        if test.names == scripts.NAMES and native in self._paths(test):
            return 3, aim_at(test)
        names = [unicodedata.normalize("NFC", name) for name in test.names]
        if names[-1] not in native:
            return None
        pattern = (
            rf"(?:(.*?){_BETWEEN_NAMES})??{_BETWEEN_NAMES.join(map(re.escape, names))}(\[.*\]|/.+|::.+)?"
        )
        found = re.fullmatch(pattern, native, re.S)
        rank = self._rank((found[1] or "").removesuffix(" >"), test) if found else 0
        return (rank, aim_at(test, found[2] or "")) if found and rank else None

    def _rank(self, place: str, test: Test) -> int:
        """How surely the words before a test's name mean its file: a path, a class or module, or nothing."""
        paths = self._paths(test)
        if place in paths:
            return 3
        if "/" in place or PurePosixPath(place).suffix == PurePosixPath(test.file).suffix != "":
            return 0
        words = [word for word in re.split(r"::|\.", place) if word and word not in _UNNAMED_MODULES]
        parts = [
            part for part in PurePosixPath(paths[1]).with_suffix("").parts if part not in _UNNAMED_MODULES
        ]
        if not words:
            return 2 if parts[-1:] == ["src"] else int(not place)
        return 2 if parts[-len(words) :] == words else int(parts[-1:] == words[-1:])
