"""Settling a unit: hand it its waiting signals, and put them off if that fails."""

import time
from collections.abc import Callable, Sequence

import structlog
from sqlalchemy import Connection

from bot.github.client import GitHubError, Rank, RateLimited, Unavailable
from bot.ledger import directory, inbox, notes
from bot.rules.model import Model
from bot.rules.records import Signal
from bot.rules.signals import Look, Mail
from bot.rules.units import MODELS, Unit
from bot.server import sweep
from bot.server.metrics import SETTLES
from bot.server.pacing import HOUR, Paced
from bot.server.probes.consult import consult
from bot.server.referee import attend
from bot.server.roadmap.issues import issue
from bot.server.services import Later, Services

MAX_FAILURES = 12
"""For anything but an outage, which is waited out however long it lasts."""
MAX_PAUSE_SECONDS = 300

_KINDS: dict[str, Callable[[Services, Unit, Sequence[Signal]], None]] = {
    "app": sweep.app,
    "installation": sweep.installation,
    "repository": sweep.repository,
    "pull": attend.pull_request,
    "group": attend.merge_group,
    "issue": issue,
    MODELS: consult,
}
_log = structlog.get_logger()


class Pause(Model):
    """A rate limit holds for a whole installation."""

    until: float
    seconds: float = 0


class Queued(Model):
    """These letters have been acted on, all but some writes."""

    letters: tuple[int, ...]
    installation: int
    rank: Rank


def settle(services: Services, unit: Unit) -> None:
    """Safe to repeat at any point. It runs twice at once for one unit only after a mistaken takeover."""
    with services.transaction() as db:
        letters = inbox.waiting(db, unit)
        if all(letter.due_at > services.clock() for letter in letters):
            if len(letters) == inbox.BATCH:
                # Those behind them would stay due, and be offered without end.
                inbox.put_off_unread(db, unit, min(letter.due_at for letter in letters))
            return
        home = directory.home_of(db, unit.repository)
        limited = Unit.installation(home.installation) if home else unit
        if (until := _held_until(services, db, unit, limited, letters)) > services.clock():
            _hold(db, unit, letters, until)
            return
    started, outcome = time.monotonic(), "settled"
    try:
        _attend(services, unit, letters)
    except RateLimited as limit:
        outcome = "rate limited"
        with services.transaction() as db:
            limited = Unit.installation(limit.installation) if limit.installation else limited
            pause = _pause_for(limit, notes.read(db, Pause, limited), services.clock())
            notes.write(db, limited, pause)
            _hold(db, unit, letters, pause.until)
        _log.warning("rate limited", unit=str(unit), seconds=round(pause.seconds))
    except Paced as paced:
        outcome, ids = "paced", tuple(letter.id for letter in letters)
        with services.transaction() as db:
            notes.write(db, unit, Queued(letters=ids, installation=paced.installation, rank=paced.rank))
            _hold(db, unit, letters, paced.until)
    except Later as later:
        outcome = "put off"
        with services.transaction() as db:
            inbox.put_off(db, letters, later.until, failed=False)
    except Exception as error:
        outcome = "failed"
        _log.error(
            "not settled", unit=str(unit), error=str(error), exc_info=not isinstance(error, GitHubError)
        )
        _retry_later(services, letters, is_outage=isinstance(error, Unavailable))
    else:
        with services.transaction() as db:
            inbox.finish(db, letters)
    SETTLES.labels(unit.kind, outcome).observe(time.monotonic() - started)


def _attend(services: Services, unit: Unit, letters: Sequence[inbox.Letter]) -> None:
    try:
        _KINDS[unit.kind](services, unit, [letter.signal for letter in letters])
    finally:
        with services.transaction() as db:
            # This node was given up for dead, and may have written what it knew over what another knows.
            if not inbox.is_waiting(db, letters[0]):
                inbox.post(db, [Mail(unit, Look())], services.clock())


def _held_until(
    services: Services, db: Connection, unit: Unit, limited: Unit, letters: Sequence[inbox.Letter]
) -> float:
    """Many may wait for the same room. Those that find it taken go back to waiting without a call."""
    pause, queued = notes.read(db, Pause, limited), notes.read(db, Queued, unit)
    until = pause.until if pause else 0
    if queued and all(letter.id in queued.letters for letter in letters):
        return max(until, services.pacer.resumes_at(db, queued.installation, queued.rank))
    return until


def _hold(db: Connection, unit: Unit, letters: Sequence[inbox.Letter], until: float) -> None:
    inbox.put_off(db, letters, until, failed=False)
    # Or each sweep would come back to it meanwhile.
    directory.put_off(db, unit, until)


def _pause_for(limit: RateLimited, last: Pause | None, now: float) -> Pause:
    """Where GitHub names no time, a limit that is met again as soon as a pause ends doubles the pause."""
    if last and now < last.until:
        return max(last, Pause(until=now + limit.seconds, seconds=limit.seconds), key=lambda each: each.until)
    seconds = limit.seconds
    if limit.is_a_guess and last and now < last.until + limit.seconds:
        seconds = min(max(2 * last.seconds, seconds), HOUR)
    return Pause(until=now + seconds, seconds=seconds)


def _retry_later(services: Services, letters: Sequence[inbox.Letter], is_outage: bool) -> None:
    hopeless = [letter for letter in letters if letter.failures >= MAX_FAILURES and not is_outage]
    pause = min(0.5 * 2 ** min(letters[0].failures, MAX_FAILURES), MAX_PAUSE_SECONDS)
    # An outage counts only to lengthen the pause, or the first hiccup after a long one would lose commands.
    counts = not is_outage or pause < MAX_PAUSE_SECONDS
    with services.transaction() as db:
        inbox.put_off(db, letters, services.clock() + pause, failed=counts)
        inbox.finish(db, hopeless)
