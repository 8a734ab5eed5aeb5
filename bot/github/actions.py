"""Starting, finding and cancelling the runs of jobs."""

from http import HTTPStatus
from pathlib import PurePosixPath

from bot.github.client import Refused
from bot.github.payloads import Run
from bot.github.repository import Repo
from bot.rules.jobs import JOB_INPUT
from bot.rules.referee.trials import Sighting
from bot.rules.units import workflow_of

_CLOCK_SLACK_SECONDS = 300


def dispatch(repo: Repo, job: str, branch: str) -> int | None:
    """The run's id. Enterprise Server does not give it."""
    body: dict[str, object] = {"ref": branch, "inputs": {JOB_INPUT: job}}
    path = f"{_workflow(repo, job)}/dispatches"
    try:
        response = repo.api.write("POST", path, body | {"return_run_details": True}, "job")
    except Refused as refusal:
        if "return_run_details" not in refusal.reason:
            raise
        response = repo.api.write("POST", path, body, "job")
    return int(response.json()["workflow_run_id"]) if response.status_code == HTTPStatus.OK else None


def sight(repo: Repo, job: str, run: int | None, since: float) -> Sighting:
    try:
        found = (
            Run.model_validate(repo.api.get(f"{repo.path}/actions/runs/{run}"))
            if run
            else _find(repo, job, since)
        )
    except Refused:
        # Deleted, or no longer the App's to see. Either way the job must be able to time out.
        found = None
    if found is None:
        return Sighting(job, None)
    return Sighting(job, found.id, found.conclusion or "unknown" if found.status == "completed" else None)


def cancel(repo: Repo, run: int) -> None:
    try:
        repo.api.write("POST", f"{repo.path}/actions/runs/{run}/cancel", rank="job")
    except Refused as refusal:
        if refusal.status != HTTPStatus.CONFLICT:
            raise


def _workflow(repo: Repo, job: str) -> str:
    return f"{repo.path}/actions/workflows/{PurePosixPath(workflow_of(job)).name}"


def _find(repo: Repo, job: str, since: float) -> Run | None:
    """By its title and its actor, since any writer can start a run with that title."""
    for listed in repo.api.each(f"{_workflow(repo, job)}/runs", "workflow_runs"):
        run = Run.model_validate(listed)
        if run.created_at and run.created_at.timestamp() < since - _CLOCK_SLACK_SECONDS:
            break
        if run.job == job and run.actor and run.actor.login == repo.app.login:
            return run
    return None
