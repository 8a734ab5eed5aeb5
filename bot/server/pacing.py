"""Keeping each installation's writes within GitHub's limits, with the last of them saved for verdicts."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import Field
from sqlalchemy import Connection, Engine

from bot.github.client import GitHubError, Rank
from bot.ledger import writes
from bot.ledger.database import lock
from bot.server.settings import StoreSettings

MINUTE, HOUR = 60, 3600
SHARES: dict[Rank, float] = {"verdict": 1, "job": 0.9, "talk": 0.8, "bulk": 0.6}
"""How much of a limit may be spent before writes of each rank must wait. A withdrawal never does."""
BULK_WRITES, BULK_SECONDS = 5, 50
_WRITES_OF_A_SETTLE = 5


class Limits(StoreSettings):
    """GitHub's, on creating content. It does not say whether edits and checks count, so here they do."""

    writes_per_minute: int = Field(80, ge=10, description="the writes a minute for one installation")
    writes_per_hour: int = Field(500, ge=10, description="the writes an hour for one installation")


class Paced(GitHubError):
    """The write was not sent."""

    def __init__(self, installation: int, rank: Rank, until: float) -> None:
        super().__init__("The App has written as much as GitHub allows for now.")
        self.installation, self.rank, self.until = installation, rank, until


@dataclass(frozen=True)
class Pacer:
    database: Engine
    limits: Limits
    clock: Callable[[], float]

    def spend(self, installation: int, rank: Rank) -> None:
        """Raises Paced."""
        with self.database.begin() as db:
            lock(db, installation)
            if rank in SHARES and self._free_at(db, installation, rank, 1) > self.clock():
                raise Paced(installation, rank, self.resumes_at(db, installation, rank))
            writes.add(db, installation, rank, self.clock())

    def resumes_at(self, db: Connection, installation: int, rank: Rank) -> float:
        """When there is room for a whole settle, which would otherwise read afresh for each write."""
        return self._free_at(db, installation, rank, _WRITES_OF_A_SETTLE)

    def _free_at(self, db: Connection, installation: int, rank: Rank, wanted: int) -> float:
        windows: list[tuple[int, int, Rank | None]] = [
            (int(self.limits.writes_per_minute * SHARES[rank]), MINUTE, None),
            (int(self.limits.writes_per_hour * SHARES[rank]), HOUR, None),
        ]
        if rank == "bulk":
            windows.append((BULK_WRITES, BULK_SECONDS, rank))
        ends = (
            at + seconds
            for allowed, seconds, only in windows
            if (at := writes.nth_latest(db, installation, allowed - wanted + 1, only))
        )
        return max(ends, default=0)
