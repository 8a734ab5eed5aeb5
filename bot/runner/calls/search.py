"""The search for a script on which one function's two versions differ, round by round."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from bot.runner.calls.claims import Target
from bot.runner.calls.goals import Goals
from bot.runner.calls.nearby import in_turns
from bot.runner.calls.scripts import Scripts
from bot.runner.calls.signature import label_of
from bot.runner.calls.values import Node, key, walk
from bot.runner.calls.witness import Answer, Contrast, contrast

MAX_LEADS = 8
USUAL_CHARACTERS = 350
"""Larger scripts cost more, so fewer of them are tried."""


@dataclass(eq=False)
class Attempt:
    script: Node
    old: Answer | None
    new: Answer | None
    found: Contrast
    is_near: bool
    """It is recorded, or one change away from that."""

    @cached_property
    def marks(self) -> set[tuple[int, bool]]:
        return {(probe, way) for side in (self.old, self.new) if side for probe, way in side.get("marks", ())}

    @cached_property
    def gaps(self) -> list[tuple[int, float]]:
        reports = (side.get("gaps", {}).items() for side in (self.old, self.new) if side)
        return [(int(probe), gap) for report in reports for probe, gaps in report for gap in gaps]

    @cached_property
    def edges(self) -> set[tuple[int, int]]:
        return {(probe, (gap > 0) - (gap < 0)) for probe, gap in self.gaps if abs(gap) <= 1}

    @property
    def agrees(self) -> bool:
        return self.found.is_compared and not self.found.differences

    @property
    def casts_doubt(self) -> bool:
        found = self.found
        return bool(found.differences) or found.is_in_doubt or (found.is_lenient and self.is_near)


class Search:
    def __init__(self, target: Target, scripts: Scripts, exact: Iterable[Node], budget: int) -> None:
        self.target, self._scripts, self._budget = target, scripts, budget
        self._exact = set(map(key, exact))
        self._tried: set[str] = set()
        self._near: set[str] = set()
        self._followed = set(map(key, scripts.seeds))
        self.attempts: list[Attempt] = []

    def first_round(self) -> list[Node]:
        scripts = self._scripts
        recorded = [one for one in scripts.recorded if self.target.is_public or key(one) in self._exact]
        near = self._untried(chain(recorded, scripts.near()), self._budget * 3 // 4)
        self._near = set(self._tried)
        return self._ordered(near + self._untried(scripts.farther(scripts.seeds), self._budget // 4))

    def next_round(self, goals: Sequence[Goals]) -> list[Node]:
        """Around the scripts that got somewhere new, and aimed at the boundaries that none has met."""
        if not self.target.is_public:
            return []
        agreeing = sorted((one for one in self.attempts if one.agrees), key=lambda one: len(key(one.script)))
        missing = {probe for goal in goals for probe, _ in goal.gaps - edges_of(agreeing)}
        aimed = [
            self._scripts.aimed(*nearest)
            for probe in sorted(missing)
            for nearest in _nearest(agreeing, probe)
        ]
        varied = [one for one in agreeing if self._spelling(one.script) in self._followed]
        leads = [one for one in _firsts([*varied, *agreeing]) if one not in varied][-MAX_LEADS:]
        self._followed.update(self._spelling(lead.script) for lead in leads)
        seeds = [lead.script for lead in leads]
        ways = [in_turns(aimed), in_turns(map(self._scripts.around, seeds)), self._scripts.farther(seeds)]
        return self._ordered(self._untried(in_turns(ways), self._budget * 2 // 3))

    def learn(self, scripts: list[Node], old: list[Answer | None], new: list[Answer | None]) -> None:
        for script, before, after in zip(scripts, old, new, strict=True):
            self.attempts.append(
                Attempt(script, before, after, self.judge(script, before, after), self._is_near(script))
            )

    def judge(self, script: Node, old: Answer | None, new: Answer | None) -> Contrast:
        try:
            return contrast(old, new, self._spelling(script) in self._exact, self.target.hints.has_no_order)
        except (KeyError, TypeError, ValueError, IndexError, OverflowError):
            return Contrast(is_compared=False, is_in_doubt=True)  # the source can write to the report

    def _is_near(self, script: Node) -> bool:
        return self._spelling(script) in self._near

    def _spelling(self, script: Node) -> str:
        return key(script.holding(*(step for step in script.items if step not in self._readings)))

    @cached_property
    def _readings(self) -> list[Node]:
        """Steps that look at the public containers of the module which the code may have written to."""
        hints, edited = self.target.hints, {edit.new for edit in self.target.edits}
        before = {label_of(unit): unit.fingerprint() for unit in hints.old}
        shared = [u for u in hints.new if u.kind == "value" and len(u.names) == 1 and u not in edited]
        hollow = [u for u in shared if u.body and u.body.text() in ("[]", "{}", "0") and u.name[0] != "_"]
        is_python = not hints.has_one_number_type
        return [
            Node("read", label_of(u))
            for u in hollow
            if is_python and before.get(label_of(u)) == u.fingerprint()
        ]

    def _untried(self, scripts: Iterable[Node], count: int) -> list[Node]:
        found: list[Node] = []
        room = count * USUAL_CHARACTERS
        for script in islice(scripts, 2 * count):
            if len(found) >= count or room < 0:
                break
            if (spelling := key(script)) not in self._tried:
                self._tried.add(spelling)
                found.append(script)
                room -= len(spelling)
        return found

    def _ordered(self, scripts: list[Node]) -> list[Node]:
        """Large numbers last, since they may use up a batch's patience."""

        def magnitude(script: Node) -> int:
            numbers = (abs(part) for part in walk(script) if isinstance(part, int | float))
            return 0 if key(script) in self._exact else int(max(numbers, default=0)).bit_length() // 5

        return [one.holding(*one.items, *self._readings) for one in sorted(scripts, key=magnitude)]


def edges_of(attempts: Iterable[Attempt]) -> set[tuple[int, int]]:
    return {edge for attempt in attempts for edge in attempt.edges}


def _firsts(attempts: list[Attempt]) -> Iterator[Attempt]:
    marks: set[tuple[int, bool]] = set()
    edges: set[tuple[int, int]] = set()
    for attempt in attempts:
        if not (attempt.marks <= marks and attempt.edges <= edges):
            marks, edges = marks | attempt.marks, edges | attempt.edges
            yield attempt


def _nearest(attempts: list[Attempt], probe: int) -> list[tuple[Node, float]]:
    """The smallest scripts that come to a comparison, and those that come closest to its boundary."""
    reaching = [(one.script, gap) for one in attempts for number, gap in one.gaps if number == probe]
    return [*sorted(reaching, key=lambda found: abs(found[1]))[:3], *reaching[:2]]
