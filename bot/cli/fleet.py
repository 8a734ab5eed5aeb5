"""`tddbot fleet` and `tddbot log`: what the server is working on, read from its ledger."""

import json
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from bot.cli.commands import AsJson, stopping
from bot.cli.store import existing_database, explained, names_of, unit_named
from bot.cli.terminal import plain
from bot.ledger import overview
from bot.rules.overview.rows import Row
from bot.rules.overview.timeline import timeline
from bot.rules.units import Unit


def fleet(repository: str | None = None, /, *, as_json: AsJson = False) -> None:
    """List the open pull requests and roadmaps, with those that wait for an answer first.

    Parameters
    ----------
    repository
        OWNER/REPO. All of them if left out.
    as_json
        Print one JSON object.
    """
    with explained(stopping("fleet")), existing_database().begin() as db:
        names = names_of(db, None)
        rows = [overview.row_of(db, each) for each in overview.live(db, names_of(db, repository))]
        if as_json:
            print(json.dumps({"units": [_as_object(row, names) for row in rows]}, indent=2))
        else:
            _print([line for row in rows for line in _lines(row, names)] or ["Nothing is open."])


def _name(unit: Unit | None, names: Mapping[int, str]) -> str | None:
    return f"{names[unit.repository]}#{unit.name}" if unit and unit.repository in names else None


def _lines(row: Row, names: Mapping[int, str]) -> Iterator[str]:
    yield f"{row.status:<10}  {_name(row.unit, names)}  {row.headline}"
    yield from (f"{'':<12}{each.id}: {each.state}" for each in row.milestones)


def _as_object(row: Row, names: Mapping[int, str]) -> dict[str, object]:
    return {
        "unit": _name(row.unit, names),
        **{name: getattr(row, name) for name in ("kind", "title", "author", "status", "headline")},
        "head": (row.pull and row.pull.head) or None,
        "changed_at": _time(row.changed_at),
        "questions": [{"id": question.label, "text": question.text} for question in row.questions],
        "milestones": [vars(each) | {"unit": _name(each.unit, names)} for each in row.milestones],
    }


def log(unit: str, /, *, as_json: AsJson = False) -> None:
    """Show the ledger of a pull request, a roadmap or a milestone, oldest first.

    Parameters
    ----------
    unit
        OWNER/REPO#NUMBER, or its URL.
    as_json
        Print one JSON object.
    """
    with explained(stopping("log")), existing_database().begin() as db:
        moments = timeline(unit_named(db, unit)[1].entries)
        if as_json:
            print(json.dumps({"entries": [{"at": _time(m.at), "text": m.text} for m in moments]}, indent=2))
        else:
            _print([f"{_time(each.at)}  {' '.join(each.text.split())}" for each in moments])


def _time(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _print(lines: list[str]) -> None:
    print(plain("\n".join(lines)))
