"""What happens while the App drives an agent."""

from typing import Literal

from bot.rules.agent.jobs import Phase
from bot.rules.agent.task import Task
from bot.rules.model_names import AgentName
from bot.rules.people import Actor
from bot.rules.records import Effect, Event

Stage = Phase | Literal["judge", "blind"]
"""`blind` is the wait for the second gate, once every task is done."""


class RunStarted(Event):
    by: Actor
    tasks: tuple[Task, ...]
    source: str | None = None
    """The file of tasks, if they came from one."""
    ladders: dict[Phase, tuple[AgentName, ...]]
    judge: bool
    refactor: bool
    stacked: Task | None = None
    """The task for the next pull request, which `then` starts there."""
    then: str = ""


class Staged(Event):
    stage: Stage | None
    """None between tasks."""
    feedback: str = ""
    awaited: tuple[str, ...] = ()
    """Tests of this task that are red."""


class Attempted(Event):
    job: str
    phase: Phase
    agent: AgentName
    parent: str
    doubts: tuple[str, ...] = ()
    """The keys of the questions that the branch raised already, which are not the agent's doing."""
    on_no_code: bool = False
    """The branch had changed no code yet."""


class Returned(Event):
    job: str
    question: str | None = None
    fault: str | None = None
    """Why its patch is not committed."""
    patch: str | None = None
    """The hash of its entry in the vault."""
    paths: tuple[str, ...] = ()
    """Of the tests in it."""
    is_idle: bool = False
    """It finished, and had changed nothing."""


class Pushing(Event):
    """A commit on `parent`, of a patch or else with the tree of `back_to`."""

    parent: str
    message: str
    patch: str | None = None
    back_to: str | None = None


class Built(Event):
    commit: str


class Landed(Event):
    commit: str


class Missed(Event):
    refusal: str | None = None
    """None if someone else had pushed."""


class Withheld(Event):
    """The pull request was paused or closed before its branch had moved."""


class Ruled(Event):
    """On the newest attempt."""

    ruling: Literal["accepted", "failed", "dropped", "void"]
    feedback: str = ""


class Parked(Event):
    question: int
    renews: bool
    """An answer gives each model its attempts again."""
    job: str | None = None
    """A check that went wrong, and is run again once there is an answer."""


class TaskDone(Event):
    task: str


class RunEnded(Event):
    reason: str


class Push(Effect):
    """Make the commit that `Pushing` describes, and move the branch to it."""


class Stack(Effect):
    by: Actor
    task: Task
    command: str
    parent: str
