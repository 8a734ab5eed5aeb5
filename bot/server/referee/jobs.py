"""The server's side of `bot.rules.jobs`."""

import hashlib

import structlog
from pydantic import ValidationError

from bot.ledger import directory
from bot.rules.app_problems import JUDGE_CRASHED
from bot.rules.findings import Finding
from bot.rules.jobs import JobOrder, JobReport
from bot.rules.pull.orders import order_for, record_report, why_unusable
from bot.rules.referee import trials
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import Turn
from bot.rules.referee.proofs.judge import judge
from bot.rules.referee.trials import Foreign, Identity, Unwanted
from bot.rules.units import Unit
from bot.rules.verdict import Judgement
from bot.server.metrics import VERDICTS
from bot.server.referee.book import Book
from bot.server.services import Services

_log = structlog.get_logger()


class Unreadable(Exception):
    pass


def claim(services: Services, job: str, who: Identity) -> JobOrder:
    def take(turn: Turn) -> JobOrder:
        order = order_for(turn.state, trials.claim(turn, job, who, services.app.login))
        with services.transaction() as db:
            if not directory.bind(db, who.run_id, job):
                raise Unwanted("This run holds another job.")
        return order

    return _book(services, job, who).turn(take)


def report(services: Services, job: str, who: Identity, body: bytes) -> None:
    book, digest = _book(services, job, who), hashlib.sha256(body).hexdigest()
    trial = trials.held_by(book.state, job, who, services.app.login)
    told = _read(body, order_for(book.state, trial))
    judgement = trial.judgement or _judged(told, trial.pull)

    def record(turn: Turn) -> bool:
        held = trials.held_by(turn.state, job, who, services.app.login)
        if held.judgement is None:
            record_report(turn, job, told, judgement, digest)
        elif held.report != digest:
            raise Unwanted("The job is over.")
        return bool(turn.events)

    if book.turn(record, wake=True):
        VERDICTS.labels(judgement.verdict()).inc()
        _log.info("judged", unit=str(book.unit), job=job, verdict=judgement.verdict())


def _book(services: Services, job: str, who: Identity) -> Book:
    """The repository comes from the token, so a run can reach only its own repository's jobs."""
    unit = Unit.of_job(who.repository_id, job)
    if unit is None:
        raise Foreign("This repository has no such job.")
    return Book.open(services, unit)


def _read(body: bytes, order: JobOrder) -> JobReport:
    try:
        told = JobReport.model_validate_json(body)
    except ValidationError as error:
        fault = error.errors()[0]
        raise Unreadable(
            f"This is not a report: {fault['msg']} at {'.'.join(map(str, fault['loc']))[:200]}."
        ) from None
    if reason := why_unusable(told, order):
        raise Unreadable(reason)
    return told


def _judged(told: JobReport, pull: Pull) -> Judgement:
    if isinstance(outcome := told.outcome, Finding):
        return Judgement(problem=outcome)
    try:
        return judge(outcome, pull.config, by_agent=pull.by_agent)
    except Exception as error:
        # A 500 would only have the job send the same evidence again.
        _log.exception("the referee crashed", head=pull.head)
        return Judgement(problem=JUDGE_CRASHED.finding(f"The referee stopped on {type(error).__name__}."))
