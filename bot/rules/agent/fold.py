"""An agent's run, as a fold over its pull request's ledger."""

from collections import Counter
from dataclasses import dataclass, field

from bot.rules.agent import events
from bot.rules.agent.jobs import Phase
from bot.rules.agent.task import Task
from bot.rules.probes.events import Spent
from bot.rules.questions import Answered
from bot.rules.records import Entry, Event
from bot.rules.referee.events import Observed

SECONDS_OF_LAG = 600


@dataclass
class Attempt:
    begun: events.Attempted
    task: str | None
    returned: events.Returned | None = None
    commit: str | None = None
    ruled: events.Ruled | None = None
    tokens: int = 0
    dollars: float = 0
    seconds: float = 0


@dataclass
class Drive:
    started: events.RunStarted
    stage: events.Stage | None = None
    done: list[str] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    failures: Counter[Phase] = field(default_factory=Counter)
    """In the current task, since a person last renewed its attempts."""
    feedback: list[str] = field(default_factory=list)
    doubts: set[str] = field(default_factory=set)
    awaited: set[str] = field(default_factory=set)
    """The tests that were red for the current task."""
    known_head: str = ""
    """The one that the stage is meant for. Any other is someone else's doing."""
    questions: dict[int, events.Parked] = field(default_factory=dict)
    pushing: events.Pushing | None = None
    built: str | None = None
    refusal: str | None = None
    """GitHub's, until a person has been told."""
    owed: events.Pushing | None = None
    """A revert that has not landed."""
    outdated: str | None = None
    """A head that GitHub may still show, though the branch has moved on."""
    pushed_at: float = 0
    ended: str | None = None

    @property
    def task(self) -> Task | None:
        return next((task for task in self.started.tasks if task.id not in self.done), None)

    @property
    def open_attempt(self) -> Attempt | None:
        return self.attempts[-1] if self.attempts and self.attempts[-1].ruled is None else None

    @property
    def tasks_so_far(self) -> list[Task]:
        """Those whose work the branch holds."""
        return [task for task in self.started.tasks if task.id in self.done or task is self.task]

    @property
    def lag_ends_at(self) -> float | None:
        """After this, an outdated head means that someone has wound the branch back."""
        return self.pushed_at + SECONDS_OF_LAG if self.outdated else None

    def accepted(self, phase: Phase) -> Attempt | None:
        """The one that stands for this phase of the current task."""
        task = self.task.id if self.task else None
        good = (each for each in reversed(self.attempts) if each.ruled and each.ruled.ruling == "accepted")
        return next((each for each in good if (each.task, each.begun.phase) == (task, phase)), None)

    def apply(self, event: Event) -> None:
        match event:
            case events.Staged():
                self.stage = event.stage
                self.awaited = set() if event.stage == "red" else self.awaited.union(event.awaited)
                self.feedback += filter(None, [event.feedback])
            case events.Parked():
                self.questions[event.question], self.refusal = event, None
            case Answered():
                parked = self.questions.get(event.number)
                self.failures = Counter() if parked and parked.renews else self.failures
            case events.TaskDone():
                self.done.append(event.task)
                self.stage, self.failures, self.feedback, self.awaited = None, Counter(), [], set()
            case events.RunEnded():
                self.ended = event.reason
            case events.Attempted():
                self.attempts.append(Attempt(event, self.task.id if self.task else None))
                self.doubts, self.owed = self.doubts.union(event.doubts), None
            case _ if self.attempts:
                self._apply_to_attempt(self.attempts[-1], event)
                self._apply_to_branch(event)

    def _apply_to_attempt(self, attempt: Attempt, event: Event) -> None:
        match event:
            case events.Returned() if event.job == attempt.begun.job:
                attempt.returned = event
            case Spent(call=call) if call.role == "agent":
                attempt.tokens, attempt.dollars = call.input_tokens + call.output_tokens, call.dollars or 0
                attempt.seconds = call.seconds
            case events.Landed() if self.pushing and self.pushing.patch:
                attempt.commit = event.commit
            case events.Ruled():
                attempt.ruled = event
                self.failures[attempt.begun.phase] += event.ruling == "failed"
                self.feedback += filter(None, [event.feedback])

    def _apply_to_branch(self, event: Event) -> None:
        match event:
            case events.Pushing():
                self.pushing, self.built, self.owed = event, None, event if event.back_to else None
            case events.Built():
                self.built = event.commit
            case events.Landed() if self.pushing:
                self.outdated, self.known_head = self.pushing.parent, event.commit
                self.pushing = self.owed = None
            case events.Missed() if self.pushing:
                self.outdated = None if event.refusal else self.pushing.parent
                self.refusal, self.pushing = event.refusal, None
            case events.Withheld():
                self.pushing = None


@dataclass
class Driving:
    drives: list[Drive] = field(default_factory=list)
    parents: dict[str, str] = field(default_factory=dict)
    """Of each commit that the App made."""
    head: str = ""
    unstarted: list[int] = field(default_factory=list)
    """Questions about a run that could not start."""

    @property
    def drive(self) -> Drive | None:
        return self.drives[-1] if self.drives and self.drives[-1].ended is None else None

    @property
    def done(self) -> set[tuple[str | None, str]]:
        return {(drive.started.source, task) for drive in self.drives for task in drive.done}

    def own_since(self, commit: str | None, head: str) -> list[str]:
        """The App's commits from the head back, to `commit` or to someone else's."""
        own = []
        while head != commit and head in self.parents:
            own.append(head)
            head = self.parents[head]
        return own

    def apply(self, entry: Entry) -> None:
        match event := entry.event:
            case Observed():
                self.head = event.pull.head
            case events.RunStarted():
                self.drives.append(Drive(event))
            case events.Parked() if self.drive is None:
                self.unstarted.append(event.question)
            case events.Built() if self.drives and (pushing := self.drives[-1].pushing):
                self.parents[event.commit] = pushing.parent
        if drive := self.drive:
            drive.apply(event)
            if isinstance(event, events.Staged):
                drive.known_head = self.head
            elif isinstance(event, events.Landed | events.Missed):
                drive.pushed_at = entry.at
            # GitHub may show the new head before it has replied to the push.
            drive.outdated = drive.outdated if drive.outdated == self.head else None
