"""The sandbox and the tests on the real runner, as the repository's latest jobs showed them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.ledger import events
from bot.rules import problems
from bot.rules.job_problems import INSTALL_FAILED, NO_SANDBOX
from bot.rules.referee.events import Claimed, Judged, Opened
from bot.rules.verdict import Judgement
from bot.server.doctor.vantage import Outcome, Vantage, need

MAX_PULLS = 10
# Only a job whose sandbox works gets as far as these.
_OF_THE_TESTS = {
    code.name
    for code in (
        INSTALL_FAILED,
        problems.NO_TESTS,
        problems.RUNNER_MISSING,
        problems.RUNNER_CRASHED,
        problems.SUITE_TIMEOUT,
        problems.OUTPUT_FLOOD,
        problems.BASE_BROKEN,
        problems.UNHEALTHY,
    )
}
_RUN_ONE = (
    "Comment `/tdd advance --retry` on a pull request that changes code, and check again after its verdict."
    " If the run stays queued, no runner has the labels of `runs-on`."
)


@dataclass(frozen=True)
class Job:
    at: float
    pull: str
    run: int | None
    """None if no run claimed it."""
    judgement: Judgement

    def __str__(self) -> str:
        return f"the job of {datetime.fromtimestamp(self.at, UTC):%Y-%m-%d} for pull request {self.pull}"


def sandbox(seen: Vantage) -> Outcome:
    job = _latest_job(seen)
    problem = job.judgement.problem
    if problem is None or problem.code in _OF_THE_TESTS:
        return Outcome("ok", f"It started in {job}.")
    is_missing = problem.code == NO_SANDBOX.name
    return Outcome("fail" if is_missing else "unchecked", f"In {job}: {problem.message}", problem.fix)


def collection(seen: Vantage) -> Outcome:
    job = _latest_job(seen)
    if problem := job.judgement.problem:
        if problem.code in _OF_THE_TESTS:
            return Outcome("fail", f"In {job}: {problem.message}", problem.fix)
        return Outcome("unchecked", f"No test ran in {job}.", problem.fix)
    ran = next((each.summary for each in job.judgement.proofs if each.proof == "green"), "")
    if not ran or ran.startswith("0 ") or job.judgement.unfinished:
        return Outcome("unchecked", f"No whole suite was seen to work in {job}.", _RUN_ONE)
    return Outcome("ok", f"In {job}, {ran}.")


def _latest_job(seen: Vantage) -> Job:
    if seen.has_no_server:
        fix = "Read the summary of the latest `tdd` job on the Actions tab."
        raise Outcome("unchecked", "With no server, nothing records what a job saw.", fix)
    job = max(_jobs(seen), key=lambda job: job.at, default=None)
    if job is None:
        raise Outcome("unchecked", "No job has ended in this repository yet.", _RUN_ONE)
    if job.run and need(seen.place).workflow_of_run(job.run) != seen.workflow:
        raise Outcome("unchecked", f"The workflow may have changed since {job}.", _RUN_ONE)
    return job


def _jobs(seen: Vantage) -> Iterator[Job]:
    """Those that judge a head, and not those of probes or agents."""
    ledger, repository = need(seen.ledger), need(seen.place).described["id"]
    with ledger.begin() as db:
        units = events.units_with(db, Judged, repository=repository, limit=MAX_PULLS)
        chains = [events.read(db, unit) for unit in units if unit.kind == "pull"]
    for chain in chains:
        runs: dict[str, int | None] = {}
        for entry in chain.entries:
            match event := entry.event:
                case Opened():
                    runs[event.job] = None
                case Claimed() if event.job in runs:
                    runs[event.job] = event.run
                case Judged() if event.job in runs:
                    yield Job(entry.at, chain.unit.name, runs.pop(event.job), event.judgement)
