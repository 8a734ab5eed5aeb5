"""Which tests are new, edited, or changed through their helpers and data."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import PurePosixPath

from bot.rules.evidence import State, Subject
from bot.rules.model import digest
from bot.runner.adapters.base import Run, Test
from bot.runner.change.closure import TestCode, is_shared
from bot.runner.change.files import Change
from bot.runner.change.pairing import Pairing
from bot.runner.change.source import Source
from bot.runner.change.support import stem
from bot.runner.host import Side
from bot.runner.syntax import language_of
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import field_text

_CHECKING = re.compile(
    rb"^(?!\s*(?:import|use|using|//|#|\*)[\s/]).*?"
    rb"(?:[aA]ssert|\b(?:expect|verify|should|must_|grep|diff|cmp)|^\s*(?:test|\[\[?) )",
    re.MULTILINE,
)
_PATCHING = re.compile(
    r"(?<![.\w])setattr\(|patch.*\.start\(\)|\bsys\.modules\[|defineProperty\(|\.prototype\."
)


class Tests:
    def __init__(self, change: Change, source: Source, base: Run, head: Run) -> None:
        self.change, self.base, self.head = change, base, head
        self.old, self.new = (
            TestCode(change, "base", base.defined_in),
            TestCode(change, "head", head.defined_in),
        )
        self.pairing = pairing = Pairing(
            self._units("base"), self._units("head"), change.moves, source.renames
        )
        self.dirty = {
            *pairing.added,
            *pairing.removed,
            *pairing.edited,
            *map(pairing.old_of.__getitem__, pairing.edited),
        }
        self._unread = [path for path in change.changed("test", "docs") if not self._is_readable(path)]
        self._by_unit: dict[Unit | None, list[Test]] = defaultdict(list)
        for test in head.results:
            if test.file in self._suspects:
                self._by_unit[self.new.unit(test)].append(test)
        self.successors = {test: self._successors(test) for test in base.results if test.names}
        self.predecessors = {new: old for old, found in self.successors.items() for new in found}
        states = ((test, self._state(test)) for test in head.results if test.names)
        self.changed: dict[Test, State] = {test: state for test, state in states if state}

    def subject(self, test: Test, side: Side = "head", line: int | None = None) -> Subject:
        units = (self.new if side == "head" else self.old).closure(test)
        content = (
            digest(*sorted(unit.fingerprint() for unit in units))
            if units
            else self.change.subject(test.file).content
        )
        path = units[0].module.path if units else test.file
        line = line if line and path == test.file else units[0].line if units else None
        return Subject(name=str(test), path=path, line=line, content=content)

    def _units(self, side: Side) -> list[Unit]:
        inline = [unit for unit in self.change.units(side, "source") if unit.inline_test]
        return [*self.change.units(side, "test"), *inline]

    def _is_readable(self, path: str) -> bool:
        return bool(self.change.module("head", path) or self.change.module("base", path))

    @cached_property
    def leaks(self) -> bool:
        """Changed test code alters imported code for good, so it may reach any test that runs after it."""
        for unit in (*self.pairing.added, *self.pairing.edited):
            imported = {
                name for other in unit.module.units if other.kind == "import" for name in other.defines
            }
            targets = (field_text(node, "left") for node in unit.find(unit.module.language.assignments))
            roots = {target.partition(".")[0] for target in targets if "." in target}
            if roots & imported or _PATCHING.search(unit.text):
                return True
        return False

    @cached_property
    def _suspects(self) -> set[str]:
        """The files whose tests can have changed. No other is parsed."""
        changed = {unit.module.path for unit in self.dirty} | set(self.change.changed("test"))
        files = {test.file for run in (self.base, self.head) for test in run.results}
        if any(
            path in self._data or not self.change.roles.holds_tests(path)
            for path in self.change.changed("test")
        ):
            return files | changed
        folders = {PurePosixPath(path).parent for path in changed if is_shared(path)}
        neighbours = {path for path in files if PurePosixPath(path).parent in folders}
        importers = self.change.mentioning("head", {stem(path) for path in self.change.changed("test")})
        return {*self.change.paths, *neighbours, *importers}

    @cached_property
    def _data(self) -> list[str]:
        return [
            path for path in self.change.changed("test") if path in self._unread and not language_of(path)
        ]

    def _successors(self, test: Test) -> list[Test]:
        same = test._replace(file=self.change.moves.get(test.file, test.file))
        if test.file not in self._suspects or (unit := self.old.unit(test)) is None:
            return [same] if same in self.head.results else []
        heirs = self._by_unit.get(self.pairing.new_of.get(unit, unit), [])
        if same in heirs:
            return [same]
        renamed = [heir for heir in heirs if heir not in self.base.results or heir.file != test.file]
        # Under its old name there may now be a test with another origin, such as an override.
        return renamed or ([same] if same in self.head.results else [])

    def _state(self, test: Test) -> State | None:
        earlier = self.predecessors.get(test)
        if (
            earlier
            and self.head.results[test].keys() - self.base.results[earlier].keys()
            and test.file in self._suspects
        ):
            return "edited"
        if test.file not in self._suspects:
            return None
        units = self.new.closure(test)
        if not units:
            is_in_changed_file = test.file not in self.change.known_paths or (
                test.file in self.change.paths and self.change.roles.of(test.file) != "source"
            )
            return (
                "new"
                if earlier is None and is_in_changed_file
                else "touched"
                if self._may_differ(test)
                else None
            )
        if units[0] in self.pairing.added:
            return "new"
        if units[0] in self.pairing.edited:
            return "edited"
        before = self.old.closure(earlier) if earlier else []
        has_moved = earlier is not None and earlier[:2] + earlier.names[:-1] != test[:2] + test.names[:-1]
        if has_moved or not self.dirty.isdisjoint((*units, *before)) or self._reads_changed_data(test, units):
            # A loop or a helper makes one test for each row of a table, and this one's row is new.
            return "edited" if earlier is None and test.file in self.change.paths else "touched"
        return None

    def _may_differ(self, test: Test) -> bool:
        """For a test whose code cannot be read."""
        return self._has_changed_helpers or (
            test.file in self.change.paths and self.change.roles.of(test.file) != "source"
        )

    @cached_property
    def _has_changed_helpers(self) -> bool:
        reported = {test.file for run in (self.base, self.head) for test in run.results}
        return not reported.issuperset(self.change.changed("test"))

    def lost_unread_checks(self, test: Test) -> bool:
        """For a test whose code cannot be read, only the words that look like checks can be counted."""
        return test.file in self.change.paths and self._unread_checks["head"] < self._unread_checks["base"]

    @cached_property
    def _unread_checks(self) -> dict[Side, int]:
        paths = self.change.changed("test")
        return {
            side: sum(len(_CHECKING.findall(self.change.read(side, path) or b"")) for path in paths)
            for side in self.change.commits
        }

    def _reads_changed_data(self, test: Test, units: list[Unit]) -> bool:
        if not self._data:
            return False
        text = " ".join(word for unit in units for word in unit.words)
        return any(
            self._is_unnamed(path) or stem(test.file) in path or self._is_named(path, text)
            for path in self._data
        )

    def data_read_by(self, units: list[Unit]) -> list[str]:
        """The changed data files that a test names."""
        text = " ".join(word for unit in units for word in unit.words)
        return [path for path in self._data if stem(path) in text]

    @staticmethod
    def _is_named(path: str, text: str) -> bool:
        return any(word and word in text for word in (stem(path), PurePosixPath(path).parent.name))

    def _is_unnamed(self, path: str) -> bool:
        """No test says that it reads this file, so any of them may."""
        return path in self._unnamed_data

    @cached_property
    def _unnamed_data(self) -> set[str]:
        files = {test.file for test in self.head.results}
        self.change.load(files)
        text = b" ".join(self.change.read("head", path) or b"" for path in files).decode(errors="replace")
        edited = (path for path in self._data if path in self.change.files["base"])
        return {
            p for p in edited if not self._is_named(p, text) and not any(stem(file) in p for file in files)
        }
