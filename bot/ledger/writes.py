"""When each installation wrote to GitHub, for as long as a limit remembers it."""

from sqlalchemy import Connection, bindparam, delete, insert, select

from bot.ledger.tables import writes

_OURS = writes.c.installation == bindparam("of")
_LATEST = select(writes.c.at).where(_OURS).order_by(writes.c.at.desc()).limit(1).offset(bindparam("skip"))
_LATEST_OF_RANK = _LATEST.where(writes.c.rank == bindparam("rank"))


def nth_latest(connection: Connection, installation: int, nth: int, rank: str | None = None) -> float | None:
    query = _LATEST_OF_RANK if rank else _LATEST
    at: float | None = connection.scalar(query, {"of": installation, "skip": nth - 1, "rank": rank})
    return at


def add(connection: Connection, installation: int, rank: str, at: float) -> None:
    connection.execute(insert(writes), {"installation": installation, "rank": rank, "at": at})


def prune(connection: Connection, before: float) -> None:
    connection.execute(delete(writes).where(writes.c.at < before))
