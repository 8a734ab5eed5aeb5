"""Signals wait here until their unit has been settled, so a crash loses none."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, select, update

from bot.ledger.database import upsert
from bot.ledger.tables import inbox
from bot.rules.records import Signal, load
from bot.rules.signals import Mail
from bot.rules.units import Unit

BATCH = 500
_WAITING = inbox.c.offer_at.is_not(None)


@dataclass(frozen=True)
class Letter:
    id: int
    signal: Signal
    failures: int


def post(connection: Connection, mail: Sequence[Mail], now: float) -> None:
    rows = [
        {
            "key": each.key,
            "unit": str(each.unit),
            "kind": each.signal.kind,
            "body": each.signal.model_dump_json(),
        }
        | {"received_at": now, "offer_at": now, "failures": 0}
        for each in mail
    ]
    if rows:
        connection.execute(upsert(connection, inbox).on_conflict_do_nothing(), rows)


def has(connection: Connection, key: str) -> bool:
    return connection.scalar(select(inbox.c.id).where(inbox.c.key == key)) is not None


def due(connection: Connection, now: float) -> dict[str, list[int]]:
    """The ids of the letters that are due, by unit."""
    query = select(inbox.c.unit, inbox.c.id).where(inbox.c.offer_at <= now).order_by(inbox.c.offer_at)
    found: dict[str, list[int]] = {}
    for row in connection.execute(query.limit(BATCH)):
        found.setdefault(row.unit, []).append(row.id)
    return found


def mark_offered(connection: Connection, ids: Sequence[int], now: float, again_at: float) -> None:
    """Letters that a quick worker has handled or put off since `now` stay as it left them."""
    connection.execute(
        update(inbox).where(inbox.c.id.in_(ids), inbox.c.offer_at <= now).values(offer_at=again_at)
    )


def waiting(connection: Connection, unit: Unit) -> list[Letter]:
    query = select(inbox).where(inbox.c.unit == str(unit), _WAITING).order_by(inbox.c.id).limit(BATCH)
    return [
        Letter(row.id, load(Signal, row.kind, row.body), row.failures) for row in connection.execute(query)
    ]


def finish(connection: Connection, letters: Sequence[Letter]) -> None:
    """Only a key is worth keeping, to know a repeat by."""
    chosen = inbox.c.id.in_([letter.id for letter in letters])
    connection.execute(delete(inbox).where(chosen, inbox.c.key.is_(None)))
    connection.execute(update(inbox).where(chosen).values(offer_at=None, body=""))


def put_off(connection: Connection, letters: Sequence[Letter], until: float, *, failed: bool) -> None:
    chosen = inbox.c.id.in_([letter.id for letter in letters])
    connection.execute(
        update(inbox).where(chosen).values(offer_at=until, failures=inbox.c.failures + int(failed))
    )


def prune(connection: Connection, before: float) -> None:
    connection.execute(delete(inbox).where(~_WAITING, inbox.c.received_at < before))


def backlog(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(_WAITING)) or 0
