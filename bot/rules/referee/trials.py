"""Starting and ending trials, and what a run may do with its job."""

from dataclasses import dataclass

from bot.rules.app_problems import JOB_LOST
from bot.rules.effects import Cancel, Dispatch
from bot.rules.findings import Finding
from bot.rules.model import Model
from bot.rules.referee.events import Abandoned, Claimed, Judged, Opened, Pull
from bot.rules.referee.fold import State, Trial, Turn
from bot.rules.units import workflow_of
from bot.rules.verdict import Judgement

HOUR = 3600
SECONDS_TO_DISPATCH = 2 * HOUR
SECONDS_TO_APPEAR = 600
# GitHub's own limits on waiting for a runner and on a hosted job, and a little more.
SECONDS_TO_START = 25 * HOUR
SECONDS_TO_REPORT = 7 * HOUR


@dataclass(frozen=True)
class Sighting:
    """What GitHub says of a job's run."""

    job: str
    run: int | None
    """None if it knows of no such run."""
    conclusion: str | None = None


class Identity(Model):
    """The claims of a run's OIDC token, whose signature has been checked."""

    repository: str
    repository_id: int
    run_id: int
    run_attempt: int
    actor: str
    event_name: str
    ref: str
    workflow_ref: str


class Foreign(Exception):
    """The run is not one that the App started for this repository."""


class Unwanted(Exception):
    """The job is another run's, or is over."""


def start(turn: Turn, pull: Pull, job: str, problem: Finding | None) -> None:
    abandon(turn)
    turn.record(Opened(job=job))
    if problem:
        give_up(turn, job, problem)
    elif pull.queue and pull.queue.judgement:
        turn.record(Judged(job=job, judgement=pull.queue.judgement))
    else:
        turn.effects.append(Dispatch(job=job))


def abandon(turn: Turn) -> None:
    if running := turn.state.running:
        turn.effects.append(Cancel(job=running.job, run=running.run, since=running.opened_at))
    if turn.state.trial:
        turn.record(Abandoned(job=turn.state.trial.job))


def stop(turn: Turn) -> None:
    """End the job that is running, and keep any verdict that came before it."""
    running = turn.state.running
    if running and running is not turn.state.trial:
        turn.effects.append(Cancel(job=running.job, run=running.run, since=running.opened_at))
        turn.record(Judged(job=running.job, judgement=Judgement()))
    elif running:
        abandon(turn)


def give_up(turn: Turn, job: str, problem: Finding) -> None:
    turn.record(Judged(job=job, judgement=Judgement(problem=problem)))


def end_if_lost(turn: Turn, seen: Sighting) -> None:
    trial = turn.state.running
    if trial is None or trial.job != seen.job or (seen.run and trial.run not in (None, seen.run)):
        return
    if cause := _why_lost(trial, seen, turn.now):
        give_up(turn, trial.job, JOB_LOST.finding(cause))
        if seen.run and not seen.conclusion:
            turn.effects.append(Cancel(job=trial.job, run=seen.run, since=trial.opened_at))


def _why_lost(trial: Trial, seen: Sighting, now: float) -> str | None:
    if seen.conclusion:
        return f"The run ended ({seen.conclusion.replace('_', ' ')}) without a report."
    if trial.claimed_at is not None and now > trial.claimed_at + SECONDS_TO_REPORT:
        return f"The run sent no report in {SECONDS_TO_REPORT // HOUR} hours."
    if trial.claimed_at is None and now > (trial.dispatched_at or trial.opened_at) + SECONDS_TO_START:
        return f"No runner took the job in {SECONDS_TO_START // HOUR} hours."
    if seen.run:
        return None
    if trial.dispatched_at is not None and now > trial.dispatched_at + SECONDS_TO_APPEAR:
        return "GitHub took the job but has no run for it."
    return "GitHub did not take the job." if now > trial.opened_at + SECONDS_TO_DISPATCH else None


def claim(turn: Turn, job: str, who: Identity, app_login: str) -> Trial:
    trial = _trial_for(turn.state, job, who, app_login)
    if trial.judgement:
        raise Unwanted("The job is over.")
    if trial.claimed_at is None:
        turn.record(Claimed(job=job, run=who.run_id))
    return trial


def held_by(state: State, job: str, who: Identity, app_login: str) -> Trial:
    trial = _trial_for(state, job, who, app_login)
    if trial.claimed_at is None:
        raise Unwanted("This run has not claimed the job.")
    return trial


def _trial_for(state: State, job: str, who: Identity, app_login: str) -> Trial:
    if state.pull is None or job not in state.jobs:
        raise Foreign("This repository has no such job.")
    trial = state.trial_of(job)
    ref = f"refs/heads/{(trial.pull if trial else state.pull).default_branch}"
    if who.ref != ref or who.workflow_ref != f"{who.repository}/{workflow_of(job)}@{ref}":
        raise Foreign(f"Only {workflow_of(job)} on the default branch may take this job.")
    if who.event_name != "workflow_dispatch" or who.actor != app_login or who.run_attempt != 1:
        raise Foreign("Only a run that the App started may take a job. Comment `/tdd advance --retry`.")
    if trial is None:
        raise Unwanted("The job is no longer wanted.")
    if trial.claimed_at is not None and trial.run != who.run_id:
        raise Unwanted("Another run holds the job.")
    return trial
