"""What a job is told of a plan, and what it observes of each cycle. Phases are drawn from this elsewhere."""

from pydantic import Field

from bot.rules.evidence import Mutant, Outcome, Revision, Subject
from bot.rules.model import Model, Sha
from bot.rules.plan.contract import Plan, Target


class Aim(Model):
    """The test that a target's id turned out to mean."""

    suite: str
    file: str
    names: tuple[str, ...]
    variant: str = ""
    """One parameter or subtest, as the id spells it."""


class Sighting(Model):
    """One target at one commit."""

    aim: Aim
    test: Subject
    outcome: Outcome
    loaded: bool = True
    """False if its file could not be imported or compiled."""


class Attempt(Model):
    """A cycle's targets, run on one of the change's commits."""

    commit: Sha
    targets: tuple[Sighting, ...] = Field(min_length=1)
    code: tuple[str, ...] = ()
    """The source that has changed since the targets were written, stubs aside."""

    @property
    def is_green(self) -> bool:
        return all(each.outcome.status == "passed" for each in self.targets)

    @property
    def is_red(self) -> bool:
        return all(each.outcome.status == "failed" and each.loaded for each in self.targets)


class Thaw(Model):
    """A target that is no longer as it was at red."""

    test: Subject
    commit: str
    head: Outcome
    replay: Outcome | None = None
    """Its red version on the head's source, unless that commit is lost."""
    revision: Revision | None = None


class Sensitivity(Model):
    """Faults put in the code that a target calls, until it noticed one."""

    test: Subject
    tried: int
    caught: Mutant | None = None
    path: str | None = None
    breakable: bool = True
    """False where tddbot cannot put faults in that language."""


class CycleEvidence(Model):
    n: int
    head: tuple[Sighting, ...] = ()
    missing: tuple[Target, ...] = ()
    adopted: bool = False
    """Some target was found under another name than the plan's."""
    candidates: tuple[str, ...] = ()
    """The ids of new tests, any of which could be the missing target."""
    unloaded: str | None = None
    """Why a changed test file, where the missing target may be, cannot be loaded."""
    in_base: bool = False
    """It was done in the base, as in the pull request under this one."""
    untouched: bool = False
    """Its targets are as the base, or an earlier cycle, left them."""
    attempts: tuple[Attempt, ...] = ()
    """From the commit that brought the targets to the first on which they pass."""
    never_red: tuple[Sensitivity, ...] = ()
    """The targets that, as the head has them, were not seen to fail before the cycle."""
    thaws: tuple[Thaw, ...] = ()
    declared: tuple[str, ...] = ()
    """The tests that its `modifies_tests` and its targets name."""
    commit: Sha | None = None
    """A refactor cycle's own."""
    left_failing: tuple[str, ...] = ()
    """What fails on the head, and did so already when the next cycle began."""

    @property
    def is_green(self) -> bool:
        return not self.missing and bool(self.attempts) and self.attempts[-1].is_green

    @property
    def red(self) -> Attempt | None:
        """The first on which the targets all ran and failed. Their tests freeze there."""
        return next((attempt for attempt in self.attempts if attempt.is_red), None)


class PlanEvidence(Model):
    cycles: tuple[CycleEvidence, ...] = ()
    begun: tuple[int, ...] = ()
    """The cycles that have a commit of their own."""
    held_back: bool = False
    """Once a cycle is skipped, a later one may have more to show, or the whole suite may be due."""
    outside: tuple[str, ...] = ()
    """Changed files that belong to none of the plan's projects."""

    @property
    def attempts(self) -> tuple[Attempt, ...]:
        return tuple(attempt for cycle in self.cycles for attempt in cycle.attempts)


class Frozen(Model):
    commit: Sha
    aims: tuple[Aim, ...]
    tests: tuple[Subject, ...]
    came_first: bool
    """No code came with it."""

    @classmethod
    def of(cls, red: Attempt) -> "Frozen":
        aims, tests = zip(*((each.aim, each.test) for each in red.targets), strict=True)
        return cls(commit=red.commit, aims=aims, tests=tests, came_first=not red.code)


class Steering(Model):
    """What the ledger knows of a cycle, and its commits do not."""

    named: tuple[Target, ...] = ()
    """By `/tdd target`, newest first."""
    adopted: tuple[Aim, ...] = ()
    frozen: Frozen | None = None
    skipped: str | None = None
    annotations: dict[str, str] = Field(default_factory=dict)
    acknowledged: bool = False
    """Its author has been told that the target was green already, and has moved on."""
    advanced: bool = False


class PlanOrder(Model):
    plan: Plan
    steering: dict[int, Steering] = Field(default_factory=dict)
    known: tuple[Attempt, ...] = ()
    """From the last job, and so not to be run again."""
    retracted: tuple[str, ...] = ()
    """Commits that the App has reverted."""

    def of(self, cycle: int) -> Steering:
        return self.steering.get(cycle) or Steering()
