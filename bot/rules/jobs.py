"""What the server and a job's supervisor say to each other.

Both calls are POSTs under the server's public URL, which is also the audience of the bearer OIDC token.

    /jobs/ID/claim              200 JobOrder; 409 if another run holds the job or it is no longer wanted
    /jobs/ID/report  JobReport  200, also for a repeat of the same report; 409 as above; 413 if too large

A token that is not this repository's workflow, dispatched by the App, gets 401 or 403.
"""

from bot.rules.config import Config
from bot.rules.evidence import Evidence
from bot.rules.findings import Finding
from bot.rules.model import Model, Sha
from bot.rules.plan.evidence import PlanEvidence, PlanOrder
from bot.rules.probes.outline import Outline
from bot.rules.referee.events import Demand

JOB_INPUT = "job"
"""The workflow's only input."""
MAX_REPORT_BYTES = 20_000_000


class JobOrder(Model):
    pull: int
    base: Sha
    """The merge base."""
    head: Sha
    config: Config
    fork: bool
    draft: bool
    may_narrow: bool = False
    """Work that is plainly unfinished needs only the tests that it affects."""
    plan: PlanOrder | None = None
    outline: bool = False
    demands: tuple[Demand, ...] = ()
    verify: tuple[str, ...] = ()
    """A task's own commands, which must succeed on the head."""


class JobReport(Model):
    """Evidence, or the reason that there is none."""

    outcome: Evidence | Finding
    cycles: PlanEvidence | None = None
    outline: Outline | None = None
