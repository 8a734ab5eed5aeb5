"""What runners of compiled languages share: test code that does not compile fails only the tests in it."""

import time
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from bot.runner.adapters.base import Request, Result, Run, Test
from bot.runner.adapters.command import CommandAdapter
from bot.runner.syntax import parse
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import span

MAX_BUILDS = 12
"""A compiler reports errors in stages, and taking code out can break what used it."""

_parse = lru_cache(maxsize=2000)(parse)


class Rejection(NamedTuple):
    """One error of the compiler's. Lines and columns count from one."""

    path: str
    line: int
    column: int
    message: str


@dataclass
class Attempt:
    run: Run = field(default_factory=Run)
    rejections: list[Rejection] = field(default_factory=list)


class CompiledAdapter(CommandAdapter):
    compiles = True

    @abstractmethod
    def attempt(self, request: Request) -> Attempt:
        """Build the tree as it stands and run what was built. The rest fails, file by file."""

    def is_test_code(self, unit: Unit) -> bool:
        return unit.inline_test or self.is_test(unit.module.path.removeprefix(self.suite.root))

    def lost_variants(self, unit: Unit, ran: Collection[Test]) -> list[Test]:
        """The tests that would have run a unit as a variant, though none of them names it."""
        return []

    def run(self, request: Request) -> Run:
        deadline = time.monotonic() + request.timeout
        gone: dict[Unit, Result] = {}
        for _ in range(MAX_BUILDS):
            attempt = self.attempt(replace(request, timeout=deadline - time.monotonic()))
            if attempt.run.stopped or not (rejected := self._rejected(attempt.rejections)):
                break
            gone |= {unit: Result("failed", "missing", text, unit.line) for unit, text in rejected.items()}
            self.replace_files(_without(rejected))
        run, has_failed = attempt.run, False
        for unit, failure in gone.items():
            own, runners = self._tests_in(unit, request), self.lost_variants(unit, run.results)
            run.results |= {test: {"": failure} for test in own}
            for test in runners:
                run.add(test, failure, unit.name)
            has_failed |= bool(own or runners)
        if request.tests is None and not has_failed:
            # Code that does not compile is a failure even if no test needed it.
            run.results |= {
                Test(self.suite.name, u.module.path): {"": failure} for u, failure in gone.items()
            }
        return run

    def _rejected(self, rejections: Collection[Rejection]) -> dict[Unit, str]:
        rejected: dict[Unit, str] = {}
        for rejection in rejections:
            module = self.module(rejection.path)
            for unit in filter(self.is_test_code, _units_at(module, rejection) if module else ()):
                rejected.setdefault(unit, rejection.message)
        return rejected

    def _tests_in(self, unit: Unit, request: Request) -> set[Test]:
        """A macro's tests are known only by the names under which they were asked for."""
        module, (start, end) = unit.module, unit.span
        inside = [one for one in module.units if one.kind == "test" and start <= one.span[0] < end]
        asked = (test for test in request.tests or () if test.file == module.path and test.names)
        return {
            *(Test(self.suite.name, module.path, one.names) for one in inside),
            *(test for test in asked if module.language.find_test(module, test.names) in inside),
        }

    def module(self, path: str) -> Module | None:
        """A file as it now stands."""
        return _parse(path, self.tree.read(path))


def _units_at(module: Module, rejection: Rejection) -> list[Unit]:
    lines = module.text.split("\n")[: rejection.line]
    if not lines:
        return []
    offset = sum(len(line) + 1 for line in lines[:-1]) + min(rejection.column, len(lines[-1])) - 1
    holding = [unit for unit in module.units if unit.span[0] <= offset < unit.span[1]]
    statement = [
        unit
        for unit in module.units
        if unit.kind == "import" and unit.body and span(unit.body)[0] <= offset < span(unit.body)[1]
    ]
    # In the path that several imported names share, an error concerns them all.
    return statement if statement and not set(statement) & set(holding) else holding[-1:]


def _without(units: Collection[Unit]) -> dict[str, bytes]:
    by_module = defaultdict(list)
    for unit in units:
        by_module[unit.module].append(unit)
    return {
        module.path: module.language.without(module, found).encode() for module, found in by_module.items()
    }
