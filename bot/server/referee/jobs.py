"""The server's side of `bot.rules.jobs`."""

import hashlib
from collections.abc import Callable
from typing import TypeVar

import structlog
from pydantic import ValidationError

from bot.ledger import directory
from bot.rules.agent.jobs import AgentReport
from bot.rules.app_problems import JUDGE_CRASHED
from bot.rules.findings import Finding
from bot.rules.jobs import JobReport
from bot.rules.model import Model
from bot.rules.probes.decide import why_unusable as runs_unusable
from bot.rules.probes.jobs import JOB_PREFIX, Bundle, ProbeReport
from bot.rules.pull.orders import order_for, record_report, why_unusable, without_retracted
from bot.rules.referee import trials
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import State, Trial, Turn
from bot.rules.referee.proofs.judge import judge
from bot.rules.referee.trials import Foreign, Identity, Unwanted
from bot.rules.units import AGENT_JOB, Unit
from bot.rules.verdict import Judgement
from bot.server.agent import jobs as agent_jobs
from bot.server.metrics import VERDICTS
from bot.server.probes import jobs as probe_jobs
from bot.server.referee.book import Book
from bot.server.services import Services

_R = TypeVar("_R", JobReport, ProbeReport, AgentReport)
_log = structlog.get_logger()


class Unreadable(Exception):
    pass


def claim(services: Services, job: str, who: Identity) -> Model:
    def take(turn: Turn) -> Model:
        trial = trials.claim(turn, job, who, services.app.login)
        with services.transaction() as db:
            if not directory.bind(db, who.run_id, job):
                raise Unwanted("This run holds another job.")
        if job.startswith(AGENT_JOB):
            return agent_jobs.order_for(turn.state, trial)
        return probe_jobs.order_for(trial) if job.startswith(JOB_PREFIX) else order_for(turn.state, trial)

    return _book(services, job, who).turn(take)


def probes(services: Services, job: str, who: Identity) -> Bundle:
    def hand_over(turn: Turn) -> Bundle:
        trial = trials.held_by(turn.state, job, who, services.app.login)
        if not job.startswith(JOB_PREFIX):
            raise Foreign("Only a probe job gets the probes.")
        if trial.judgement:
            raise Unwanted("The job is over.")
        return probe_jobs.hand_over(turn, book, job)

    book = _book(services, job, who)
    return book.turn(hand_over)


def report(services: Services, job: str, who: Identity, body: bytes) -> None:
    book, digest = _book(services, job, who), hashlib.sha256(body).hexdigest()
    trial = trials.held_by(book.state, job, who, services.app.login)
    note = None if trial.judgement else _noting(book, trial, body, digest)

    def record(turn: Turn) -> bool:
        held = trials.held_by(turn.state, job, who, services.app.login)
        if note and held.judgement is None:
            note(turn)
        elif held.report != digest:
            raise Unwanted("The job is over.")
        return bool(turn.events)

    if (
        book.turn(record, wake=True)
        and (judged := book.state.trial)
        and judged.job == job
        and judged.judgement
    ):
        VERDICTS.labels(judged.judgement.verdict()).inc()
        _log.info("judged", unit=str(book.unit), job=job, verdict=judged.judgement.verdict())


def _noting(book: Book, trial: Trial, body: bytes, digest: str) -> Callable[[Turn], None]:
    """The slow part is done once, here, and not again if the turn loses a race."""
    if trial.job.startswith(AGENT_JOB):
        return agent_jobs.noting(book, trial, _read(AgentReport, body).outcome, digest)
    if trial.job.startswith(JOB_PREFIX):
        outcome = _read(ProbeReport, body).outcome
        _require(None if isinstance(outcome, Finding) else runs_unusable(book.state, outcome, trial.pull))
        return lambda turn: probe_jobs.record(turn, trial.job, outcome, digest)
    told = _read(JobReport, body)
    _require(why_unusable(told, order_for(book.state, trial)))
    judgement = _judged(told, trial.pull, book.state)
    outlined = probe_jobs.outlined(book, trial, told.outline) if told.outline else None

    def note(turn: Turn) -> None:
        if outlined:
            turn.record(outlined)
        record_report(turn, trial.job, told, judgement, digest)

    return note


def _book(services: Services, job: str, who: Identity) -> Book:
    """The repository comes from the token, so a run can reach only its own repository's jobs."""
    unit = Unit.of_job(who.repository_id, job)
    if unit is None:
        raise Foreign("This repository has no such job.")
    return Book.open(services, unit)


def _read(kind: type[_R], body: bytes) -> _R:
    try:
        return kind.model_validate_json(body)
    except ValidationError as error:
        fault = error.errors()[0]
    # What a probe job sends is never repeated, not even the name of a field.
    where = "" if kind is ProbeReport else f" at {'.'.join(map(str, fault['loc']))[:200]}"
    raise Unreadable(f"This is not a report: {fault['msg']}{where}.")


def _require(fault: str | None) -> None:
    if fault:
        raise Unreadable(fault)


def _judged(told: JobReport, pull: Pull, state: State) -> Judgement:
    if isinstance(outcome := told.outcome, Finding):
        return Judgement(problem=outcome)
    try:
        return judge(without_retracted(outcome, state), pull.config, by_agent=pull.by_agent)
    except Exception as error:
        # A 500 would only have the job send the same evidence again.
        _log.exception("the referee crashed", head=pull.head)
        return Judgement(problem=JUDGE_CRASHED.finding(f"The referee stopped on {type(error).__name__}."))
