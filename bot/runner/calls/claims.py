"""The edits that claim to change nothing, and the functions through which each can be seen."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from bot.runner.calls.hints import Hints
from bot.runner.calls.signature import CONSTRUCTORS, label_of, parameters
from bot.runner.change.files import Change
from bot.runner.change.source import Edit, Source
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import span

MAX_ENTRIES = 5
MAX_USERS = 40
MAX_FILES = 20
MAX_RELATED = 12


@dataclass(eq=False)
class Target:
    """A function that both sides have."""

    new: Unit
    old: Unit
    edits: list[Edit] = field(default_factory=list)

    @property
    def label(self) -> str:
        return label_of(self.new)

    @cached_property
    def is_public(self) -> bool:
        return is_public(self.new)

    @cached_property
    def owner(self) -> Unit | None:
        return owner_of(self.new)

    @cached_property
    def siblings(self) -> list[Unit]:
        members = (unit for unit in self.new.module.units if self.owner and unit.scope == self.new.scope)
        return [unit for unit in members if unit.kind == "function" and is_public(unit)]

    @cached_property
    def hints(self) -> Hints:
        old = _related([*(edit.old for edit in self.edits if edit.old), self.old])
        new = _related([*(edit.new for edit in self.edits), self.new])
        return Hints(old, new, has_one_number_type=self.new.module.language.name != "python")


def owner_of(unit: Unit) -> Unit | None:
    """The class of whose objects it is a method."""
    head = unit.module.text[unit.span[0] : span(unit.label or unit.nodes[0])[0]]
    is_static = re.search(r"@(static|class)method|\bstatic\s", head)
    owner = unit.module.by_names.get(unit.scope) if unit.scope and not is_static else None
    return owner if owner and owner.kind == "group" and re.search(r"\bclass\b", owner.text) else None


def is_public(unit: Unit) -> bool:
    if unit.module.language.name != "python" and not _is_exported(unit):
        return False
    return not any(re.match(r"_(?!_\w+__$)|#", name) for name in unit.names)


def _is_exported(unit: Unit) -> bool:
    name = re.escape(unit.names[0])
    ways = (
        rf"\bexport\s+(default\s+)?((async|abstract|function\*?|class|const|let|var)\s+)*{name}\b",
        rf"(\bexport|\bexports\s*=)\s*\{{[^;]*?\b{name}\b",
        rf"\bexports(\.\w+)?\s*=\s*{name}\b|\bexports\.{name}\b|\bexport\s+default\s+\{{[^;]*?\b{name}\b",
    )
    is_hidden = re.match(r"(private|protected)\b", unit.text)
    is_inline = any(
        o.text().startswith(("export ", "module.exports"))
        for o in (unit.nodes[0], *unit.nodes[0].ancestors()[:-1])
    )
    return not is_hidden and (is_inline or any(re.search(way, unit.module.text) for way in ways))


def _related(units: list[Unit]) -> list[Unit]:
    """With the values and functions of their own files that they use."""
    found = dict.fromkeys(units)
    for _ in range(2):
        for unit in list(found):
            words = (token.text for token in unit.tokens if token.kind == "word")
            used = (other for word in words for other in unit.module.by_word.get(word, ()))
            found |= dict.fromkeys(other for other in used if other.kind in ("value", "function"))
    return list(found)[: len(units) + MAX_RELATED]


def _mentions(unit: Unit, names: Collection[str]) -> bool:
    """The text is asked first, since splitting a large file into words is slow."""
    return any(name in unit.text and name in unit.words for name in names)


class Claims:
    def __init__(self, change: Change, source: Source, edits: Collection[Edit]) -> None:
        self._change, self._source = change, source
        self._targets: dict[Unit, Target] = {}
        self.targets_of = {edit: [self._target(unit, edit) for unit in self._entries(edit)] for edit in edits}
        self.targets = list(self._targets.values())

    @cached_property
    def old_labels(self) -> dict[str, str]:
        """What the base calls the things that have been moved or renamed."""
        pairs = self._source.pairing.old_of.items()
        moved = {label_of(new): label_of(old) for new, old in pairs if new.kind != "import"}
        labels = moved | {new: old for old, new in self._source.renames.items()}
        return {new: old for new, old in labels.items() if new != old}

    def _target(self, unit: Unit, edit: Edit) -> Target:
        target = self._targets.setdefault(unit, Target(unit, self._old(unit) or unit))
        target.edits.append(edit)
        return target

    def _old(self, unit: Unit) -> Unit | None:
        is_changed = unit.module.path in self._change.paths
        return self._source.pairing.old_of.get(unit) if is_changed else unit

    def _can_call(self, unit: Unit) -> bool:
        """Calls that suit the head must mean the same on the base."""
        old = self._old(unit)
        if (
            old is None
            or unit.kind != "function"
            or old.kind != "function"
            or len(old.names) != len(unit.names)
        ):
            return False
        before, after = ([parameter.name for parameter in parameters(one)] for one in (old, unit))
        if is_public(unit):
            return is_public(old) and (
                old.name == unit.name or self._source.renames.get(old.name) == unit.name
            )
        return before == after

    def _entries(self, edit: Edit) -> list[Unit]:
        """The function itself if anyone may call it, or else the nearest public ones that use it."""
        own = [edit.new] if self._can_call(edit.new) else []
        if own and is_public(edit.new):
            return own
        found: list[Unit] = []
        waiting, met = [edit.new], {edit.new}
        while waiting and len(found) < MAX_ENTRIES and len(met) < MAX_USERS:
            for user in self._users(waiting.pop(0)):
                if user not in met:
                    met.add(user)
                    (found if is_public(user) and self._can_call(user) else waiting).append(user)
        edited = {other.new for other in self._source.edits}
        # A helper whose callers have changed with it may have been given another job.
        is_same_job = edited.isdisjoint(self._users(edit.new))
        return [
            *sorted(found, key=lambda unit: unit not in edited)[:MAX_ENTRIES],
            *(own if is_same_job else []),
        ]

    def _users(self, used: Unit) -> Iterator[Unit]:
        change, home = self._change, used.module
        names = {used.names[-2]} if used.name in CONSTRUCTORS else used.defines
        elsewhere = [path for path in change.mentioning("head", names) if path != home.path]
        paths = [path for path in elsewhere if change.roles.of(path) == "source" and change.is_run(path)]
        for module in (home, *(change.module("head", path) for path in paths[:MAX_FILES])):
            for unit in module.units if module else ():
                if unit.kind in ("function", "value") and not unit.inline_test and _mentions(unit, names):
                    yield unit
