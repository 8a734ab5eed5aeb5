"""What happens to a pull request's plan."""

from bot.rules.findings import Finding
from bot.rules.plan.contract import Plan, Target
from bot.rules.plan.evidence import PlanEvidence
from bot.rules.plan.phases import CyclePhase
from bot.rules.records import Event


class PlanNamed(Event):
    """By a command, or by the description. None takes back a name that never led to a plan."""

    path: str | None
    described: str | None
    """What the description named at the time."""
    by: str | None = None


class PlanRead(Event):
    """The named file on one head. It has neither a plan nor a problem if it is the frozen plan."""

    head: str
    path: str
    plan: Plan | None = None
    problem: Finding | None = None


class PlanFrozen(Event):
    """The plan last read."""


class PlanAbandoned(Event):
    by: str
    reason: str


class CyclesSeen(Event):
    job: str
    evidence: PlanEvidence
    suite_seconds: float


class Reached(Event):
    """For the log, and for commands given while a newer head is judged. No verdict rests on it."""

    cycle: int | None
    """None once every cycle is done."""
    phase: CyclePhase
    code: str = ""
    """Of the finding that says what the cycle needs."""
    closed: tuple[int, ...] = ()
    skipped: tuple[int, ...] = ()


class Targeted(Event):
    by: str
    cycle: int
    target: Target


class Skipped(Event):
    by: str
    cycle: int
    reason: str


class Annotated(Event):
    by: str
    cycle: int
    key: str
    value: str


class Acknowledged(Event):
    by: str
    cycle: int


class Advanced(Event):
    by: str
    cycle: int


class Noted(Event):
    by: str
    cycle: int | None
    text: str


class Blocked(Event):
    by: str
    cycle: int | None
    blocker: str
    detail: str
    question: int


class Paused(Event):
    by: str
    reason: str


class Resumed(Event):
    by: str
    note: str
    excused_base: str | None = None
    """A merge base whose failing tests are excused, however many they are."""


class Retracted(Event):
    """The App has reverted these commits of its own, so what they held is not held against the branch."""

    commits: tuple[str, ...]
