"""What happens to a pull request's criteria, probes and reviews. No event holds a probe, only its hash."""

from typing import Literal

from pydantic import Field

from bot.rules.config import Budget
from bot.rules.findings import Finding
from bot.rules.model import Model
from bot.rules.probes.answers import Call, Review, Role, Triage
from bot.rules.probes.jobs import ProbeId, ProbeRuns
from bot.rules.records import Event

MAINTAINER = "maintainer"
"""The source, model and family of whatever `tddbot probes add` brings."""
DESCRIPTION = "the description"
PLAN = "the plan"
TASKS = "the tasks"

Reason = Literal[
    "passes on the base", "does not load", "flaky", "over-specified", "clarified", "disputed", "shown"
]


class Staffed(Event):
    """The families that the server can reach for each role, under the default branch's tdd.toml."""

    families: dict[Role, tuple[str, ...]]
    faults: tuple[str, ...] = ()
    """Why a listed model cannot be used."""


class ConfigChecked(Event):
    """The tdd.toml that a head proposes."""

    head: str
    finding: Finding | None


class Sourced(Event):
    """The criteria of each linked issue, as it stands."""

    issues: dict[str, tuple[str, ...]]


class CriteriaFrozen(Event):
    source: str
    texts: tuple[str, ...]


class Outlined(Event):
    job: str
    brief: str
    diff: str
    """Both are hashes of entries in the vault."""
    has_places: bool
    families: tuple[str, ...]
    """Those that the commits name."""


class ImplementerNamed(Event):
    by: str
    family: str
    is_attested: bool
    """By someone who did not do the work. Otherwise it only bars the family."""
    head: str | None = None
    """The App vouches only for a commit that it made itself."""


class Consulting(Event):
    """Requests to models begin. If the server dies before they end, they are charged by this estimate."""

    task: str
    estimate: Call


class Spent(Event):
    call: Call


class Stalled(Event):
    task: str
    reason: str
    retry_at: float | None


class Rationed(Event):
    """The installation has spent its budget for the day."""

    what: str
    until: float


class Renewed(Event):
    """Someone asked for another try at whatever had stalled."""


class Sealed(Model):
    id: ProbeId
    criterion: str
    path: str
    hash: str


class Written(Event):
    model: str
    family: str
    criteria: tuple[str, ...]
    """Those asked for, some of which may have got no probe."""
    probes: tuple[Sealed, ...]


class ProbesSent(Event):
    job: str
    probes: tuple[str, ...]


class ProbesFetched(Event):
    job: str


class Probed(Event):
    job: str
    runs: ProbeRuns


class Admitted(Event):
    probe: str


class Retired(Event):
    probe: str
    reason: Reason


class Triaged(Event):
    probe: str
    family: str
    triage: Triage


class Queried(Event):
    criterion: str
    question: int


class Disputed(Event):
    by: str
    criterion: str
    probes: tuple[str, ...]
    reason: str
    diff: str


class Reviewed(Event):
    subject: str
    """A digest of the diff and the criteria."""
    family: str
    review: Review


class BudgetSet(Event):
    by: str
    budget: Budget


class Scored(Event):
    """For the canary. A visible pass with a blind fail is a probe gap."""

    job: str
    implementer: str
    visible: bool
    blind: bool | None = None
    by_writer: dict[str, bool] = Field(default_factory=dict)
    upheld: tuple[str, ...] = ()
    """The probes whose failure counted."""
