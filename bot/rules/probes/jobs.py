"""What the server and a probe job say to each other. The calls are those of `bot.rules.jobs`, and one more:

    /jobs/ID/probes   200 Bundle, to the run that holds the job; 409 once it is over

The job asks only after its install steps have ended. From then on the server keeps none of its words.
"""

from typing import Annotated, Literal

from pydantic import Field

from bot.rules.config import Config
from bot.rules.findings import Finding
from bot.rules.model import Model, Sha

JOB_PREFIX = "probe-"
MAX_PROBE_CHARACTERS = 20_000

ProbeId = Annotated[str, Field(pattern=r"^[0-9a-f]{8}$")]
Status = Literal["passed", "failed", "unloadable"]
"""A name that the code lacks is `failed`. `unloadable` is the file's own fault, or a file with no test."""


class ProbeOrder(Model):
    pull: int
    base: Sha
    head: Sha
    config: Config
    fork: bool


class Probe(Model):
    """One file of tests, which passes if all of them do."""

    id: ProbeId
    path: str
    text: str = Field(repr=False)
    admitted: bool
    """If not, it runs twice on each side. Else it runs once on the head, and again if it fails."""


class Bundle(Model):
    probes: tuple[Probe, ...]


class ProbeRun(Model):
    id: ProbeId
    base: tuple[Status, ...] = ()
    head: tuple[Status, ...]


class ProbeRuns(Model):
    base: Sha
    head: Sha
    runs: tuple[ProbeRun, ...]
    can_fail: bool
    """A probe that must fail, run like the others on the head, did fail."""


class ProbeReport(Model):
    outcome: ProbeRuns | Finding
