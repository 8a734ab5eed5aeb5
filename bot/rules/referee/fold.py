"""A unit's state, as a fold over its ledger."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from bot.rules.questions import Addressed, Answered, Asked, Question, Withdrawn
from bot.rules.records import Effect, Entry, Event
from bot.rules.referee.events import (
    Abandoned,
    Approved,
    Claimed,
    Cleared,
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

    @property
    def running(self) -> Trial | None:
        return self.trial if self.trial and self.trial.judgement is None else None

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
        return (
            None
            if isinstance(decision, Cleared) and self.cleared >= set(decision.keys)
            else self.trial.proposal
        )

    @property
    def awaits_approval(self) -> bool:
        return bool(self.pull and self.pull.outsider and not self.approved & {None, self.pull.head})

    def apply(self, entry: Entry) -> None:
        match event := entry.event:
            case Observed(pull=pull):
                same_head = self.pull and self.pull.head == pull.head
                self.pull, self.head_seen_at = pull, self.head_seen_at if same_head else entry.at
            case Opened() if self.pull:
                self.trial = Trial(event.job, self.pull, entry.at)
                self.jobs.add(event.job)
            case Heard():
                self.heard[event.said] = event
            case Approved():
                self.approved.add(event.head)
            case Cleared():
                self.decisions |= dict.fromkeys(event.keys, event)
            case Proposed() if self.trial:
                self.trial.proposal, self.proposals = event, event.number
            case Asked() | Addressed() | Answered() | Withdrawn():
                self._apply_to_question(event, entry.at)
            case Abandoned() | Dispatched() | Claimed() | Judged() | Shown() | Overridden():
                if self.trial and self.trial.job == event.job:
                    self._apply_to_trial(self.trial, event, entry.at)

    def _apply_to_question(self, event: Asked | Addressed | Answered | Withdrawn, at: float) -> None:
        if isinstance(event, Asked):
            self.questions[event.number] = Question(event, at, self.pull.head if self.pull else "")
        question = self.questions[event.number]
        match event:
            case Addressed():
                question.addressees = event.logins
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
                trial.shown_at = event.since
                self.shown_at = {found.key: event.since for found in trial.judgement.findings} | self.shown_at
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

    def record(self, event: Event) -> None:
        self.events.append(event)
        self.state.apply(Entry(self.now, event))
