"""Work on the whole database: checking it, copying it, and purging a repository."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, Engine, RowMapping, delete, func, insert, inspect, select

from bot.ledger import events, tables, vault
from bot.rules.referee.events import Claimed
from bot.rules.units import Unit

_ROWS_AT_ONCE = 1000


class Occupied(Exception):
    """The database to be copied into holds rows already, or another program's tables."""


@contextmanager
def snapshot(database: Engine) -> Iterator[Connection]:
    """Every table as of one moment, while servers go on writing."""
    with database.connect() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def units_in(connection: Connection) -> list[Unit]:
    keys = connection.scalars(select(tables.events.c.unit).distinct())
    return [Unit.parse(key) for key in sorted(keys)]


def faults(connection: Connection) -> Iterator[str]:
    for unit in units_in(connection):
        try:
            events.read(connection, unit)
        except events.BrokenChain as error:
            yield str(error)
    for row in connection.execute(select(tables.vault.c.repository, tables.vault.c.hash)).all():
        try:
            vault.take(connection, row.repository, row.hash)
        except vault.Damaged as error:
            yield str(error)


def rows_of(connection: Connection, unit: Unit) -> list[RowMapping]:
    stored = tables.events
    query = select(stored).where(stored.c.unit == str(unit)).order_by(stored.c.seq)
    return list(connection.execute(query).mappings())


def require_no_strangers(target: Engine) -> None:
    """Ask before migrating it. Raises Occupied."""
    if (names := set(inspect(target).get_table_names())) and not names >= {"events", "vault"}:
        raise Occupied


def copy(source: Connection, target: Connection) -> int:
    """The number of rows. Raises Occupied."""
    every, copied = tables.metadata.sorted_tables, 0
    if any(target.execute(select(table).limit(1)).first() for table in every):
        raise Occupied
    for table in every:
        found = source.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE))
        for rows in found.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in rows])
            copied += len(rows)
    for table in (tables.inbox, tables.outbox) if target.dialect.name == "postgresql" else ():
        counter = func.pg_get_serial_sequence(table.name, "id")
        target.execute(select(func.setval(counter, func.coalesce(func.max(table.c.id), 1))))
    return copied


def purge(connection: Connection, repository: int) -> int:
    """The number of rows."""
    stored = tables.events.c
    claims = select(stored.body).where(
        stored.unit.startswith(f"{repository}/"), stored.kind == Claimed.__name__
    )
    runs = [Claimed.model_validate_json(body).run for body in connection.scalars(claims)]
    # As in `Cursor pulls 5`, `Setup 5`, `Queued 5/pull/1` or `Told 9/issue/1 5/pull/1`, and not `... wake 5`.
    key = rf"^\w+ ([a-z]+ {repository}$|{repository}($|[ /])|\S+ {repository}/\w+/\d+$)"
    chosen = [
        *((t, t.c.unit.startswith(f"{repository}/")) for t in (tables.events, tables.inbox, tables.outbox)),
        *((t, t.c.repository == repository) for t in (tables.units, tables.vault)),
        *(
            (tables.runs, tables.runs.c.id.in_(runs[at : at + _ROWS_AT_ONCE]))
            for at in range(0, len(runs), _ROWS_AT_ONCE)
        ),
        (tables.notes, tables.notes.c.key.regexp_match(key)),
    ]
    return sum(connection.execute(delete(table).where(where)).rowcount for table, where in chosen)
