"""Each unit's events: appended, never changed, and chained by their hashes."""

import hashlib
import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

from sqlalchemy import Connection, bindparam, func, insert, select
from sqlalchemy.exc import IntegrityError

from bot import rules
from bot.ledger.tables import events
from bot.rules.records import Entry, Event, load
from bot.rules.units import Unit

# An event is loaded by its class's name, and any module of the rules may declare one.
for _module in pkgutil.walk_packages(rules.__path__, f"{rules.__name__}."):
    import_module(_module.name)

_AFTER = (
    select(events)
    .where(events.c.unit == bindparam("unit"), events.c.seq > bindparam("seq"))
    .order_by(events.c.seq)
)


class Overtaken(Exception):
    """Another writer appended first. Read again and decide again."""


class BrokenChain(Exception):
    """A stored event is not the one that was written."""


@dataclass(frozen=True)
class Chain:
    unit: Unit
    entries: Sequence[Entry]
    hash: str


def read(connection: Connection, unit: Unit) -> Chain:
    return read_on(connection, Chain(unit, (), ""))


def read_on(connection: Connection, chain: Chain) -> Chain:
    """The chain with whatever has been appended since it was read."""
    unit, entries, last = chain.unit, list(chain.entries), chain.hash
    for row in connection.execute(_AFTER, {"unit": str(unit), "seq": len(entries)}):
        last = _link(last, unit, row.seq, row.at, row.kind, row.body)
        if row.hash != last:
            raise BrokenChain(
                f"Event {row.seq} of {unit} was changed, or one before it removed. Restore a backup."
            )
        entries.append(Entry(row.at, load(Event, row.kind, row.body)))
    return Chain(unit, entries, last)


def units_with(
    connection: Connection,
    kind: type[Event],
    *,
    repository: int | None = None,
    since: float = 0,
    limit: int | None = None,
) -> list[Unit]:
    """Those that have had such an event, latest first."""
    query = select(events.c.unit).where(events.c.kind == kind.__name__, events.c.at >= since)
    if repository is not None:
        query = query.where(events.c.unit.startswith(f"{repository}/"))
    query = query.group_by(events.c.unit).order_by(func.max(events.c.at).desc()).limit(limit)
    return [Unit.parse(key) for key in connection.scalars(query)]


def append(connection: Connection, chain: Chain, new: Sequence[Event], at: float) -> None:
    last, rows = chain.hash, []
    for seq, event in enumerate(new, len(chain.entries) + 1):
        body = event.model_dump_json()
        last = _link(last, chain.unit, seq, at, event.kind, body)
        rows.append(
            {"unit": str(chain.unit), "seq": seq, "at": at, "kind": event.kind, "body": body, "hash": last}
        )
    try:
        if rows:
            connection.execute(insert(events), rows)
    except IntegrityError:
        raise Overtaken from None


def _link(previous: str, unit: Unit, seq: int, at: float, kind: str, body: str) -> str:
    return hashlib.sha256(f"{previous}\n{unit}\n{seq}\n{at:.3f}\n{kind}\n{body}".encode()).hexdigest()
