"""A pull request's criteria, probes and reviews, as a fold over its ledger."""

from collections import defaultdict
from dataclasses import dataclass, field

from bot.rules.probes import events
from bot.rules.probes.answers import Criterion, Review, Triage
from bot.rules.probes.events import DESCRIPTION, MAINTAINER, Reason, Sealed
from bot.rules.probes.jobs import ProbeRun
from bot.rules.questions import Answered
from bot.rules.records import Entry, Event
from bot.rules.referee.events import Observed, Opened


@dataclass
class Held:
    sealed: Sealed
    model: str
    family: str
    admitted: bool = False
    retired: Reason | None = None
    rulings: dict[str, Triage] = field(default_factory=dict)
    """By the judge's family."""
    upheld: bool = False
    """Its failure has counted once, and so always will."""


@dataclass
class Criteria:
    issues: dict[str, tuple[str, ...]] | None = None
    """As last read."""
    frozen: dict[str, tuple[str, ...]] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)
    questions: dict[int, str] = field(default_factory=dict)
    clarified: dict[str, str] = field(default_factory=dict)

    @property
    def sources(self) -> list[str]:
        """The description counts only when nothing else does."""
        given = [source for source, texts in self.frozen.items() if texts]
        return [source for source in given if source != DESCRIPTION] or given

    @property
    def are_binding(self) -> bool:
        return any(source != DESCRIPTION for source in self.sources)

    @property
    def current(self) -> list[Criterion]:
        texts = dict.fromkeys(text for source in self.sources for text in self.frozen[source])
        return [
            Criterion(id=self.ids[text], text=text + self.clarified.get(self.ids[text], "")) for text in texts
        ]

    def freeze(self, source: str, texts: tuple[str, ...]) -> None:
        self.frozen[source] = texts
        for text in texts:
            self.ids.setdefault(text, f"C{len(self.ids) + 1}")


@dataclass
class Sitting:
    """What belongs to one trial, and so to one head."""

    job: str = ""
    outline: events.Outlined | None = None
    sent: events.ProbesSent | None = None
    fetched: str | None = None
    results: dict[str, ProbeRun] = field(default_factory=dict)
    can_fail: bool = True
    stalls: list[events.Stalled] = field(default_factory=list)
    excused_job: str | None = None
    """A probe job that went wrong, and is to be tried again."""


@dataclass
class Probing:
    base_branch: str = ""
    staff: events.Staffed | None = None
    config_check: events.ConfigChecked | None = None
    criteria: Criteria = field(default_factory=Criteria)
    now: Sitting = field(default_factory=Sitting)
    attested: dict[str | None, set[str]] = field(default_factory=dict)
    """By the commit that it holds for, or None for every one."""
    barred: set[str] = field(default_factory=set)
    probes: dict[str, Held] = field(default_factory=dict)
    sets: dict[str, list[events.Written]] = field(default_factory=lambda: defaultdict(list))
    """Each time that a model was asked for a criterion's probes."""
    disputes: list[events.Disputed] = field(default_factory=list)
    reviews: dict[str, dict[str, Review]] = field(default_factory=lambda: defaultdict(dict))
    scores: dict[str, events.Scored] = field(default_factory=dict)
    rationed: events.Rationed | None = None
    consulting: events.Consulting | None = None

    @property
    def has_maintainers_probes(self) -> bool:
        return any(held.family == MAINTAINER for held in self.probes.values())

    def apply(self, entry: Entry) -> None:
        self._apply_to_setting(entry.event)
        self._apply_to_sitting(entry.event)
        self._apply_to_probes(entry.event)
        self._apply_to_consulting(entry.event)

    def _apply_to_setting(self, event: Event) -> None:
        match event:
            case Observed(pull=pull) if pull.base_branch != self.base_branch:
                # The old base, which may be the author's own, decided which probes were admitted.
                self.base_branch = pull.base_branch
                self.sets.clear()
            case events.Staffed():
                self.staff = event
            case events.ConfigChecked():
                self.config_check = event
            case events.Sourced():
                self.criteria.issues = event.issues
            case events.CriteriaFrozen():
                self.criteria.freeze(event.source, event.texts)
            case events.ImplementerNamed():
                self.barred.add(event.family)
                if event.is_attested:
                    self.attested.setdefault(event.head, set()).add(event.family)
            case events.Queried():
                self.criteria.questions[event.question] = event.criterion
            case Answered() if criterion := self.criteria.questions.get(event.number):
                self._clarify(criterion, event)

    def _clarify(self, criterion: str, answer: Answered) -> None:
        self.criteria.clarified[criterion] = f"\n\nClarified by {answer.by}: {answer.words}"
        self.sets.pop(criterion, None)
        for held in self.probes.values():
            if held.sealed.criterion == criterion and held.family != MAINTAINER:
                held.retired = held.retired or "clarified"

    def _apply_to_sitting(self, event: Event) -> None:
        match event:
            case Opened():
                self.now = Sitting(event.job)
            case events.Outlined():
                self.now.outline = event if event.job == self.now.job else self.now.outline
                self.barred.update(event.families)
            case events.ProbesSent():
                self.now.sent = event
            case events.ProbesFetched():
                self.now.fetched = event.job
            case events.Probed() if self.now.sent and self.now.sent.job == event.job:
                self.now.results |= {run.id: run for run in event.runs.runs}
                self.now.can_fail &= event.runs.can_fail
            case events.Scored():
                self.scores[event.job] = event
                for probe in event.upheld:
                    self.probes[probe].upheld = True

    def _apply_to_probes(self, event: Event) -> None:
        match event:
            case events.Written():
                self.probes |= {each.id: Held(each, event.model, event.family) for each in event.probes}
                for criterion in event.criteria if event.family != MAINTAINER else ():
                    self.sets[criterion].append(event)
            case events.Admitted():
                self.probes[event.probe].admitted = True
            case events.Retired():
                self.probes[event.probe].retired = self.probes[event.probe].retired or event.reason
            case events.Triaged():
                self.probes[event.probe].rulings[event.family] = event.triage
            case events.Disputed():
                self.disputes.append(event)
            case events.Reviewed():
                self.reviews[event.subject][event.family] = event.review

    def _apply_to_consulting(self, event: Event) -> None:
        match event:
            case events.Consulting():
                self.consulting, self.rationed = event, None
            case events.Written() | events.Triaged() | events.Reviewed():
                self.consulting = None
            case events.Stalled():
                self.consulting = None
                self.now.stalls.append(event)
            case events.Rationed():
                self.rationed = event
            case events.Renewed():
                self.now.stalls, self.rationed = [], None
                self.now.excused_job = self.now.sent.job if self.now.sent else None
