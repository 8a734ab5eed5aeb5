"""The set of probes as it stands: which count, which fail, and which are still to be written."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from bot.rules.model import digest
from bot.rules.probes.answers import Criterion, Role
from bot.rules.probes.events import MAINTAINER, Reason, Staffed
from bot.rules.probes.families import Implementer
from bot.rules.probes.fold import Held, Probing
from bot.rules.probes.jobs import ProbeRun
from bot.rules.probes.work import Task

_WORTH_REPLACING: tuple[Reason, ...] = ("over-specified", "shown")
_BOTCHED: tuple[Reason, ...] = ("does not load", "flaky")


def why_not_admitted(run: ProbeRun, is_of_a_claim: bool) -> Reason | None:
    """A claim is about what holds already, so its probe may pass on the base."""
    if "unloadable" in run.head:
        return "does not load"
    if len(run.base) < 2 or len(run.head) < 2 or len(set(run.base)) > 1 or len(set(run.head)) > 1:
        return "flaky"
    return "passes on the base" if run.base[0] == "passed" and not is_of_a_claim else None


@dataclass(frozen=True)
class ProbeSet:
    probing: Probing
    implementer: Implementer
    staff: Staffed
    only: tuple[Criterion, ...] = ()
    """In place of the frozen criteria."""

    @cached_property
    def criteria(self) -> dict[str, Criterion]:
        return {criterion.id: criterion for criterion in self.only or self.probing.criteria.current}

    @cached_property
    def live(self) -> list[Held]:
        """A family that is barred later takes its probes with it, but an author cannot so shed a failure."""
        return [
            held
            for held in self.probing.probes.values()
            if not held.retired
            and held.sealed.criterion in self.criteria
            and (held.upheld or held.family not in self.implementer.barred)
        ]

    @cached_property
    def unrun(self) -> list[Held]:
        return [held for held in self.live if held.sealed.id not in self.probing.now.results]

    @cached_property
    def failing(self) -> list[Held]:
        results = self.probing.now.results
        return [
            h for h in self.live if h.sealed.id in results and results[h.sealed.id].head[-1:] != ("passed",)
        ]

    @cached_property
    def counted(self) -> list[Held]:
        """The failures that every judge needed has upheld."""
        return [
            held
            for held in self.failing
            if held.upheld
            or held.family == MAINTAINER
            or self.rulings(held).count("demanded") >= self.implementer.seats
        ]

    @property
    def writers(self) -> set[str]:
        return {held.family for held in self.live} - self.implementer.barred

    @property
    def is_disjoint(self) -> bool:
        return MAINTAINER in self.writers or len(self.writers) >= self.implementer.seats

    @property
    def frozen_as(self) -> str:
        return digest(*(criterion.text for criterion in self.criteria.values()))[:7]

    def state_of(self, criterion: str) -> str:
        admitted = [held for held in self.live if held.sealed.criterion == criterion and held.admitted]
        if any(held in self.counted for held in admitted):
            return "fails"
        if not admitted:
            return "unprobed"
        if any(held in self.failing for held in admitted):
            return "undecided"
        return "not run" if any(held in self.unrun for held in admitted) else "passes"

    def rulings(self, held: Held) -> list[str]:
        return [each.ruling for family, each in held.rulings.items() if family not in self.implementer.barred]

    def free(self, role: Role, but: set[str]) -> tuple[str, ...]:
        return tuple(f for f in self.staff.families.get(role, ()) if f not in self.implementer.barred | but)

    def triage(self, held: Held) -> Task:
        """A family is the last to be asked about its own probe."""
        families = sorted(self.free("judge", set(held.rulings)), key=held.family.__eq__)
        return Task("judge", tuple(families), (self.criteria[held.sealed.criterion],), held.sealed.id)

    def writing(self, replacements: int) -> Task | None:
        """Criteria that need the same thing are asked for together."""
        needs = [
            (criterion, need)
            for criterion in self.criteria.values()
            for need in self._needs(criterion.id, replacements)
        ]
        if not needs:
            return None
        families, again = first = needs[0][1]
        return Task(
            "writer", families, tuple(criterion for criterion, need in needs if need == first), again=again
        )

    def _needs(self, criterion: str, replacements: int) -> Iterator[tuple[tuple[str, ...], bool]]:
        sets = [
            each
            for each in self.probing.sets.get(criterion, ())
            if each.family not in self.implementer.barred
        ]
        families = {each.family for each in sets}
        if _is_maintainers(self.probing, criterion):
            return
        if len(families) < self.implementer.seats:
            yield self.free("writer", families), False
            return
        for family in self.free("writer", set()):
            own = [each for each in sets if each.family == family]
            last = [
                self.probing.probes[p.id].retired
                for each in own[-1:]
                for p in each.probes
                if p.criterion == criterion
            ]
            is_unfair = any(reason in _WORTH_REPLACING for reason in last)
            is_botched = all(last) and any(reason in _BOTCHED for reason in last)
            if (is_unfair or is_botched) and len(own) <= replacements:
                yield (family,), is_unfair


def _is_maintainers(probing: Probing, criterion: str) -> bool:
    """It is only the label of a maintainer's own probe."""
    criteria = probing.criteria
    others = (text for source in criteria.sources if source != MAINTAINER for text in criteria.frozen[source])
    return criterion not in map(criteria.ids.get, others)
