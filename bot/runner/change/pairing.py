"""Which unit on the head is which on the base, through moves, renames and edits."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from difflib import SequenceMatcher

from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import field_text, span

MIN_SIMILARITY = 0.7
SHORT_TOKENS = 16
MAX_COMPARED = 2500


class Pairing:
    def __init__(
        self, old: list[Unit], new: list[Unit], moves: Mapping[str, str], renames: Mapping[str, str]
    ) -> None:
        self._renames = renames
        self.old_of: dict[Unit, Unit] = {}
        self.removed, self.added = old, new
        self._match(
            lambda u: (moves.get(u.module.path, u.module.path), u.names, u.text),
            lambda u: (u.module.path, u.names, u.text),
        )
        self._match(
            lambda u: (moves.get(u.module.path, u.module.path), u.names, u.fingerprint(renames)),
            lambda u: (u.module.path, u.names, u.fingerprint()),
        )
        self._match(
            lambda u: (u.kind, u.name, u.fingerprint(renames)), lambda u: (u.kind, u.name, u.fingerprint())
        )
        self._match(
            lambda u: u.kind == "test" and u.fingerprint(renames),
            lambda u: u.kind == "test" and u.fingerprint(),
        )
        self._match(
            lambda u: (moves.get(u.module.path, u.module.path), u.names), lambda u: (u.module.path, u.names)
        )
        self._match(
            lambda u: _is_code(u) and u.fingerprint(renames), lambda u: _is_code(u) and u.fingerprint()
        )
        self._match(lambda u: _is_code(u) and (u.kind, u.name), lambda u: _is_code(u) and (u.kind, u.name))
        self._match_similar()
        self.new_of = {old: new for new, old in self.old_of.items()}
        self.edited = {new for new, old in self.old_of.items() if not self._is_same(old, new)}

    def may_succeed(self, old: Unit, new: Unit) -> bool:
        """Short tests all look alike, so one that calls nothing that the old one did is another test."""
        before, after = {self._renames.get(name, name) for name in _called(old)}, _called(new)
        return old.kind == new.kind and (old.kind != "test" or not before or not before.isdisjoint(after))

    def _is_same(self, old: Unit, new: Unit) -> bool:
        return old.text == new.text or new.fingerprint() in (
            old.fingerprint(),
            old.fingerprint(self._renames),
        )

    def _match(self, old_key: Callable[[Unit], Hashable], new_key: Callable[[Unit], Hashable]) -> None:
        if not (self.removed and self.added):
            return
        waiting = defaultdict(list)
        for unit in self.removed:
            waiting[old_key(unit)].append(unit)
        for unit in self.added:
            if (key := new_key(unit)) and waiting[key]:
                self.old_of[unit] = waiting[key].pop(0)
        self._drop_paired()

    def _match_similar(self) -> None:
        old, new = (
            [unit for unit in units if unit.kind in ("function", "test")]
            for units in (self.removed, self.added)
        )
        if len(old) * len(new) > MAX_COMPARED:
            return
        scored = [(_similarity(a, b), a, b) for a in old for b in new if self.may_succeed(a, b)]
        taken: set[Unit] = set()
        for score, earlier, later in sorted(scored, key=lambda row: -row[0]):
            if score >= MIN_SIMILARITY and taken.isdisjoint((earlier, later)):
                self.old_of[later] = earlier
                taken |= {earlier, later}
        self._drop_paired()

    def _drop_paired(self) -> None:
        paired = set(self.old_of.values())
        self.removed = [unit for unit in self.removed if unit not in paired]
        self.added = [unit for unit in self.added if unit not in self.old_of]


def _is_code(unit: Unit) -> bool:
    return unit.kind in ("function", "test", "value", "group") and not unit.inline_test


def _called(unit: Unit) -> set[str]:
    """Leaving out the calls that only declare a test or make a check."""
    kinds = unit.module.language.calls
    starts = {unit.span[0], *(span(check.node)[0] for check in unit.checks if check.node.kind() in kinds)}
    body = span(unit.body)[0] if unit.body else 0
    calls = (call for call in unit.find(kinds) if span(call)[0] not in starts and span(call)[0] >= body)
    return {field_text(call, "function").rpartition(".")[2] for call in calls}


def _name_parts(unit: Unit) -> set[str]:
    return {part.lower() for part in re.findall(r"[A-Z]?[a-z]+", unit.name)}


def _similarity(old: Unit, new: Unit) -> float:
    before, after = (
        [token.text for token in unit.tokens if token.kind not in ("open", "close")] for unit in (old, new)
    )
    if (
        old.kind == "function"
        and len(before) < SHORT_TOKENS
        and _name_parts(old).isdisjoint(_name_parts(new))
    ):
        return 0  # short functions all look alike
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= MIN_SIMILARITY else 0
