"""What a reviewer may want to know of the changed source, though it proves nothing."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from bot.rules.evidence import Complexity, Duplicate, Remarks, Subject
from bot.runner.change.atoms import bound_names
from bot.runner.change.files import Change, subject_of
from bot.runner.change.source import Edit, Source
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import line_of

HIGH_COMPLEXITY = 10
DUPLICATE_TOKENS = 50
MAX_NAMES = 200
_BRANCHING = re.compile(r"\b(if|elif|for|while|case|catch|except|finally|and|or|match)\b|&&|\|\||\?|=>")


def remark(change: Change, source: Source) -> Remarks:
    pairing = source.pairing
    renamed = [new for new, old in pairing.old_of.items() if new.name != old.name]
    return Remarks(
        added=_titles([*pairing.added, *renamed]),
        changed=_titles([edit.new for edit in source.edits if edit.old]),
        removed=_titles([*pairing.removed, *(pairing.old_of[new] for new in renamed)]),
        unused=tuple(_unused(change, source)),
        duplicates=tuple(_duplicates(change, source.edits)),
        complexities=tuple(found for edit in source.edits if (found := _complexity(edit))),
    )


def _titles(units: list[Unit]) -> tuple[str, ...]:
    return tuple(unit.title for unit in units if unit.name and unit.kind != "import")[:MAX_NAMES]


def _unused(change: Change, source: Source) -> Iterator[Subject]:
    """A method, or anything decorated, may be called by a framework that never names it."""
    plain = [
        unit
        for unit in source.pairing.added[:MAX_NAMES]
        if unit.kind == "function" and len(unit.names) == 1 and unit.lines[0] == unit.line
    ]
    alone = [unit for unit in plain if len(re.findall(rf"\b{re.escape(unit.name)}\b", unit.module.text)) == 1]
    paths = change.mentioning("head", [unit.name for unit in alone])
    change.load(paths)
    for unit in (
        unit for unit in alone if unit.name not in ("main", "init") and not unit.name.startswith("__")
    ):
        others = (change.read("head", path) or b"" for path in paths if path != unit.module.path)
        if not any(unit.name.encode() in text for text in others):
            yield subject_of(unit)


def _windows(unit: Unit) -> Iterator[tuple[tuple[str, ...], int]]:
    local = bound_names(unit)
    tokens = [token for token in unit.tokens if token.kind not in ("open", "close")]
    texts = ["_" if token.text in local else token.text for token in tokens]
    for start in range(len(texts) - DUPLICATE_TOKENS + 1):
        yield tuple(texts[start : start + DUPLICATE_TOKENS]), start


def _duplicates(change: Change, edits: list[Edit]) -> Iterator[Duplicate]:
    """A copy shares a line with its original, so a search for the lines finds the files worth reading."""
    fresh: dict[tuple[str, ...], tuple[Edit, int]] = {}
    for edit in (edit for edit in edits if edit.fresh):
        known = {window for window, _ in _windows(edit.old)} if edit.old else set()
        fresh |= {window: (edit, start) for window, start in _windows(edit.new) if window not in known}
    long = {edit for edit, _ in fresh.values()}
    lines = {line.strip() for edit in long for line in edit.new.text.splitlines() if len(line.strip()) > 16}
    paths = {*change.mentioning("head", sorted(lines)[:MAX_NAMES]), *(edit.new.module.path for edit in long)}
    modules = (
        change.module("head", path) for path in sorted(paths)[:20] if change.roles.of(path) == "source"
    )
    told: set[Unit] = set()
    for other in (unit for module in modules if module for unit in module.units if unit.kind == "function"):
        for window, _ in _windows(other) if any(line in other.text for line in lines) else ():
            if window not in fresh:
                continue
            edit, start = fresh[window]
            if edit.new is not other and told.isdisjoint((edit.new, other)):
                told.add(edit.new)
                first = [token for token in edit.new.tokens if token.kind not in ("open", "close")][start]
                yield Duplicate(where=subject_of(edit.new, line_of(first.node)), original=subject_of(other))


def _complexity(edit: Edit) -> Complexity | None:
    if edit.new.kind != "function" or len(_BRANCHING.findall(edit.new.text)) < HIGH_COMPLEXITY - 1:
        return None
    before, after = (_measure(unit) if unit else 0 for unit in (edit.old, edit.new))
    return (
        Complexity(where=subject_of(edit.new), before=before, after=after)
        if before < after >= HIGH_COMPLEXITY
        else None
    )


def _measure(unit: Unit) -> int:
    import lizard  # slow to import, and seldom needed

    analysis = lizard.analyze_file.analyze_source_code(PurePosixPath(unit.module.path).name, unit.text + "\n")
    return max((function.cyclomatic_complexity for function in analysis.function_list), default=0)
