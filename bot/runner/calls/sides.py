"""The two versions of the source, with probes in them, on which scripts are recorded and played."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from typing import Any, NamedTuple

from bot.runner.adapters.base import Adapter, Request, Test
from bot.runner.calls.signature import label_of
from bot.runner.calls.values import Node, key, parse, relabelled, script
from bot.runner.calls.witness import Answer
from bot.runner.change.source import Edit, Source
from bot.runner.git import Overlay
from bot.runner.host import Side
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import Splice, spliced

CALL_SECONDS = 0.15
MAX_LOST = 3
"""After so many scripts have run out of time or memory, the rest of their batch is left out."""


class Play(NamedTuple):
    script: Node
    seed: int = 0
    """For the source's random numbers."""
    nudge: int | None = None
    """The probe that is to hand on another value."""


class Recording(NamedTuple):
    label: str
    script: Node
    is_exact: bool


class Sides:
    def __init__(
        self,
        adapter: Adapter,
        overlays: Mapping[Side, Overlay],
        old_labels: Mapping[str, str],
        deadline: float,
    ) -> None:
        self._adapter, self._overlays, self._old_labels = adapter, overlays, old_labels
        self._deadline = deadline
        self._setting: object = {}
        self.is_cut_short = False

    def against(self, base: Overlay, old_labels: Mapping[str, str]) -> "Sides":
        """The same head, with another version as the base."""
        other = copy(self)
        other._overlays, other._old_labels = {**self._overlays, "base": base}, old_labels
        return other

    def record(self, units: Collection[Unit], tests: Collection[Test]) -> list[Recording]:
        wanted = [
            {"label": label_of(u), "path": u.module.path, "name": u.name, "lines": [u.lines[0], u.lines[-1]]}
            for u in units
        ]
        found = {}
        for index, row in enumerate(self._ask({}, {"record": wanted}, tests) if tests and units else ()):
            self._setting = row.get("setting", self._setting)
            with suppress(KeyError, TypeError, ValueError):
                # A later row about the same life of an object continues an earlier one.
                steps, life = script(*map(parse, row["steps"])), row.get("life", index)
                found[row["target"], life] = Recording(row["target"], steps, bool(row["exact"]))
        return sorted(set(found.values()), key=lambda one: (one.label, key(one.script), one.is_exact))

    def play(
        self, side: Side, batches: Sequence[Sequence[Play]], hash_seed: int = 0
    ) -> list[list[Answer | None]]:
        """The scripts of one batch share a process, and so whatever the source keeps between calls."""
        labels = self._old_labels if side == "base" else {}
        written = [
            [
                {
                    "id": f"{group}.{index}",
                    "steps": [relabelled(step, labels) for step in play.script.items],
                    "seed": play.seed,
                    "nudge": play.nudge,
                }
                for index, play in enumerate(batch)
            ]
            for group, batch in enumerate(batches)
        ]
        order = {"batches": list(filter(None, written)), "setting": self._setting, "hash_seed": hash_seed}
        limits = {"seconds": CALL_SECONDS, "max_lost": MAX_LOST}
        rows = self._ask(self._overlays[side], order | limits, []) if any(written) else []
        answers = {row.get("id"): row for row in rows}
        return [[answers.get(one["id"]) for one in batch] for batch in written]

    def _ask(self, overlay: Overlay, order: Mapping[str, Any], tests: Collection[Test]) -> list[Answer]:
        rows = []
        if (seconds := self._deadline - time.monotonic()) > 0:
            self._adapter.tree.switch(overlay)
            rows = self._adapter.calls(order, Request(seconds, tests))
        self.is_cut_short |= time.monotonic() > self._deadline
        return rows


def probed(splices: Mapping[Unit, list[Splice]], units: Iterable[Unit]) -> dict[str, bytes]:
    by_module: dict[Module, list[Splice]] = defaultdict(list)
    for unit in units:
        by_module[unit.module] += splices.get(unit, ())
    return {module.path: module.edited(found) for module, found in by_module.items()}


def taken_back(
    source: Source, edits: Collection[Edit], splices: Mapping[Unit, list[Splice]]
) -> dict[str, bytes]:
    """The head without just these edits. On the base, what red tests have proven would show as theirs."""
    by_module: dict[Module, list[Splice]] = defaultdict(list)
    for edit in edits:
        if edit.old:
            start, end = edit.old.span
            moved = (Splice(a - start, b - start, text) for a, b, text in splices.get(edit.old, ()))
            by_module[edit.new.module].append(
                Splice(*edit.new.span, spliced(edit.old.module.text[start:end], moved))
            )
    for module, found in by_module.items():
        gone = [u for u in source.pairing.removed if u.module.path == module.path and len(u.names) == 1]
        restored = (
            unit.module.language.code(unit) for unit in gone if unit.kind in ("function", "value", "import")
        )
        found.append(Splice(len(module.text), len(module.text), "".join(f"\n{code}\n" for code in restored)))
    return {module.path: module.edited(found) for module, found in by_module.items()}
