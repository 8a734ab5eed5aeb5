"""Signals wait here until their unit has been settled, so a crash loses none."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, func, select, update

from bot.ledger import directory
from bot.ledger.database import add_new
from bot.ledger.tables import inbox
from bot.rules.records import Signal, load
from bot.rules.signals import Mail, Nudge, Poll, Sweep
from bot.rules.units import MODELS, Home, Unit

BATCH = 500
_WAITING = inbox.c.offer_at.is_not(None)
_DUE = inbox.c.offer_at <= bindparam("now")
_DUE_LANES = (
    select(inbox.c.lane).where(_WAITING, _DUE).group_by(inbox.c.lane).order_by(func.min(inbox.c.offer_at))
)
_DUE_IN_LANE = (
    select(inbox.c.unit)
    .where(_WAITING, _DUE, inbox.c.lane == bindparam("lane"), inbox.c.unit.not_in(bindparam("besides")))
    .order_by(inbox.c.offer_at)
    .limit(BATCH)
)
_LETTERS = select(inbox).where(inbox.c.unit == bindparam("unit"), _WAITING).order_by(inbox.c.id).limit(BATCH)
_IF_WAITING = select(inbox.c.id).where(inbox.c.id == bindparam("id"), _WAITING)


@dataclass(frozen=True)
class Letter:
    id: int
    signal: Signal
    failures: int
    due_at: float


def post(connection: Connection, mail: Sequence[Mail], now: float) -> None:
    homes = {each: directory.home_of(connection, each) for each in {each.unit.repository for each in mail}}
    rows = [
        {
            "key": each.key,
            "unit": str(each.unit),
            "kind": each.signal.kind,
            "body": each.signal.model_dump_json(),
            "lane": _lane(each, homes[each.unit.repository]),
        }
        | {"received_at": now, "offer_at": now, "failures": 0}
        for each in mail
    ]
    add_new(connection, inbox, rows)


def _lane(mail: Mail, home: Home | None) -> str:
    """Letters wait in line only behind others of their kind, from their own installation."""
    if mail.unit.kind == MODELS:
        kind = MODELS
    elif isinstance(mail.signal, Nudge):
        kind = "verdicts"
    elif isinstance(mail.signal, Sweep | Poll) and mail.key is None:
        kind = "sweeps"
    else:
        kind = "news"
    if mail.unit.kind == "installation":
        return f"{kind} {mail.unit.name}"
    return f"{kind} {home.installation if home else 0}"


def has(connection: Connection, key: str) -> bool:
    return connection.scalar(select(inbox.c.id).where(inbox.c.key == key)) is not None


def due_lanes(connection: Connection, now: float) -> list[str]:
    """The one that has waited longest comes first."""
    return list(connection.scalars(_DUE_LANES, {"now": now}))


def due_in(connection: Connection, lane: str, now: float, besides: Collection[str]) -> list[str]:
    """The units at the front of a lane."""
    keys = connection.scalars(_DUE_IN_LANE, {"lane": lane, "now": now, "besides": list(besides)})
    return list(dict.fromkeys(keys))


def waiting(connection: Connection, unit: Unit) -> list[Letter]:
    return [
        Letter(row.id, load(Signal, row.kind, row.body), row.failures, row.offer_at)
        for row in connection.execute(_LETTERS, {"unit": str(unit)})
    ]


def is_waiting(connection: Connection, letter: Letter) -> bool:
    return connection.scalar(_IF_WAITING, {"id": letter.id}) is not None


def finish(connection: Connection, letters: Sequence[Letter]) -> None:
    """Only a key is worth keeping, to know a repeat by."""
    chosen = inbox.c.id.in_([letter.id for letter in letters])
    connection.execute(delete(inbox).where(chosen, inbox.c.key.is_(None)))
    connection.execute(update(inbox).where(chosen).values(offer_at=None, body=""))


def put_off(connection: Connection, letters: Sequence[Letter], until: float, *, failed: bool) -> None:
    """Not one that another node has finished meanwhile, which has no body left to read."""
    chosen = inbox.c.id.in_([letter.id for letter in letters]) & _WAITING
    connection.execute(
        update(inbox).where(chosen).values(offer_at=until, failures=inbox.c.failures + int(failed))
    )


def put_off_unread(connection: Connection, unit: Unit, until: float) -> None:
    connection.execute(update(inbox).where(inbox.c.unit == str(unit), _WAITING).values(offer_at=until))


def prune(connection: Connection, before: float) -> None:
    connection.execute(delete(inbox).where(~_WAITING, inbox.c.received_at < before))


def backlog(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(_WAITING)) or 0
