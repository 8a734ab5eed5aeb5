"""`tddbot ledger`: looking after the server's database."""

import json
import os
import sys
from pathlib import Path

from cyclopts import App
from sqlalchemy import Connection

from bot.cli.main import Flag, stopping
from bot.cli.store import existing_database, explained
from bot.ledger import directory, upkeep
from bot.ledger.database import open_database
from bot.rules.referee.proofs.report import count

_stop = stopping("ledger")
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
        for unit in (unit for unit in upkeep.units_in(db) if wanted in (None, unit.repository)):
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
    url = to if "://" in to else f"sqlite:///{Path(to).resolve()}"
    with (
        explained(_stop),
        upkeep.snapshot(existing_database()) as source,
        open_database(url).begin() as target,
    ):
        try:
            copied = upkeep.copy(source, target)
        except upkeep.Occupied:
            _stop("that database is not empty, so nothing was copied. Name a new one.")
        _stop_if_damaged(target)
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
        rows = count(upkeep.purge(db, chosen), "row")
        if yes:
            db.commit()
    print(f"Deleted {rows}." if yes else f"With --yes, this would delete {rows} for good.")


def _id_of(db: Connection, given: str) -> int:
    if home := directory.named(db, given.strip()):
        return home.id
    known = {str(unit.repository): unit.repository for unit in upkeep.units_in(db)}
    if given.strip() not in known:
        _stop(f"nothing is stored of {given}. Give OWNER/NAME, or the id of one that is no longer installed.")
    return known[given.strip()]


def _stop_if_damaged(db: Connection) -> None:
    if faults := list(upkeep.faults(db)):
        sys.exit("\n".join(faults))
