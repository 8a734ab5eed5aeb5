"""Test files cut down to what the other side's source lets them load."""

import re

from bot.runner.change.files import Change
from bot.runner.change.support import stem
from bot.runner.change.tests import Tests
from bot.runner.git import Overlay
from bot.runner.host import Side
from bot.runner.syntax import parse
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import span, within


def tolerant(change: Change, tests: Tests, overlay: Overlay) -> dict[str, bytes]:
    """`overlay` puts either the base's source or the base's tests on the head."""
    has_base_source = overlay == change.base_source()
    side: Side = "head" if has_base_source else "base"
    other: Side = "base" if has_base_source else "head"
    missing = _only_on(change, side, other)
    pruned = {}
    for path in {unit.module.path for unit in tests.dirty} | set(change.changed("test")):
        grafted = overlay.get(path)
        module = parse(path, grafted) if isinstance(grafted, bytes) else change.module(side, path)
        if module is None or (path in overlay and overlay[path] is None):
            continue
        twin = change.module(other, path)
        loads = {unit.text for unit in twin.units} if twin else set()
        in_source = change.roles.of(path) != "test"
        candidates = [unit for unit in module.units if unit.inline_test or not in_source]
        if doomed := _doomed(module, candidates, loads, missing):
            pruned[path] = module.encoded(module.language.without(module, doomed))
    return pruned


def _only_on(change: Change, side: Side, other: Side) -> set[str]:
    names = {stem(path) for path in change.changed("source") if path not in change.files[other]}
    for unit in change.units(side, "source"):
        twin = change.module(other, unit.module.path)
        if not unit.inline_test and (twin is None or unit.names not in twin.by_names):
            names |= unit.defines
    return names


def _doomed(module: Module, candidates: list[Unit], loads: set[str], missing: set[str]) -> list[Unit]:
    """`loads` are the texts of the units that the other side has too, and so can load."""
    missing = set(missing)
    doomed: list[Unit] = []
    while True:
        gone = {word for unit in doomed for word in unit.defines}
        more = [
            unit
            for unit in candidates
            if unit not in doomed and _needs(unit, module) & (gone if unit.text in loads else gone | missing)
        ]
        if not more:
            return doomed
        doomed += more


def _needs(unit: Unit, module: Module) -> frozenset[str]:
    """The names that must exist for it to be loaded, rather than run."""
    if unit.kind == "import":
        return frozenset({*unit.words, *re.findall(r"[\w-]+", unit.origin)})
    is_deferred = unit.kind in ("function", "test") and not module.language.compiled
    body = span(unit.body) if unit.body and is_deferred else (0, 0)
    return frozenset(t.text for t in unit.tokens if t.kind == "word" and not within(span(t.node), body))
