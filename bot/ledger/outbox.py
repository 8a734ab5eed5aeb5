"""Effects that are committed but not yet carried out."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from bot.ledger.tables import outbox
from bot.rules.records import Effect, load
from bot.rules.units import Unit

_PENDING = select(outbox).where(outbox.c.unit == bindparam("unit")).order_by(outbox.c.id)


@dataclass(frozen=True)
class Errand:
    id: int
    effect: Effect
    tried: bool
    """An earlier attempt may have gone through."""


def add(connection: Connection, unit: Unit, effects: Sequence[Effect]) -> None:
    for effect in effects:
        row = {"unit": str(unit), "kind": effect.kind, "body": effect.model_dump_json(), "tried": False}
        connection.execute(insert(outbox), row)


def pending(connection: Connection, unit: Unit) -> list[Errand]:
    rows = connection.execute(_PENDING, {"unit": str(unit)})
    return [Errand(row.id, load(Effect, row.kind, row.body), row.tried) for row in rows]


def mark_tried(connection: Connection, errand: Errand) -> None:
    connection.execute(update(outbox).where(outbox.c.id == errand.id).values(tried=True))


def finish(connection: Connection, errand: Errand) -> None:
    connection.execute(delete(outbox).where(outbox.c.id == errand.id))
