"""Carrying out effects."""

import structlog

from bot.github import actions, comments
from bot.github.client import Refused
from bot.ledger import notes
from bot.ledger.outbox import Errand
from bot.rules.agent.events import Push, Stack
from bot.rules.app_problems import DISPATCH_REFUSED, WORKFLOW_MISSING
from bot.rules.config import WORKFLOW_PATH
from bot.rules.effects import Address, Cancel, Dispatch, React, Release
from bot.rules.findings import Finding
from bot.rules.pull.paging import address
from bot.rules.referee import trials
from bot.rules.referee.events import Dispatched
from bot.rules.units import AGENT_JOB, Unit, workflow_of
from bot.server.agent.branches import push, stack
from bot.server.referee.answerers import answerers
from bot.server.referee.publish import Publisher
from bot.server.referee.telling import tell
from bot.server.sweep import Installer

_log = structlog.get_logger()


def carry_out(errand: Errand, publisher: Publisher) -> None:
    repo = publisher.repo
    try:
        match effect := errand.effect:
            case Dispatch():
                _dispatch(effect.job, errand.tried, publisher)
            case Cancel():
                if run := effect.run or actions.sight(repo, effect.job, None, effect.since).run:
                    actions.cancel(repo, run)
            case Release():
                publisher.checks(effect.head, effect.name, effect)
            case Address():
                _address(effect.question, publisher)
            case React():
                comments.react(repo, effect)
            case Push():
                push(publisher.book, repo)
            case Stack():
                stack(publisher.book, repo, effect)
            case _:
                tell(errand, publisher)
    except Refused as refusal:
        # A locked conversation or a deleted comment must not hold up the verdicts after it.
        _log.warning("effect refused", unit=str(publisher.book.unit), effect=effect.kind, error=str(refusal))


def _dispatch(job: str, tried: bool, publisher: Publisher) -> None:
    book, repo = publisher.book, publisher.repo
    trial = book.state.running
    if trial is None or trial.job != job or trial.dispatched_at or trial.claimed_at:
        return
    try:
        earlier = actions.sight(repo, job, None, trial.opened_at).run if tried else None
        run = earlier or actions.dispatch(repo, job, trial.pull.default_branch)
    except Refused as refusal:
        problem = _why_refused(refusal, job, book.services.settings.public_url)
        book.turn(lambda turn: trials.give_up(turn, job, problem))
    else:
        book.turn(lambda turn: turn.record(Dispatched(job=job, run=run)))


def _why_refused(refusal: Refused, job: str, server: str) -> Finding:
    if refusal.not_found and job.startswith(AGENT_JOB):
        fix = (
            f"Run `tddbot init --agent BACKEND --server {server}`, and commit the file to the default branch."
        )
        return WORKFLOW_MISSING.finding(f"The default branch has no {workflow_of(job)}.", fix=fix)
    if refusal.not_found:
        message, options = f"The default branch has no {WORKFLOW_PATH}, so no tests can run.", ""
    elif "'workflow_dispatch' trigger" in refusal.reason:
        message, options = (
            f"The default branch's {WORKFLOW_PATH} is not one that the App can start.",
            " --force",
        )
    else:
        return DISPATCH_REFUSED.finding(f"GitHub would not start the workflow: {refusal.reason}")
    fix = (
        f"Run `tddbot init{options} --server {server}` in a clone, and commit the file to the default branch."
        " The pull request that does so needs an admin's `/tdd override REASON`."
    )
    return WORKFLOW_MISSING.finding(message, fix=fix)


def _address(number: int, publisher: Publisher) -> None:
    book, repo = publisher.book, publisher.repo
    question, pull = book.state.questions[number], book.state.pull
    with book.services.transaction() as db:
        installer = notes.read(db, Installer, Unit.installation(repo.home.installation))
    try:
        logins = answerers(repo, pull, question, installer.login if installer else None) if pull else ()
    except Refused as refusal:
        _log.warning("nobody to mention", unit=str(book.unit), error=str(refusal))
        logins = ()
    book.turn(lambda turn: address(turn, number, logins))
