"""A workspace's crates, and the file that each of their tests is in."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.rust import doctests
from bot.runner.syntax.rust.units import attributes

MAX_DEPTH = 20

Names = tuple[str, ...]
Reader = Callable[[str], Module | None]


@dataclass(eq=False)
class Target:
    name: str
    kind: str
    """As cargo's option for choosing it is spelled: lib, bin, test, example or bench."""
    root: str
    has_tests: bool
    has_doctests: bool
    read: Reader

    @property
    def options(self) -> Names:
        return ("--lib",) if self.kind == "lib" else (f"--{self.kind}={self.name}",)

    @cached_property
    def files(self) -> dict[Names, str]:
        """By the path of the module that each one is."""
        return dict(self._walk((), self.root, posixpath.dirname(self.root)))

    def filters(self, file: str, names: Names) -> list[str]:
        """What libtest calls a test or a file's tests, but for the name of any case that a macro adds."""
        return ["::".join((*path, *names)) for path, known in self.files.items() if known == file]

    def locate(self, native: str) -> tuple[str, Names, str]:
        """A test's file, its names there, and its variant."""
        parts = tuple(native.split("::"))
        path = max((path for path in self.files if parts[:-1][: len(path)] == path), key=len, default=())
        file, names = self.files.get(path, self.root), parts[len(path) :]
        module = self.read(file)
        tests = {unit.names for unit in module.units if unit.kind == "test"} if module else set()
        length = next((n for n in range(len(names), 0, -1) if names[:n] in tests), len(names))
        return file, names[:length], "::".join(names[length:])

    def _walk(self, path: Names, file: str, folder: str) -> Iterator[tuple[Names, str]]:
        """`folder` holds the files of the modules that this one declares."""
        if len(path) > MAX_DEPTH or (module := self.read(file)) is None:
            return
        yield path, file
        for unit in module.units:
            for name in _declared(unit):
                scope = unit.names[:-1]
                inner = posixpath.join(folder, *scope, name)
                candidates = {f"{inner}.rs": inner, f"{inner}/mod.rs": inner}
                if given := re.search(r'path\s*=\s*"([^"]+)"', " ".join(a.text() for a in attributes(unit))):
                    start = posixpath.join(folder, *scope) if scope else posixpath.dirname(file)
                    chosen = posixpath.normpath(posixpath.join(start, given[1]))
                    candidates = {chosen: posixpath.dirname(chosen)}
                for candidate, below in candidates.items():
                    yield from self._walk((*path, *scope, name), candidate, below)


def _declared(unit: Unit) -> list[str]:
    """The modules that it loads from other files. A macro such as cfg_if may hold several."""
    if unit.nodes[-1].kind() == "mod_item":
        return [] if unit.body else [unit.name]
    return re.findall(r"\bmod\s+(\w+)\s*;", unit.text) if unit.kind == "statement" else []


def doctest_names(module: Module | None, item: str, line: int) -> Names:
    """As the unit at that line has them, or else as rustdoc does."""
    units = (
        (unit for unit in module.units if doctests.is_doctest(unit) and line in unit.lines) if module else ()
    )
    return next((unit.names for unit in units), (*filter(None, item.split("::")), doctests.NAME))
