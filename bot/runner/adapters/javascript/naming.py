"""From the files and titles that a runner reports, to the tests as the code names them."""

import os
from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from pathlib import PurePosixPath

from bot.runner.adapters.javascript.detection import TEST_FILE
from bot.runner.syntax import parse
from bot.runner.syntax.javascript import titles
from bot.runner.syntax.module import Module, Unit
from bot.runner.tree import Tree


class Naming:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._modules: dict[tuple[str, bytes | None], Module | None] = {}
        self._paths: dict[str, str] = {}

    def path(self, reported: str) -> str:
        """In the repository. A test file that was built goes by the name of its source."""
        if reported not in self._paths:
            path = os.path.relpath(reported, self._tree.folder)
            self._paths[reported] = path if path in self._tree.known_paths else self._source_of(path)
        return self._paths[reported]

    def _source_of(self, built: str) -> str:
        def shared(path: str) -> int:
            ends = [PurePosixPath(one).with_suffix("").parts[::-1] for one in (path, built)]
            return len(list(takewhile(bool, map(eq, *ends))))

        best = max(sorted(filter(TEST_FILE.fullmatch, self._tree.known_paths)), key=shared, default=built)
        return best if shared(best) else built

    def module(self, path: str) -> Module | None:
        key = path, self._tree.read(path)
        if key not in self._modules:
            self._modules[key] = parse(*key)
        return self._modules[key]

    def tests(self, path: str) -> list[Unit]:
        module = self.module(path)
        return [unit for unit in module.units if unit.kind == "test"] if module else []

    def unit(self, path: str, reported: Sequence[str], line: int | None, earlier: int) -> Unit | None:
        """`earlier` tests of the file had the same titles. The line is wrong if the code was transformed."""
        module = self.module(path)
        found = titles.candidates(module, reported) if module else []
        if len(found) > 1 and (there := [unit for unit in found if line in unit.lines]):
            return there[0]
        best = [unit for unit in found if titles.spelled_out(unit) == titles.spelled_out(found[0])]
        return best[earlier % len(best)] if best else None
