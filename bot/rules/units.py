"""The names of units and of their jobs."""

import re
from dataclasses import dataclass
from typing import Self

from bot.rules.config import AGENT_WORKFLOW_PATH, WORKFLOW_PATH

MODELS = "models"
AGENT_JOB = "agent-"
_JOB = re.compile(r"(?:probe-|agent-)?(pull|group|issue)-([0-9a-f]{1,64})-[0-9a-f]{16}")


@dataclass(frozen=True)
class Unit:
    """Whatever is settled on its own. Repositories go by id, so a rename changes nothing."""

    repository: int
    kind: str
    name: str = ""

    def __str__(self) -> str:
        return f"{self.repository}/{self.kind}/{self.name}"

    @classmethod
    def parse(cls, key: str) -> Self:
        repository, kind, name = key.split("/", 2)
        return cls(int(repository), kind, name)

    @classmethod
    def pull(cls, repository: int, number: int) -> Self:
        return cls(repository, "pull", str(number))

    @classmethod
    def installation(cls, installation: int) -> Self:
        return cls(0, "installation", str(installation))

    def consultant(self) -> "Unit":
        """Asks models for this unit, on a queue of its own, since they are slow."""
        return Unit(self.repository, MODELS, f"{self.kind}/{self.name}")

    def client(self) -> "Unit":
        return Unit.parse(f"{self.repository}/{self.name}")

    @classmethod
    def of_job(cls, repository: int, job: str) -> Self | None:
        found = _JOB.fullmatch(job)
        return cls(repository, found[1], found[2]) if found else None

    def job(self, entropy: str) -> str:
        return f"{self.kind}-{self.name}-{entropy[:16]}"


APP = Unit(0, "app")


def workflow_of(job: str) -> str:
    """An agent has a file of its own, so that no other job is near its key."""
    return AGENT_WORKFLOW_PATH if job.startswith(AGENT_JOB) else WORKFLOW_PATH


@dataclass(frozen=True)
class Summary:
    """What a unit is found by, without folding its ledger."""

    head: str
    base_branch: str
    draft: bool
    open: bool


@dataclass(frozen=True)
class Home:
    """How to reach a repository."""

    id: int
    installation: int
    name: str
