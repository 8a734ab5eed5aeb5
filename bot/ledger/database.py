"""Opening the database and bringing its schema up to date."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from sqlite3 import Connection as SqliteConnection

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, Engine, Insert, Table, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite

_MIGRATING = 0x746464626F74
_INSERTS: dict[str, Callable[[Table], sqlite.Insert | postgresql.Insert]] = {
    "sqlite": sqlite.insert,
    "postgresql": postgresql.insert,
}


def open_database(url: str) -> Engine:
    engine = connect(url)
    migrate(engine)
    return engine


def connect(url: str) -> Engine:
    is_sqlite = make_url(url).get_backend_name() == "sqlite"
    engine = create_engine(
        url, pool_pre_ping=not is_sqlite, pool_size=20, max_overflow=40, hide_parameters=True
    )
    if is_sqlite:
        event.listen(engine, "connect", _make_durable)
    return engine


def migrate(engine: Engine, revision: str = "head") -> None:
    config = Config()
    config.set_main_option("script_location", "bot.ledger:migrations")
    with engine.begin() as connection:
        # This also keeps SQLite's driver from committing each CREATE by itself, to leave half a schema.
        lock(connection, _MIGRATING)
        config.attributes["connection"] = connection
        command.upgrade(config, revision)


def lock(connection: Connection, key: int) -> None:
    """Transactions that begin with the same key take turns, on whichever node."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({key:d})")


def add_new(connection: Connection, table: Table, rows: Sequence[Mapping[str, object]]) -> None:
    """A row whose key is taken is left out."""
    if rows:
        connection.execute(_adding(connection.dialect.name, table), rows)


def put(connection: Connection, table: Table, **row: object) -> None:
    connection.execute(_replacing(connection.dialect.name, table), row)


# Building a statement takes longer than running it, which is why the busiest are all built once.
@cache
def _adding(dialect: str, table: Table) -> Insert:
    return _INSERTS[dialect](table).on_conflict_do_nothing()


@cache
def _replacing(dialect: str, table: Table) -> Insert:
    statement = _INSERTS[dialect](table)
    return statement.on_conflict_do_update(
        index_elements=list(table.primary_key), set_=dict(statement.excluded)
    )


def _make_durable(connection: SqliteConnection, _: object) -> None:
    for pragma in ("busy_timeout = 30000", "journal_mode = WAL", "synchronous = FULL"):
        connection.execute(f"PRAGMA {pragma}")
