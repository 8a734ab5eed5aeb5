"""Each migration runs on a database with rows in every table. A new one needs no new test."""

import json
from pathlib import Path

from alembic.script import ScriptDirectory
from sqlalchemy import Column, MetaData, Table, Text, insert, select

from bot.ledger import events, migrations, upkeep
from bot.ledger.database import connect, migrate
from bot.rules.pull.standing import standing
from bot.rules.referee.fold import fold

SCRIPTS = ScriptDirectory(Path(migrations.__file__).parent)
REVISIONS = [each.revision for each in SCRIPTS.walk_revisions()][::-1]
FIRST_EVENTS = Path(__file__).with_name("first_events.jsonl")
"""A pull request's ledger as the first schema held it. Never regenerate it: migrate it."""


def tables_of(db):
    found = MetaData()
    found.reflect(db)
    return {name: table for name, table in found.tables.items() if name != "alembic_version"}


def contents(db):
    return {name: db.execute(select(table)).mappings().all() for name, table in tables_of(db).items()}


def fill(db, number):
    """Two rows for each table but that of events, one with every null that it allows."""
    for table in (table for name, table in tables_of(db).items() if name != "events"):
        for nth in (2 * number, 2 * number + 1):
            values = {int: nth, float: nth + 0.5, bool: nth % 2 == 0, str: f"界 {nth}"}
            row = {
                each.name: None if each.nullable and nth % 2 else values[each.type.python_type]
                for each in table.c
            }
            db.execute(insert(table), row)


def test_every_migration_keeps_every_row(database_url):
    database = connect(database_url)
    # Before the first, the only rows are other programs'.
    Table("neighbour", MetaData(), Column("note", Text)).create(database)
    for number, revision in enumerate(REVISIONS, 1):
        with database.begin() as db:
            fill(db, number)
            before = contents(db)
        migrate(database, revision)
        with database.begin() as db:
            after = contents(db)
            if number == 1:
                db.execute(
                    insert(tables_of(db)["events"]),
                    list(map(json.loads, FIRST_EVENTS.read_text().splitlines())),
                )
        for name in before.keys() - {"events"}:
            assert len(after[name]) == len(before[name]), f"migration {revision} lost rows of {name}"
            for column in before[name][0].keys() & after[name][0].keys():
                had, has = ({row[column] for row in rows[name]} - {None} for rows in (before, after))
                assert had <= has, f"migration {revision} changed {name}.{column}"

    with database.begin() as db:
        fill(db, 0)
    migrate(database)
    with database.begin() as db:
        (unit,) = upkeep.units_in(db)
        state = fold(events.read(db, unit).entries)
    assert standing(state, state.pull).headline == "Passed, with 1 finding accepted"
    database.dispose()
