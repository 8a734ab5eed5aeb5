"""`tddbot ledger`, on both databases."""

import json
import os
import sqlite3
import stat
from contextlib import closing

import pytest
from sqlalchemy import select

from bot.cli.commands import app as tddbot
from bot.ledger import directory, events, inbox, notes, outbox, tables, vault
from bot.ledger.database import open_database
from bot.rules.effects import Dispatch
from bot.rules.referee.events import Claimed, Opened
from bot.rules.signals import Look, Mail
from bot.rules.units import Home, Summary, Unit

KEPT, GONE = 51, 5


@pytest.fixture
def database(database_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TDDBOT_DATABASE_URL", database_url)
    database = open_database(database_url)
    with database.begin() as db:
        directory.remember(db, Home(KEPT, 1, "acme/shop"), 0)
        for unit in (Unit.pull(KEPT, 5), Unit.pull(GONE, 1)):
            events.append(db, events.read(db, unit), [Opened(job="a"), Opened(job="界")], 1.8e9 + 0.123456)
            inbox.post(db, [Mail(unit, Look())], 10)
            outbox.add(db, unit, [Dispatch(job="a")])
            directory.file(db, unit, Summary("head", "main", False, True))
            notes.write(db, unit, Look())
            vault.keep(db, unit.repository, "a secret probe")
    umask = os.umask(0o022)
    yield database
    os.umask(umask)
    database.dispose()


@pytest.fixture
def ledger(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            tddbot(["ledger", *map(str, arguments)])
        printed = capsys.readouterr()
        return ended.value.code or 0, printed.out + printed.err

    return run


def contents(database):
    with database.begin() as db:
        return {table.name: set(db.execute(select(table))) for table in tables.metadata.sorted_tables}


def test_an_export_has_each_event_and_no_probe(database, ledger):
    code, printed = ledger("export", "ACME/shop")
    rows = [json.loads(line) for line in printed.splitlines()]
    assert [(row["repository"], json.loads(row["body"])["job"]) for row in rows] == [
        ("acme/shop", "a"),
        ("acme/shop", "界"),
    ]
    assert code == 0 and "secret" not in ledger("export")[1]
    assert "nothing is stored of acme/nope" in ledger("export", "acme/nope")[1]


def test_verify_names_all_that_is_damaged_and_copy_keeps_none_of_it(database, ledger, tmp_path):
    assert ledger("verify") == (0, "2 ledgers and the vault are whole.\n")
    with database.begin() as db:
        db.exec_driver_sql("UPDATE events SET at = 0 WHERE seq = 2 AND unit = '5/pull/1'")
        db.exec_driver_sql("UPDATE vault SET body = 'other' WHERE repository = 51")
    faults = ledger("verify")[0]
    assert "Event 2 of 5/pull/1" in faults and "The vault's entry" in faults
    assert ledger("copy", "copy.db")[0] == faults
    assert not any(contents(open_database(f"sqlite:///{tmp_path}/copy.db")).values())


def test_a_backup_is_whole_private_and_never_written_over(database, ledger, tmp_path):
    assert ledger("copy", "my copy.db") == (0, "Copied and verified 15 rows.\n")
    assert contents(open_database(f"sqlite:///{tmp_path}/my copy.db")) == contents(database)
    assert stat.S_IMODE((tmp_path / "my copy.db").stat().st_mode) == 0o600
    assert "is not empty" in ledger("copy", "my copy.db")[1]
    assert "Check its path or URL" in ledger("copy", "no/such/folder.db")[1]


def test_work_goes_on_in_a_copy_on_postgresql(database, ledger, cluster):
    unit, url = Unit.pull(KEPT, 5), cluster.new_database()
    with database.begin() as db:
        inbox.put_off(db, inbox.waiting(db, unit), 600, failed=True)
    assert ledger("copy", url)[0] == 0
    with open_database(url).begin() as db:
        inbox.post(db, [Mail(unit, Look())], 11)
        outbox.add(db, unit, [Dispatch(job="b")])
        assert (len(inbox.waiting(db, unit)), len(outbox.pending(db, unit))) == (2, 2)


def test_purge_takes_one_uninstalled_repository_and_only_when_told(database, ledger):
    before = contents(database)
    assert "Uninstall it there" in ledger("purge", "acme/shop", "--yes")[1]
    assert "would delete 7 rows" in ledger("purge", GONE)[1] and contents(database) == before
    assert ledger("purge", GONE, "--yes") == (0, "Deleted 7 rows.\n")
    left = [row for rows in contents(database).values() for row in rows]
    assert len(left) == 8 and all(str(KEPT) in str(row) for row in left)


def test_purge_takes_a_repositorys_runs_and_no_note_of_another(database, ledger):
    theirs = [f"{KEPT}/pull/5 wake {GONE}", f"{KEPT} head tdd (into {GONE}/x)", f"0/installation/{GONE}"]
    with database.begin() as db:
        for key in (*theirs, GONE, f"pulls {GONE}", f"{GONE} head tdd", "7/repository/", "comments 7"):
            notes.write(db, key, Look())
        for run, unit in enumerate((Unit.pull(KEPT, 5), Unit.pull(GONE, 1))):
            events.append(db, events.read(db, unit), [Claimed(job="a", run=run)], 1.8e9)
            directory.bind(db, run, "a")
    assert [ledger("purge", each, "--yes")[0] for each in (GONE, 7, 7, 0)] == [0, 0, 2, 2]
    left = contents(database)
    assert {row.key for row in left["notes"]} == {f"Look {key}" for key in (*theirs, f"{KEPT}/pull/5")}
    assert left["runs"] == {(0, "a")}


@pytest.mark.parametrize("database_url", ["sqlite:///source.db"])
def test_a_copy_goes_where_it_is_told_and_into_nobodys_tables(database, ledger, tmp_path):
    with closing(sqlite3.connect("theirs.db")) as theirs:
        theirs.execute("CREATE TABLE orders (id)")
        assert "is not empty" in ledger("copy", "theirs.db")[1]
        assert theirs.execute("SELECT name FROM sqlite_master").fetchall() == [("orders",)]
    assert "is not the address" in ledger("copy", "sqlite://")[1]
    (made := tmp_path / "50%25 done?.db").touch(0o644)
    assert ledger("copy", made)[0] == 0
    assert made.stat().st_size and stat.S_IMODE(made.stat().st_mode) == 0o600
