"""Opening the database and bringing its schema up to date."""

from sqlite3 import Connection as SqliteConnection

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, Engine, Table, create_engine, event
from sqlalchemy.dialects import postgresql, sqlite

_MIGRATING = 0x746464626F74


def open_database(url: str) -> Engine:
    engine = create_engine(url, pool_pre_ping=True, pool_size=10, max_overflow=50, hide_parameters=True)
    if engine.dialect.name == "sqlite":
        event.listen(engine, "connect", _make_durable)
    config = Config()
    config.set_main_option("script_location", "bot.ledger:migrations")
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            # Python's driver would commit each CREATE by itself, and a crash would leave half a schema.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            # Nodes that start together take turns.
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATING})")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
    return engine


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has the ON CONFLICT methods."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def put(connection: Connection, table: Table, **row: object) -> None:
    keys = list(table.primary_key)
    connection.execute(
        upsert(connection, table).values(row).on_conflict_do_update(index_elements=keys, set_=row)
    )


def _make_durable(connection: SqliteConnection, _: object) -> None:
    for pragma in ("busy_timeout = 30000", "journal_mode = WAL", "synchronous = FULL"):
        connection.execute(f"PRAGMA {pragma}")
