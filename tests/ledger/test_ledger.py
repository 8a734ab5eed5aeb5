import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.ledger import events, inbox, tables
from bot.ledger.database import open_database
from bot.rules.referee.events import Opened
from bot.rules.signals import Look, Mail, Poll
from bot.rules.units import Unit
from tests.ledger.due import due_units

UNIT = Unit.pull(5_000_000_000, 1)


@pytest.fixture
def db(database_url):
    with (database := open_database(database_url)).connect() as connection:
        yield connection
    database.dispose()


def append(db, *jobs):
    events.append(db, events.read(db, UNIT), [Opened(job=job) for job in jobs], 1_800_000_000.123456)


def test_the_migrations_build_the_tables_that_the_code_uses(db):
    assert compare_metadata(MigrationContext.configure(db), tables.metadata) == []


def test_events_come_back_in_order_after_a_restart(database_url):
    for jobs in (["a", "界\0"], ["c"]):
        with open_database(database_url).begin() as db:
            append(db, *jobs)
    with open_database(database_url).begin() as db:
        assert [entry.event.job for entry in events.read(db, UNIT).entries] == ["a", "界\0", "c"]


def test_two_writers_cannot_fork_a_ledger(db):
    seen = events.read(db, UNIT)
    append(db, "first")
    with pytest.raises(events.Overtaken):
        events.append(db, seen, [Opened(job="second")], 0)


@pytest.mark.parametrize(
    "tampering",
    [
        """UPDATE events SET body = '{"job":"x"}' WHERE seq = 2""",
        "UPDATE events SET at = 0 WHERE seq = 1",
        "UPDATE events SET kind = 'Abandoned' WHERE seq = 3",
        "DELETE FROM events WHERE seq = 2",
    ],
)
def test_a_changed_ledger_is_not_believed(db, tampering):
    append(db, "a", "b", "c")
    db.exec_driver_sql(tampering)
    with pytest.raises(events.BrokenChain):
        events.read(db, UNIT)


def test_a_key_is_accepted_once_until_it_is_pruned(db):
    mail = [Mail(UNIT, Look(), "guid")]
    inbox.post(db, mail * 2, 10)
    inbox.prune(db, before=20)
    (letter,) = inbox.waiting(db, UNIT)
    inbox.finish(db, [letter])
    inbox.post(db, mail, 11)
    assert inbox.waiting(db, UNIT) == []

    inbox.prune(db, before=20)
    assert not inbox.has(db, "guid")


def test_a_letter_is_due_until_it_is_handled_or_put_off(db):
    units = [Unit.pull(UNIT.repository, number) for number in (1, 2, 3)]
    inbox.post(db, [Mail(unit, Poll()) for unit in units], 10)
    inbox.finish(db, inbox.waiting(db, units[0]))
    inbox.put_off(db, inbox.waiting(db, units[1]), 12, failed=True)
    assert [due_units(db, now) for now in (9, 11, 12)] == [
        [],
        [str(units[2])],
        [str(units[2]), str(units[1])],
    ]
