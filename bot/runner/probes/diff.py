"""A change as its reviewer reads it: each function, class or test by itself."""

import difflib
from collections import defaultdict
from collections.abc import Iterator, Mapping

from bot.rules.probes.outline import MAX_DIFF_CHARACTERS, SymbolDiff
from bot.runner.change.files import Change
from bot.runner.change.source import Source
from bot.runner.syntax import MAX_PARSED_BYTES
from bot.runner.syntax.module import Module

WHOLE_FILE = "(whole file)"
TOP_LEVEL = "(top level)"
_CONTEXT_LINES = 12
_ASIDE_BYTES = 200_000
_ASIDE_CHARACTERS = 10_000


def symbol_diffs(change: Change, source: Source) -> list[SymbolDiff] | None:
    """None if they are past the limit."""
    paths = dict.fromkeys([*change.changed("source"), *change.changed("test", "data"), *change.settings])
    origins = {new: old for old, new in change.moves.items() if new in paths}
    change.load([*paths, *origins.values()])
    found, room = [], MAX_DIFF_CHARACTERS
    for path in (path for path in paths if path not in origins.values()):
        old_path = origins.get(path, path)
        before, after = change.read("base", old_path) or b"", change.read("head", path) or b""
        if b"\0" in before or b"\0" in after:
            diffs = {WHOLE_FILE: "@@ a binary file differs @@"}
        elif max(len(before), len(after)) > MAX_PARSED_BYTES:
            return None
        else:
            modules = change.module("base", old_path), change.module("head", path)
            diffs = dict(_by_symbol(*modules, source.renames)) if _are_parsed(*modules) else {}
            diffs = diffs or {WHOLE_FILE: _unified(_lines(before), _lines(after)) or "@@ no line differs @@"}
        moved = f"@@ moved from {old_path} @@\n" * (old_path != path)
        found += [SymbolDiff(path=path, symbol=name, diff=moved + diff) for name, diff in diffs.items()]
        room -= sum(len(path) + len(name) + len(moved + diff) for name, diff in diffs.items())
        if room < 0:
            return None
    for part in _asides(change, [path for path in change.changed("docs", "tooling") if path not in paths]):
        room -= len(part.path) + len(part.symbol) + len(part.diff)
        if room < 0:
            break
        found.append(part)
    return found


def _asides(change: Change, paths: list[str]) -> Iterator[SymbolDiff]:
    """A criterion may ask for docs or tooling. A lock file must not make the change too large to review."""
    for path in paths:
        before, after = change.read("base", path) or b"", change.read("head", path) or b""
        is_readable = max(len(before), len(after)) <= _ASIDE_BYTES and b"\0" not in before + after
        diff = _unified(_lines(before), _lines(after)) if is_readable else ""
        is_shown = 0 < len(diff) <= _ASIDE_CHARACTERS
        yield SymbolDiff(path=path, symbol=WHOLE_FILE, diff=diff if is_shown else "@@ differs, not shown @@")


def _are_parsed(*modules: Module | None) -> bool:
    return not any(module.faults for module in modules if module)


def _by_symbol(
    old: Module | None, new: Module | None, renames: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    before, after = _symbols(old, renames), _symbols(new, {})
    for name in dict.fromkeys([*after, *before]):
        if diff := _unified(before[name], after[name]):
            yield name, diff


def _symbols(module: Module | None, renames: Mapping[str, str]) -> dict[str, list[str]]:
    """Every line that is not blank belongs to one symbol, so that no edit can hide between them."""
    owners: dict[int, str] = {}
    # A group comes before its members, which then take their own lines from it.
    for unit in module.units if module else ():
        if unit.kind in ("function", "test", "hook", "group") and unit.name:
            owners |= dict.fromkeys(unit.lines, ".".join(renames.get(name, name) for name in unit.names))
    symbols = defaultdict(list)
    for number, line in enumerate(module.lines if module else (), 1):
        if line.strip():
            symbols[owners.get(number, TOP_LEVEL)].append(line)
    return symbols


def _lines(content: bytes) -> list[str]:
    return content.decode(errors="replace").splitlines()


def _unified(before: list[str], after: list[str]) -> str:
    lines = list(difflib.unified_diff(before, after, n=_CONTEXT_LINES, lineterm=""))[2:]
    # The numbers would count a symbol's lines, and not the file's.
    return "\n".join("@@" if line.startswith("@@") else line for line in lines)
