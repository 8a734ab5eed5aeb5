"""What happens to a pull request or a merge group."""

from fnmatch import fnmatchcase

from pydantic import Field

from bot.rules.config import Config
from bot.rules.findings import Finding
from bot.rules.model import Model
from bot.rules.people import among, is_agent
from bot.rules.questions import Answered
from bot.rules.records import Event
from bot.rules.units import Summary
from bot.rules.verdict import Judgement

GATE = "tdd"
_NEEDS_NO_RUN = {"owners", "agents", "branches", "mode", "auto", "budget", "agent", "app", "roadmap"}
_NEEDS_NO_RUN |= {"wake", "wake_by", "max_wakes", "remind_after_minutes"}


class Inheritance(Model):
    """What people decided about the pull request that a merge group would merge."""

    excused: tuple[str, ...] = ()
    overridden: bool = False
    judgement: Judgement | None = None
    """The pull request's own, if the group has the very same tree."""


class Demand(Model):
    """A roadmap's claim, on a pull request that touches its paths. It has one of the three verifiers."""

    id: str
    statement: str
    test: str | None = None
    command: str | None = None
    criterion: str | None = None

    @property
    def label(self) -> str:
        return f"the claim {self.id}"


class Membership(Model):
    roadmap: str
    milestone: str
    issue: int
    criteria: tuple[str, ...]
    demands: tuple[Demand, ...] = ()
    hold: str | None = None


class Pull(Model):
    """A pull request or a merge group, as GitHub last showed it. A roadmap or milestone has one too."""

    number: int
    head: str
    base_branch: str
    default_branch: str
    author: str
    open: bool = True
    draft: bool = False
    head_branch: str = ""
    title: str = ""
    fork: bool = False
    outsider: bool = False
    """From a fork, by someone without write access."""
    merge_base: str = ""
    pushers: tuple[str, ...] = ()
    is_driven: bool = False
    """The App is among the pushers, and it pushes only an agent's work."""
    assignees: tuple[str, ...] = ()
    config: Config = Field(default_factory=Config)
    problem: Finding | None = None
    """Why no job could judge it."""
    queue: Inheritance | None = None
    plan_named: str | None = None
    """By a `Plan:` line in its description."""
    milestones: tuple[Membership, ...] = ()
    merged: str | None = None
    """The commit that merging made."""
    merged_unseen: bool = False
    """What was merged is not this head, but one that came too late to be seen."""

    @property
    def demands(self) -> tuple[Demand, ...]:
        """Those that a job can run."""
        every = (demand for member in self.milestones for demand in member.demands)
        return tuple(dict.fromkeys(demand for demand in every if demand.criterion is None))

    @property
    def summary(self) -> Summary:
        return Summary(self.head, self.base_branch, self.draft, self.open)

    @property
    def by_agent(self) -> bool:
        return self.is_driven or any(
            is_agent(login, self.config.bot.agents) for login in (self.author, *self.pushers)
        )

    @property
    def advisory(self) -> bool:
        return self.config.bot.mode == "advise"

    @property
    def check_name(self) -> str:
        """A check belongs to a commit, so a pass against some other branch must not go by the gate's name."""
        patterns = self.config.bot.branches
        gated = (
            any(fnmatchcase(self.base_branch, pattern) for pattern in patterns)
            if patterns
            else self.base_branch == self.default_branch
        )
        return GATE if gated else f"{GATE} (into {self.base_branch[:100]})"

    def involves(self, login: str) -> bool:
        return among(login, (self.author, *self.pushers))

    def verdict_holds_for(self, later: "Pull") -> bool:
        return self._subject() == later._subject() and (later.draft or not self.draft)

    def _subject(self) -> tuple[object, ...]:
        config = self.config.model_dump(exclude={"bot": _NEEDS_NO_RUN})
        return self.head, self.base_branch, self.merge_base, config, self.by_agent, self.problem, self.demands


class Observed(Event):
    pull: Pull


class Opened(Event):
    """A trial of the pull request as last observed. It replaces any other."""

    job: str


class Continued(Event):
    """One more job for a head that has been judged. It replaces any earlier one, and ends with its trial."""

    job: str


class Abandoned(Event):
    job: str


class Dispatched(Event):
    job: str
    run: int | None


class Claimed(Event):
    job: str
    run: int


class Judged(Event):
    job: str
    judgement: Judgement
    report: str | None = None
    """The digest of the report, if there was one."""


class Shown(Event):
    """People could read the verdict, and the findings with these keys, from this moment."""

    job: str
    since: float
    keys: tuple[str, ...]


class Heard(Event):
    said: str
    by: str
    refused: bool


class Approved(Event):
    """A head may be judged, or every head of a fork if none is named."""

    by: str
    head: str | None


class Cleared(Event):
    by: str
    reason: str
    code: str
    keys: tuple[str, ...]


class Overridden(Event):
    job: str
    by: str
    reason: str


class Proposed(Event):
    """An admin's decision about their own work, which counts once they press the check's button."""

    number: int
    decision: Cleared | Overridden | Answered
