"""Settling a unit: hand it its waiting signals, and put them off if that fails."""

import time
from collections.abc import Callable, Sequence

import structlog

from bot.github.client import GitHubError, RateLimited, Unavailable
from bot.ledger import directory, inbox, notes
from bot.rules.model import Model
from bot.rules.records import Signal
from bot.rules.units import MODELS, Unit
from bot.server import sweep
from bot.server.metrics import SETTLES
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


def settle(services: Services, unit: Unit) -> None:
    """Safe to repeat at any point. Never run twice at once for one unit."""
    with services.transaction() as db:
        letters = inbox.waiting(db, unit)
        home = directory.home_of(db, unit.repository)
        limited = Unit.installation(home.installation) if home else unit
        pause = notes.read(db, Pause, limited)
        if not letters:
            return
        if pause and pause.until > services.clock():
            inbox.put_off(db, letters, pause.until, failed=False)
            return
    started, outcome = time.monotonic(), "settled"
    try:
        _KINDS[unit.kind](services, unit, [letter.signal for letter in letters])
    except RateLimited as limit:
        outcome, until = "rate limited", services.clock() + limit.seconds
        _log.warning("rate limited", unit=str(unit), seconds=round(limit.seconds))
        with services.transaction() as db:
            notes.write(db, limited, Pause(until=until))
            inbox.put_off(db, letters, until, failed=False)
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


def _retry_later(services: Services, letters: Sequence[inbox.Letter], is_outage: bool) -> None:
    hopeless = [letter for letter in letters if letter.failures >= MAX_FAILURES and not is_outage]
    pause = min(0.5 * 2 ** min(letters[0].failures, MAX_FAILURES), MAX_PAUSE_SECONDS)
    # An outage counts only to lengthen the pause, or the first hiccup after a long one would lose commands.
    counts = not is_outage or pause < MAX_PAUSE_SECONDS
    with services.transaction() as db:
        inbox.put_off(db, letters, services.clock() + pause, failed=counts)
        inbox.finish(db, hopeless)
