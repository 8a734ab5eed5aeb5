"""What happens to a roadmap and its milestones, and what their units tell each other."""

from typing import Literal

from bot.rules.model import Model
from bot.rules.people import Actor
from bot.rules.probes.events import Written
from bot.rules.records import Event, Signal
from bot.rules.roadmap.declared import Claim, Milestone

Phase = Literal["plan", "execute", "verify", "review", "ship"]


class Site(Model):
    """A repository that has a milestone."""

    id: int
    is_discreet: bool = False
    """It has fewer readers than the roadmap, which therefore shows only its milestones' states."""


class Begun(Event):
    by: Actor
    outcome: str
    """The hash of the issue's title and text."""
    title: str


class OutcomeRead(Event):
    outcome: str


class MilestoneAdded(Event):
    by: str
    milestone: Milestone
    site: Site
    scope_change: str | None = None


class Screened(Event):
    """Who can read a repository has changed."""

    site: Site


class CriterionSet(Event):
    """One past the last is a new one."""

    by: str
    milestone: str
    index: int
    text: str
    scope_change: str | None = None


class Opening(Event):
    """Its issue is about to be created, so a restart looks for it first."""

    milestone: str


class IssueOpened(Event):
    milestone: str
    number: int


class Started(Event):
    milestone: str


class Report(Model):
    """What a pull request tells the roadmap of itself."""

    milestone: str
    pull: int
    head: str
    phase: Phase
    open: bool
    is_parked: bool
    involved: tuple[str, ...]
    merged: str | None = None
    lacks: str | None = None
    """Why its merge does not show the milestone to be done."""
    criteria: tuple[str, ...] = ()
    claims: tuple[tuple[str, bool], ...] = ()
    """Each that applied to this head, and whether it was met."""
    cost: tuple[float, int, float] = (0, 0, 0)


class Tracked(Event, Signal):
    report: Report
    at: int
    """The length of its ledger, so that a report that is delivered again is known to be old."""


class Shipped(Event):
    milestone: str
    pull: int
    commit: str
    accepted_by: str | None = None
    """The person whose word stands in for the evidence."""


class Released(Event):
    """Its commit is on the branch that it names."""

    milestone: str


class Replanned(Event):
    milestone: str
    reason: str


class AuditWanted(Event):
    milestone: str
    tip: str


class Audited(Event, Signal):
    milestone: str
    tip: str
    broken: str | None = None
    """What fails there."""
    problem: str | None = None
    """Why nothing could be learnt."""
    culprit: str | None = None
    culprit_pull: int | None = None


class RevertWanted(Event):
    milestone: str
    commit: str


class Reverting(Event, Signal):
    milestone: str
    commit: str
    pull: int | None
    """None if GitHub would not open one."""


class Raised(Event):
    """A question about one milestone, or the whole roadmap."""

    question: int
    milestone: str | None
    about: Literal["words", "unproven", "regression", "budget"]


class Heeded(Event):
    question: int


class Held(Event):
    by: str
    milestone: str | None
    is_paused: bool


class ClaimDeclared(Event):
    by: str
    claim: Claim
    site: int
    commit: str
    hash: str


class ClaimExpired(Event):
    claim: str
    reason: str


class Ticked(Event):
    pass


class Enlisted(Event):
    """In a milestone's own ledger."""

    roadmap: str
    milestone: str


class Kicked(Event):
    """Someone has been assigned, or the agent sent for, for this start of the milestone."""

    start: int


class AuditBegun(Event):
    wanted: int
    good: str
    commits: tuple[str, ...]
    """From the one after `good` to the tip, by first parents."""
    tests: tuple[str, ...]
    probes: tuple[Written, ...]


class Tried(Event):
    commit: str
    broken: str | None
