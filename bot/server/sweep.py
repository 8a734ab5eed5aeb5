"""Catching up: the App passes the sweep to its installations, and they to their repositories."""

from collections.abc import Iterator, Sequence

import structlog

from bot.github import catchup, webhooks
from bot.github.catchup import Cursor
from bot.github.client import Refused, Unavailable
from bot.github.payloads import Comment
from bot.github.repository import Repo
from bot.ledger import directory, inbox, notes, writes
from bot.rules.commands import may_hold_commands
from bot.rules.config import CONFIG_PATH, WORKFLOW_PATH
from bot.rules.model import Model, digest
from bot.rules.pull.description import named_in
from bot.rules.records import Signal
from bot.rules.signals import BranchMoved, Installed, Look, Mail, Poll, Said, SetupChanged, Sweep
from bot.rules.units import Unit
from bot.server.pacing import HOUR
from bot.server.services import Services

FIRST_LOOK_SECONDS = 3600
"""How far back a new installation is read. Older pull requests are judged when they next stir."""
LOG_OVERLAP_SECONDS = 600
KEEP_SECONDS = 8 * 24 * 3600
"""Longer than GitHub offers to deliver a webhook again."""

_SIGN_IN_FIX = (
    "Unless GitHub is down, check that TDDBOT_APP_ID and TDDBOT_PRIVATE_KEY are of one App,"
    " that TDDBOT_GITHUB_API_URL is right, and that this machine's clock is."
)
_log = structlog.get_logger()


class Installer(Model):
    login: str


class Setup(Model):
    digest: str


def app(services: Services, unit: Unit, signals: Sequence[Signal]) -> None:
    if not any(isinstance(signal, Sweep) for signal in signals):
        return
    started = services.clock()
    try:
        installed = catchup.installations(services.app)
    except (Refused, Unavailable, ValueError):
        # The first call after a start, so this is where wrong settings show.
        _log.error("cannot sign in to GitHub", fix=_SIGN_IN_FIX)
        raise
    with services.transaction() as db:
        directory.forget_other_installations(db, installed, started)
        inbox.prune(db, started - KEEP_SECONDS)
        writes.prune(db, started - HOUR)
    services.post([Mail(Unit.installation(each), Sweep()) for each in installed])
    _recover_deliveries(services, unit, started)


def _recover_deliveries(services: Services, unit: Unit, started: float) -> None:
    def is_known(guid: str) -> bool:
        with services.transaction() as db:
            return inbox.has(db, guid)

    news = []
    newest_first = list(
        catchup.failed_deliveries(services.app, _cursor(services, "deliveries").since, is_known)
    )
    for delivery in reversed(newest_first):
        try:
            news.append(webhooks.read(delivery))
        except webhooks.Malformed as error:
            _log.warning("delivery skipped", guid=delivery.guid, error=str(error))
        # Even one that calls for nothing is noted, so that it is fetched once.
        news.append(webhooks.News([Mail(unit, Look(), delivery.guid)]))
    services.receive(news)
    with services.transaction() as db:
        notes.write(db, "deliveries", Cursor(since=started - LOG_OVERLAP_SECONDS))


def installation(services: Services, unit: Unit, signals: Sequence[Signal]) -> None:
    with services.transaction() as db:
        for signal in signals:
            if isinstance(signal, Installed):
                notes.write(db, unit, Installer(login=signal.by))
    started = services.clock()
    try:
        homes = catchup.repositories(services.app, int(unit.name))
    except Refused as refusal:
        _log.info("installation out of reach", unit=str(unit), error=str(refusal))
        return
    with services.transaction() as db:
        for home in homes:
            directory.remember(db, home, services.clock())
        directory.forget_unseen(db, int(unit.name), started)
    services.post([Mail(Unit(home.id, "repository"), Sweep()) for home in homes])


def repository(services: Services, unit: Unit, signals: Sequence[Signal]) -> None:
    repo = services.repo(unit.repository)
    if repo is None:
        return
    services.post([mail for signal in signals for mail in _passed_on(services, unit, signal)])
    if any(isinstance(signal, BranchMoved) and signal.default for signal in signals):
        _notice_setup(services, repo)
    if any(isinstance(signal, Sweep) for signal in signals):
        with services.transaction() as db:
            due = directory.due_units(db, unit.repository, services.clock())
        services.post([Mail(each, Poll()) for each in due])
        _catch_up(services, repo)


def _passed_on(services: Services, unit: Unit, signal: Signal) -> list[Mail]:
    with services.transaction() as db:
        if isinstance(signal, Said) and signal.head:
            return [
                Mail(each, signal) for each in directory.open_units(db, unit.repository, head=signal.head)
            ]
        if isinstance(signal, BranchMoved):
            based_there = directory.open_units(db, unit.repository, base_branch=signal.branch)
            return [
                Mail(each, signal)
                for each in based_there
                if each.kind == "issue" or not signal.by_one_new_commit
            ]
    return []


def _notice_setup(services: Services, repo: Repo) -> None:
    setup = Setup(digest=digest(*(repr(repo.file(path)) for path in (CONFIG_PATH, WORKFLOW_PATH))))
    with services.transaction() as db:
        if notes.read(db, Setup, repo.home.id) != setup:
            mail = [Mail(each, SetupChanged()) for each in directory.open_units(db, repo.home.id)]
            inbox.post(db, mail, services.clock())
            notes.write(db, repo.home.id, setup)


def _catch_up(services: Services, repo: Repo) -> None:
    pulls_key, comments_key = f"pulls {repo.home.id}", f"comments {repo.home.id}"
    pulls, after_pulls = catchup.changed_pulls(repo, _cursor(services, pulls_key))
    comments, after_comments = catchup.changed_comments(repo, _cursor(services, comments_key))
    mail = list(_commands(services, repo, comments[::-1]))
    with services.transaction() as db:
        for pull in pulls:
            unit = Unit.pull(repo.home.id, pull.number)
            known = directory.summary_of(db, unit)
            if known != pull.summary and (pull.summary.open or (known and known.open)):
                mail.append(Mail(unit, Look()))
            elif pull.summary.open and (named := named_in(pull.body, repo.home.name)):
                mail.append(Mail(unit, Look(), f"description {unit} {digest(*named)}"))
        inbox.post(db, mail, services.clock())
        notes.write(db, pulls_key, after_pulls)
        notes.write(db, comments_key, after_comments)


def _commands(services: Services, repo: Repo, comments: Sequence[Comment]) -> Iterator[Mail]:
    for comment in comments:
        if (
            (unit := comment.unit(repo.home.id))
            and comment.looks_unedited
            and not comment.is_by_app(repo.app.id)
            and may_hold_commands(comment.body or "")
        ):
            yield Mail(unit, comment.said(services.clock()), comment.key)


def _cursor(services: Services, key: str) -> Cursor:
    with services.transaction() as db:
        return notes.read(db, Cursor, key) or Cursor(since=services.clock() - FIRST_LOOK_SECONDS)
