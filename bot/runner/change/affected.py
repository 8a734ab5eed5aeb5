"""The files of tests that a change can be seen to affect, for a verdict that cannot be a pass anyway."""

from collections.abc import Collection, Iterable

from bot.runner.change.files import Change
from bot.runner.change.source import Source
from bot.runner.change.support import stem
from bot.runner.syntax import language_of
from bot.runner.syntax.module import Unit

MAX_FILES_READ = 200


def changed_test_files(change: Change) -> set[str]:
    paths = (path for path in change.changed("test", "source") if path in change.files["head"])
    return {path for path in paths if _holds_tests(change, path)}


def affected_test_files(change: Change, source: Source, named: Collection[str]) -> set[str] | None:
    """Those that lead, from name to name, to what changed or to a test that is `named`. None is all."""
    tests = change.changed("test")
    is_traceable = all(map(change.roles.holds_tests, tests)) and all(
        map(change.is_run, change.changed("source"))
    )
    if not is_traceable or change.changed("data", "tooling") or change.settings:
        return None
    reached = {*source.pairing.added, *source.pairing.edited, *source.pairing.removed}
    # Tests may import one another.
    words = {stem(path) for path in tests}
    while not any(unit.kind in ("statement", "hook") for unit in reached):
        fresh = _names(reached) - words
        words |= fresh
        others = [path for path in change.mentioning("head", fresh) if not change.roles.holds_tests(path)]
        if len(code := [path for path in others if language_of(path)]) > MAX_FILES_READ:
            return None
        change.load(code)
        modules = filter(None, (change.module("head", path) for path in code))
        users = {unit for module in modules for unit in module.units if unit.words & fresh} - reached
        if any(unit.ambient and change.roles.of(unit.module.path) == "test" for unit in users):
            return None
        if not users:
            files = {stem(unit.module.path) for unit in reached if unit.kind != "import"}
            mentioning = change.mentioning("head", {*words, *files, *named})
            return changed_test_files(change) | {path for path in mentioning if _holds_tests(change, path)}
        reached |= {unit for unit in users if change.roles.of(unit.module.path) in ("source", "test")}
    return None


def _names(units: Iterable[Unit]) -> set[str]:
    """A special method is called by its class's name."""
    names = (name for unit in units for name in (*unit.names, *unit.defines))
    return {name for name in names if name and not name.startswith("__")}


def _holds_tests(change: Change, path: str) -> bool:
    if change.roles.holds_tests(path):
        return True
    module = change.module("head", path) if change.roles.of(path) == "source" else None
    # A project can tell its runner to find tests under any name.
    return module is not None and any(unit.inline_test or unit.kind == "test" for unit in module.units)
