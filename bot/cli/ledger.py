"""`tddbot ledger`: looking after the server's database."""

import json
import os
import re
import sys
from pathlib import Path

from cyclopts import App
from sqlalchemy import URL, Connection, make_url

from bot.cli.commands import Flag, stopping
from bot.cli.store import existing_database, explained
from bot.ledger import directory, upkeep
from bot.ledger.database import connect, migrate
from bot.rules.referee.proofs.report import count

_stop = stopping("ledger")
_HOW_TO_NAME = "Give OWNER/NAME, or the id of one that is no longer installed."
app = App(name="ledger", help="Verify, export, copy and purge the server's database.")


@app.command
def verify() -> None:
    """Check every ledger's chain of hashes, and every text in the vault."""
    with explained(_stop), upkeep.snapshot(existing_database()) as db:
        _stop_if_damaged(db)
        print(f"{count(len(upkeep.units_in(db)), 'ledger')} and the vault are whole.")


@app.command
def export(repository: str | None = None, /) -> None:
    """Print the events, one JSON object a line. No probe's text is among them.

    Parameters
    ----------
    repository
        Only those of this one, given as OWNER/NAME or by its id.
    """
    with explained(_stop), upkeep.snapshot(existing_database()) as db:
        wanted = _id_of(db, repository) if repository else None
        units = [unit for unit in upkeep.units_in(db) if wanted in (None, unit.repository)]
        if wanted and not units:
            _stop(f"no event is stored of {repository}. {_HOW_TO_NAME}")
        for unit in units:
            home = directory.home_of(db, unit.repository)
            for row in upkeep.rows_of(db, unit):
                print(json.dumps({"repository": home and home.name, **row}))


@app.command
def copy(to: str, /) -> None:
    """Copy everything, the vault and the inbox too, into an empty database. The server may be running.

    Parameters
    ----------
    to
        The path of a SQLite file, or a database's URL.
    """
    os.umask(0o077)  # a copy holds the probes
    with explained(_stop), upkeep.snapshot(existing_database()) as source:
        url = make_url(to) if "://" in to else URL.create("sqlite", database=str(Path(to).resolve()))
        if (is_file := url.get_backend_name() == "sqlite") and url.database in (None, "", ":memory:"):
            _stop("that is not the address of a file. Give its path.")
        database = connect(url.render_as_string(hide_password=False))
        try:
            upkeep.require_no_strangers(database)
            if is_file:
                Path(url.database or "").chmod(0o600)
            migrate(database)
            with database.begin() as target:
                copied = upkeep.copy(source, target)
                _stop_if_damaged(target)
        except upkeep.Occupied:
            _stop("that database is not empty, so nothing was copied. Name a new one.")
        finally:
            # This moves SQLite's log into the file, which is all that a backup keeps.
            database.dispose()
    print(f"Copied and verified {count(copied, 'row')}.")


@app.command
def purge(repository: str, /, *, yes: Flag = False) -> None:
    """Delete all that is stored of a repository, once the App has been uninstalled there.

    Parameters
    ----------
    repository
        Its id, which is the number at the start of each `unit` in an export.
    yes
        Do it. Without this, it only counts.
    """
    with explained(_stop), existing_database().connect() as db:
        if home := directory.home_of(db, chosen := _id_of(db, repository)):
            _stop(f"the App is installed on {home.name}. Uninstall it there, and then purge {home.id}.")
        if not (rows := upkeep.purge(db, chosen)):
            _stop(f"nothing is stored of {repository}. {_HOW_TO_NAME}")
        if yes:
            db.commit()
    told = count(rows, "row")
    print(f"Deleted {told}." if yes else f"With --yes, this would delete {told} for good.")


def _id_of(db: Connection, given: str) -> int:
    if home := directory.named(db, given.strip()):
        return home.id
    if not re.fullmatch("[1-9][0-9]{0,17}", given.strip()):
        _stop(f"nothing is stored of {given}. {_HOW_TO_NAME}")
    return int(given)


def _stop_if_damaged(db: Connection) -> None:
    if faults := list(upkeep.faults(db)):
        sys.exit("\n".join(faults))
