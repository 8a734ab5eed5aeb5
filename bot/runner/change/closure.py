"""The helpers, fixtures and tables that a test relies on."""

from collections import defaultdict
from functools import cached_property
from pathlib import PurePosixPath

from bot.runner.adapters.base import Test
from bot.runner.change.files import Change
from bot.runner.change.support import stem
from bot.runner.host import Side
from bot.runner.syntax import language_of
from bot.runner.syntax.module import Module, Unit


class TestCode:
    """The tests' code on one side."""

    def __init__(self, change: Change, side: Side, defined_in: dict[Test, str]) -> None:
        self._change, self._side, self._defined_in = change, side, defined_in
        self._visible: dict[str, list[Module]] = {}
        self._closures: dict[Test, list[Unit]] = {}

    def unit(self, test: Test) -> Unit | None:
        modules = (
            self._change.module(self._side, path) for path in (self._defined_in.get(test, ""), test.file)
        )
        found = (module.language.find_test(module, test.names) for module in modules if module and test.names)
        return next(filter(None, found), None)

    def closure(self, test: Test) -> list[Unit]:
        """The test's own unit comes first. Empty if its code cannot be found."""
        if test not in self._closures:
            unit = self.unit(test)
            self._closures[test] = self._close(unit, test) if unit else []
        return self._closures[test]

    def _close(self, unit: Unit, test: Test) -> list[Unit]:
        modules = self._visible_from(test.file)
        scopes = {scope[:depth] for scope in (unit.scope, test.names[:-1]) for depth in range(len(scope) + 1)}
        in_source = self._change.roles.of(test.file) != "test"
        usable = [u for module in modules for u in module.units if u.ambient and u.scope in scopes]
        found = dict.fromkeys([unit, *(u for u in usable if u.inline_test or not in_source)])
        pending = list(found)
        while pending:
            user = pending.pop()
            named = [u for module in modules for word in user.words for u in module.by_word.get(word, ())]
            if user.module.language.shares_folder:
                named = [u for u in named if u.kind != "import" or u.module is user.module]
            if user.kind == "group" and user.names not in scopes:
                named += [u for u in user.module.units if u.names[:-1] == user.names and u.kind != "test"]
            for used in named:
                in_scope = used.names[:-1] in scopes or used.names[:-1] in (user.names, user.scope)
                if (
                    used not in found
                    and in_scope
                    and (used.inline_test or not in_source)
                    and used.kind != "test"
                ):
                    found[used] = None
                    pending.append(used)
        return list(found)

    def _visible_from(self, path: str) -> list[Module]:
        if path not in self._visible:
            paths = [path, *(other for other in self._shared if _shares_with(other, path))]
            for known in paths:
                module = self._change.module(self._side, known)
                words = module.imported_words if module else ()
                imported = (other for word in words for other in self._by_stem.get(word, ()))
                paths += [other for other in dict.fromkeys(imported) if other not in paths]
            modules = (self._change.module(self._side, known) for known in dict.fromkeys(paths))
            self._visible[path] = [module for module in modules if module]
        return self._visible[path]

    @cached_property
    def _paths(self) -> list[str]:
        return [
            p for p in self._change.files[self._side] if language_of(p) and self._change.roles.of(p) == "test"
        ]

    @cached_property
    def _shared(self) -> list[str]:
        return [path for path in self._paths if is_shared(path)]

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._paths:
            paths[stem(path)].append(path)
        return paths


def is_shared(path: str) -> bool:
    language = language_of(path)
    return language is not None and (language.shares_folder or language.is_shared_setup(path))


def _shares_with(shared: str, path: str) -> bool:
    language, folder = language_of(shared), PurePosixPath(shared).parent
    if language and language.is_shared_setup(shared):
        return folder in PurePosixPath(path).parents
    return folder == PurePosixPath(path).parent
