"""Where things are: repositories by installation, units by head, and runs by job."""

from collections.abc import Collection
from dataclasses import asdict

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, select, update

from bot.ledger.database import add_new, put
from bot.ledger.tables import repositories, runs, units
from bot.rules.units import Home, Summary, Unit

_HOME = select(repositories).where(repositories.c.id == bindparam("id"))


def remember(connection: Connection, home: Home, now: float) -> None:
    put(connection, repositories, **vars(home), seen_at=now)


def home_of(connection: Connection, repository: int) -> Home | None:
    row = connection.execute(_HOME, {"id": repository}).first()
    return Home(row.id, row.installation, row.name) if row else None


def homes(connection: Connection) -> list[Home]:
    rows = connection.execute(select(repositories).order_by(repositories.c.name))
    return [Home(row.id, row.installation, row.name) for row in rows]


def named(connection: Connection, name: str) -> Home | None:
    found = select(repositories.c.id).where(func.lower(repositories.c.name) == name.lower())
    repository = connection.scalar(found.order_by(repositories.c.seen_at.desc()))
    return None if repository is None else home_of(connection, repository)


def repositories_of(connection: Connection, installation: int) -> set[int]:
    return set(
        connection.scalars(select(repositories.c.id).where(repositories.c.installation == installation))
    )


def forget_other_installations(connection: Connection, installed: Collection[int], listed_at: float) -> None:
    gone = set(connection.scalars(select(repositories.c.installation).distinct())) - set(installed)
    for installation in gone:
        forget_unseen(connection, installation, listed_at)


def forget_unseen(connection: Connection, installation: int, listed_at: float) -> None:
    """One that a webhook told of while GitHub's list was being read is kept."""
    unseen = repositories.c.seen_at < listed_at
    connection.execute(delete(repositories).where(repositories.c.installation == installation, unseen))


def file(connection: Connection, unit: Unit, summary: Summary) -> None:
    """The unit is due until `rest`, so the sweep comes back to work that was left half done."""
    put(connection, units, unit=str(unit), repository=unit.repository, due_at=0, **asdict(summary))


def rest(connection: Connection, unit: Unit, until: float | None) -> None:
    connection.execute(update(units).where(units.c.unit == str(unit)).values(due_at=until))


def put_off(connection: Connection, unit: Unit, until: float) -> None:
    """If the sweep would come back to it sooner."""
    connection.execute(
        update(units).where(units.c.unit == str(unit), units.c.due_at < until).values(due_at=until)
    )


def summary_of(connection: Connection, unit: Unit) -> Summary | None:
    row = connection.execute(select(units).where(units.c.unit == str(unit))).first()
    return Summary(row.head, row.base_branch, row.draft, row.open) if row else None


def open_units(connection: Connection, repository: int, **where: str) -> list[Unit]:
    return _units(
        connection, repository, units.c.open, *(units.c[name] == value for name, value in where.items())
    )


def due_units(connection: Connection, repository: int, now: float) -> list[Unit]:
    return _units(connection, repository, units.c.due_at <= now)


def is_due(connection: Connection, unit: Unit, now: float) -> bool:
    due_at = connection.scalar(select(units.c.due_at).where(units.c.unit == str(unit)))
    return due_at is not None and due_at <= now


def bind(connection: Connection, run: int, job: str) -> bool:
    """False if the run already belongs to another job."""
    add_new(connection, runs, [{"id": run, "job": job}])
    return bool(connection.scalar(select(runs.c.job).where(runs.c.id == run)) == job)


def _units(connection: Connection, repository: int, *conditions: ColumnElement[bool]) -> list[Unit]:
    query = select(units.c.unit).where(units.c.repository == repository, *conditions).order_by(units.c.unit)
    return [Unit.parse(key) for key in connection.scalars(query)]
