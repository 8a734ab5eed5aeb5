"""`tddbot fleet` and `tddbot log`: what the server is working on, read from its ledger."""

import json
from datetime import UTC, datetime

from sqlalchemy import Connection

from bot.cli.main import AsJson, stopping
from bot.cli.store import existing_database, explained, pull_named
from bot.cli.terminal import plain
from bot.ledger import directory, events
from bot.rules.pull.history import history
from bot.rules.pull.standing import standing
from bot.rules.referee.fold import fold
from bot.rules.units import Home, Unit


def fleet(*, as_json: AsJson = False) -> None:
    """List the open pull requests, with those that wait for an answer first.

    Parameters
    ----------
    as_json
        Print one JSON object.
    """
    with explained(stopping("fleet")), existing_database().begin() as db:
        live = [(home, unit) for home in directory.homes(db) for unit in directory.open_units(db, home.id)]
        rows = [row for home, unit in live if unit.kind == "pull" and (row := _row(db, home, unit))]
    rows.sort(key=lambda row: not row["questions"])
    lines = [plain(f"{row['status']:<10}  {row['pull']}  {row['headline']}") for row in rows]
    print(
        json.dumps({"pulls": rows}, indent=2) if as_json else "\n".join(lines) or "No pull request is open."
    )


def _row(db: Connection, home: Home, unit: Unit) -> dict[str, object] | None:
    state = fold(events.read(db, unit).entries)
    if state.pull is None:
        return None
    now = standing(state, state.pull)
    return {
        "pull": f"{home.name}#{unit.name}",
        "head": state.pull.head,
        "status": now.status,
        "headline": now.headline,
        "questions": [question.label for question in now.questions],
    }


def log(pull: str, /, *, as_json: AsJson = False) -> None:
    """Show a pull request's verdicts and decisions, oldest first.

    Parameters
    ----------
    pull
        OWNER/REPO#NUMBER, or its URL.
    as_json
        Print one JSON object.
    """
    with explained(stopping("log")), existing_database().begin() as db:
        entries = events.read(db, pull_named(db, pull)).entries
    told = [(f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%SZ}", text) for at, text in history(entries)]
    lines = [plain(f"{at}  {' '.join(text.split())}") for at, text in told]
    as_object = {"entries": [{"at": at, "text": text} for at, text in told]}
    print(json.dumps(as_object, indent=2) if as_json else "\n".join(lines) or "It has no verdict yet.")
