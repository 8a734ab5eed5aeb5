"""Findings, canary and spend, over some days of many ledgers."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from bot.rules.findings import Severity
from bot.rules.probes.budget import Spending, used
from bot.rules.probes.canary import Canary, canaries
from bot.rules.probes.events import Scored, Spent
from bot.rules.probes.fold import Probing
from bot.rules.pull.stops import Stopped
from bot.rules.records import Entry
from bot.rules.referee.fold import State
from bot.rules.units import Unit

KINDS = (Stopped, Scored, Spent)
"""The only events that the figures need."""
DEFAULT_DAYS, MAX_DAYS = 30, 365


@dataclass(frozen=True)
class Spend:
    calls: int
    tokens: int
    dollars: float
    unpriced_calls: int


@dataclass(frozen=True)
class Tally:
    fail: int
    ask: int
    canary: Canary | None
    spend: Spend


@dataclass(frozen=True)
class Figures:
    total: Tally
    by_day: dict[date, Tally]
    findings_by_code: dict[str, int]
    canary_by_family: dict[str, Canary]
    spend_by_model: dict[str, Spend]


def first_moment(now: float, days: int) -> float:
    """Days are whole, in UTC, and today is the last."""
    return datetime.combine(day_of(now) - timedelta(days - 1), time(), UTC).timestamp()


def day_of(at: float) -> date:
    return datetime.fromtimestamp(at, UTC).date()


def figures(ledgers: Mapping[Unit, Sequence[Entry]], now: float, days: int) -> Figures:
    """`ledgers` hold the entries of KINDS since `first_moment`."""
    of_pulls = (entry for unit, entries in ledgers.items() if unit.kind == "pull" for entry in entries)
    found = [
        (entry.at, code, severity)
        for entry in of_pulls
        if isinstance(entry.event, Stopped)
        for code, severity in entry.event.findings.values()
    ]
    rest = [
        entry for entries in ledgers.values() for entry in entries if type(entry.event) in (Scored, Spent)
    ]
    found_on, rest_on, by_model = defaultdict(list), defaultdict(list), defaultdict(list)
    for at, _, severity in found:
        found_on[day_of(at)].append(severity)
    for entry in rest:
        rest_on[day_of(entry.at)].append(entry)
        if isinstance(entry.event, Spent):
            by_model[entry.event.call.model].append(entry)
    every_day = (day_of(now) - timedelta(ago) for ago in reversed(range(days)))
    spends = ((model, _spend(entries)) for model, entries in by_model.items())
    return Figures(
        _tally([severity for _, _, severity in found], rest),
        {day: _tally(found_on[day], rest_on[day]) for day in every_day},
        dict(Counter(sorted(code for _, code, _ in found)).most_common()),
        {family: canary for family, canary in _canaries(rest).items() if family},
        dict(sorted(spends, key=lambda each: (-each[1].dollars, each[0]))),
    )


def _tally(severities: Sequence[Severity], entries: Sequence[Entry]) -> Tally:
    return Tally(
        severities.count("fail"), severities.count("ask"), _canaries(entries).get(""), _spend(entries)
    )


def _canaries(entries: Sequence[Entry]) -> dict[str, Canary]:
    scores = {entry.event.job: entry.event for entry in entries if type(entry.event) is Scored}
    state = State()
    state.part(Probing).scores = scores
    return canaries([state])


def _spend(entries: Sequence[Entry]) -> Spend:
    calls = [(entry.at, entry.event.call) for entry in entries if type(entry.event) is Spent]
    total = used([Spending(calls)])
    unpriced = sum(call.dollars is None for _, call in calls)
    return Spend(len(calls), total.tokens, round(total.dollars, 6), unpriced)
