"""A unit's state, as a fold over its ledger."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol, TypeVar, cast

from bot.rules.questions import Addressed, Answered, Asked, PassedOn, Question, Reminded, Withdrawn
from bot.rules.records import Effect, Entry, Event
from bot.rules.referee.events import (
    Abandoned,
    Approved,
    Claimed,
    Cleared,
    Continued,
    Dispatched,
    Heard,
    Judged,
    Observed,
    Opened,
    Overridden,
    Proposed,
    Pull,
    Shown,
)
from bot.rules.verdict import Judgement


class Part(Protocol):
    """A later feature's own fold over the same ledger."""

    def apply(self, entry: Entry) -> None: ...


_P = TypeVar("_P", bound=Part)


@dataclass
class Trial:
    """One attempt to judge one head."""

    job: str
    pull: Pull
    opened_at: float
    dispatched_at: float | None = None
    claimed_at: float | None = None
    run: int | None = None
    judgement: Judgement | None = None
    report: str | None = None
    shown_at: float | None = None
    override: Overridden | None = None
    proposal: Proposed | None = None
    sequel: "Trial | None" = None

    @property
    def stalled(self) -> bool:
        """It could not be judged, so another try loses nothing."""
        return bool(self.judgement and self.judgement.problem and not self.override)


@dataclass
class State:
    pull: Pull | None = None
    head_seen_at: float = 0
    trial: Trial | None = None
    jobs: set[str] = field(default_factory=set)
    questions: dict[int, Question] = field(default_factory=dict)
    decisions: dict[str, Cleared | Answered] = field(default_factory=dict)
    """The last word on each finding, by its key."""
    shown_at: dict[str, float] = field(default_factory=dict)
    """When each finding was first shown, by its key."""
    approved: set[str | None] = field(default_factory=set)
    heard: dict[str, Heard] = field(default_factory=dict)
    proposals: int = 0
    entries: list[Entry] = field(default_factory=list, repr=False)
    _parts: dict[type[Part], Part] = field(default_factory=dict, repr=False, compare=False)

    def part(self, kind: type[_P]) -> _P:
        if kind not in self._parts:
            self._parts[kind] = part = kind()
            for entry in self.entries:
                part.apply(entry)
        return cast(_P, self._parts[kind])

    @property
    def running(self) -> Trial | None:
        return next((trial for trial in self._trials if trial.judgement is None), None)

    @property
    def _trials(self) -> list[Trial]:
        return [trial for trial in (self.trial, self.trial and self.trial.sequel) if trial]

    def trial_of(self, job: str) -> Trial | None:
        return next((trial for trial in self._trials if trial.job == job), None)

    @property
    def open_questions(self) -> list[Question]:
        return [question for question in self.questions.values() if question.open]

    @property
    def cleared(self) -> set[str]:
        return {
            key
            for key, last in self.decisions.items()
            if isinstance(last, Cleared) or last.choice == "accept"
        }

    @property
    def proposal(self) -> Proposed | None:
        """The one that still waits for its button."""
        if self.trial is None or self.trial.proposal is None or self.trial.override:
            return None
        decision = self.trial.proposal.decision
        is_waived = isinstance(decision, Cleared) and self.cleared >= set(decision.keys)
        is_answered = isinstance(decision, Answered) and not self.questions[decision.number].open
        return None if is_waived or is_answered else self.trial.proposal

    @property
    def awaits_approval(self) -> bool:
        return bool(self.pull and self.pull.outsider and not self.approved & {None, self.pull.head})

    @property
    def awaits_advance(self) -> bool:
        pull = self.pull
        return bool(pull and not (pull.config.bot.auto or pull.queue or pull.head in self.approved))

    def apply(self, entry: Entry) -> None:
        self.entries.append(entry)
        for part in self._parts.values():
            part.apply(entry)
        if isinstance(event := entry.event, Shown):
            self.shown_at = dict.fromkeys(event.keys, event.since) | self.shown_at
        self._apply(entry)

    def _apply(self, entry: Entry) -> None:
        match event := entry.event:
            case Observed(pull=pull):
                same_head = self.pull and self.pull.head == pull.head
                self.pull, self.head_seen_at = pull, self.head_seen_at if same_head else entry.at
            case Opened() | Continued():
                self._open(event, entry.at)
            case Heard():
                self.heard[event.said] = event
            case Approved():
                self.approved.add(event.head)
            case Cleared():
                self.decisions |= dict.fromkeys(event.keys, event)
            case Proposed() if self.trial:
                self.trial.proposal, self.proposals = event, event.number
            case Asked() | Addressed() | Reminded() | PassedOn() | Answered() | Withdrawn():
                self._apply_to_question(event, entry.at)
            case Abandoned() | Dispatched() | Claimed() | Judged() | Shown() | Overridden():
                if trial := self.trial_of(event.job):
                    self._apply_to_trial(trial, event, entry.at)

    def _open(self, event: Opened | Continued, at: float) -> None:
        self.jobs.add(event.job)
        if isinstance(event, Opened) and self.pull:
            self.trial = Trial(event.job, self.pull, at)
        elif self.trial:
            self.trial.sequel = Trial(event.job, self.trial.pull, at)

    def _apply_to_question(
        self, event: Asked | Addressed | Reminded | PassedOn | Answered | Withdrawn, at: float
    ) -> None:
        if isinstance(event, Asked):
            self.questions[event.number] = Question(event, at, self.pull.head if self.pull else "")
        question = self.questions[event.number]
        match event:
            case Addressed():
                question.rounds.append(event.logins)
                question.addressees, question.was_reminded = question.rounds[0], False
                question.paged_at = at if event.logins else None
            case Reminded():
                question.was_reminded, question.paged_at = True, at
            case PassedOn():
                question.paged_at = None
            case Answered():
                question.answer = event
                self.decisions |= dict.fromkeys(question.keys, event)
            case Withdrawn():
                question.withdrawn = event.reason

    def _apply_to_trial(self, trial: Trial, event: Event, at: float) -> None:
        match event:
            case Abandoned():
                self.trial = None
            case Dispatched():
                # The claim can come first, and it names the run that counts.
                trial.dispatched_at, trial.run = at, trial.run or event.run
            case Claimed():
                trial.claimed_at, trial.run = at, event.run
            case Judged() if trial.judgement is None:
                trial.judgement, trial.report = event.judgement, event.report
            case Shown() if trial.judgement:
                trial.shown_at = trial.shown_at or event.since
            case Overridden():
                trial.override = event


def fold(entries: Iterable[Entry]) -> State:
    state = State()
    for entry in entries:
        state.apply(entry)
    return state


@dataclass
class Turn:
    """One decision in the making. Each event takes effect at once, so later steps see it."""

    state: State
    now: float
    events: list[Event] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)

    def record(self, *events: Event) -> None:
        for event in events:
            self.events.append(event)
            self.state.apply(Entry(self.now, event))
