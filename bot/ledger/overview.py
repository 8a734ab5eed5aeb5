"""Reading across ledgers, for the dashboard and the terminal. Only the units that are shown get folded."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, case, func, select

from bot.ledger import events as ledger
from bot.ledger.tables import events, inbox, units
from bot.rules.overview import figures
from bot.rules.overview.rows import Kind, Row, milestone_of, pull_row, roadmap_row
from bot.rules.pull import decide  # noqa: F401 (an event can be loaded only once its class is imported)
from bot.rules.questions import Answered, Asked, Withdrawn
from bot.rules.records import Entry, Event, load
from bot.rules.referee.fold import State, fold
from bot.rules.roadmap.audit import Post
from bot.rules.roadmap.events import Begun
from bot.rules.roadmap.fold import Roadmap
from bot.rules.roadmap.schedule import Schedule
from bot.rules.units import Unit


@dataclass(frozen=True)
class Live:
    """An open pull request or roadmap."""

    unit: Unit
    questions: int
    changed_at: float
    length: int
    """Of its ledger. Equal values therefore have equal rows."""


def live(db: Connection, repositories: Collection[int]) -> list[Live]:
    """Those that wait for an answer first, and then the latest to change."""
    of_questions = events.c.kind.in_([kind.__name__ for kind in (Asked, Answered, Withdrawn)])
    still_open = func.sum(case((events.c.kind == Asked.__name__, 1), else_=-1))
    tally = select(events.c.unit, still_open).where(of_questions).group_by(events.c.unit)
    questions = dict(db.execute(tally.having(still_open > 0)).all())
    newest = (
        select(column).where(events.c.unit == units.c.unit).order_by(events.c.seq.desc()).limit(1)
        for column in (events.c.at, events.c.seq)
    )
    is_roadmap = units.c.unit.in_(select(events.c.unit).where(events.c.kind == Begun.__name__))
    query = select(units.c.unit, *(each.scalar_subquery() for each in newest)).where(
        units.c.open, units.c.repository.in_(repositories), units.c.unit.contains("/pull/") | is_roadmap
    )
    found = (Live(Unit.parse(key), questions.get(key, 0), at or 0, seq) for key, at, seq in db.execute(query))
    return sorted(found, key=lambda each: (not each.questions, -each.changed_at, str(each.unit)))


def row_of(db: Connection, each: Live) -> Row:
    """One damaged ledger must not hide the rest of the fleet."""
    try:
        found = describe(db, each.unit)
    except ledger.BrokenChain:
        found = None
    damaged = "Its ledger is damaged. Run `tddbot ledger verify`."
    kind: Kind = "pull request" if each.unit.kind == "pull" else "roadmap"
    return found[0] if found else Row(each.unit, kind, "", "error", damaged, each.changed_at)


def numbered(db: Connection, repository: int, number: int) -> tuple[Row, State] | None:
    """Pull requests and issues share their numbers."""
    return describe(db, Unit.pull(repository, number)) or describe(db, Unit(repository, "issue", str(number)))


def describe(db: Connection, unit: Unit) -> tuple[Row, State] | None:
    state = fold(ledger.read(db, unit).entries)
    if unit.kind == "pull":
        row = pull_row(unit, state, state.pull) if state.pull else None
    elif enlisted := state.part(Post).enlisted:
        row = _milestone_row(db, unit, Unit.parse(enlisted.roadmap), enlisted.milestone)
    else:
        row = roadmap_row(unit, state, state.pull) if state.pull else None
    return (row, state) if row else None


def _milestone_row(db: Connection, unit: Unit, roadmap: Unit, name: str) -> Row | None:
    state = fold(ledger.read(db, roadmap).entries)
    # The roadmap's repository may have been purged.
    if state.pull is None or (step := state.part(Roadmap).steps.get(name)) is None:
        return None
    told = milestone_of(Schedule(state, state.pull.config), step)
    return Row(unit, "milestone", told.title, told.status, f"Milestone {name}: {told.state}", step.changed_at)


def sum_up(db: Connection, repositories: Collection[int], now: float, days: int) -> figures.Figures:
    query = select(events.c.unit, events.c.at, events.c.kind, events.c.body).where(
        events.c.kind.in_([kind.__name__ for kind in figures.KINDS]),
        events.c.at >= figures.first_moment(now, days),
    )
    ours, ledgers = set(map(str, repositories)), defaultdict(list)
    for key, at, kind, body in db.execute(query.order_by(events.c.at)):
        if key.partition("/")[0] in ours:
            ledgers[key].append(Entry(at, load(Event, kind, body)))
    return figures.figures({Unit.parse(key): entries for key, entries in ledgers.items()}, now, days)


def is_in_the_inbox(db: Connection, key: str) -> bool:
    return db.scalar(select(inbox.c.offer_at).where(inbox.c.key == key)) is not None
