"""The steps that lead from a visible pass to a blind one."""

from dataclasses import dataclass

from bot.rules.model import digest
from bot.rules.probes.answers import Criterion, Role


@dataclass(frozen=True)
class Task:
    """For models of these families, in this order of preference where that is given."""

    role: Role
    families: tuple[str, ...]
    criteria: tuple[Criterion, ...]
    subject: str = ""
    """The probe to judge, or what a review is filed under."""
    again: bool = False

    @property
    def key(self) -> str:
        return digest(repr(self))


@dataclass(frozen=True)
class RunProbes:
    probes: tuple[str, ...]


@dataclass(frozen=True)
class Retire:
    probe: str
    is_disputed: bool = False


@dataclass(frozen=True)
class Query:
    criterion: Criterion
    words: str


@dataclass(frozen=True)
class Wait:
    """For a job to report, or for criteria to be read."""


Work = Task | RunProbes | Retire | Query | Wait
