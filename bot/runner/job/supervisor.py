"""A server's job, from its claim to its report."""

from collections.abc import Mapping
from http import HTTPStatus

from pydantic import ValidationError

from bot.rules.findings import Finding
from bot.rules.job_problems import REPORT_TOO_LARGE, VERSION_MISMATCH
from bot.rules.jobs import MAX_REPORT_BYTES, JobOrder, JobReport
from bot.rules.probes.jobs import JOB_PREFIX, ProbeOrder, ProbeReport
from bot.runner.job.client import Client, Refused, Unreachable
from bot.runner.job.log import log, log_finding
from bot.runner.job.settings import Dispatch
from bot.runner.job.workspace import Workspace, workspace
from bot.runner.probes.job import run_probes

_UNREADABLE = {HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY}


def supervise(environment: Mapping[str, str]) -> int:
    """The exit code: 0 for evidence delivered or a job that is not this run's, else 1."""
    client = Client(Dispatch.read(environment))
    try:
        with workspace(environment) as work:
            outcome = deliver(_carry_out(client, work, environment), client).outcome
    except (Refused, Unreachable) as error:
        if isinstance(error, Refused) and error.status == HTTPStatus.CONFLICT:
            log("Another run holds this job, or it is no longer wanted.")
            return 0
        log(str(error))
        return 1
    if isinstance(outcome, Finding):
        log_finding(outcome)
        return 1
    log("Reported. The verdict is on the pull request.")
    return 0


def deliver(report: JobReport | ProbeReport, client: Client) -> JobReport | ProbeReport:
    """Returns what the server took: the report, or else the reason that it would not take it."""
    body = report.model_dump_json().encode()
    problem = REPORT_TOO_LARGE.finding(f"The report is {len(body):,} bytes, more than the server accepts.")
    if len(body) <= MAX_REPORT_BYTES:
        try:
            client.report(body)
            return report
        except Refused as refusal:
            if refusal.status in _UNREADABLE:
                problem = VERSION_MISMATCH.finding("The server cannot read the report.", detail=str(refusal))
            elif refusal.status != HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
                raise
    reason = type(report)(outcome=problem)
    client.report(reason.model_dump_json().encode())
    return reason


def _carry_out(client: Client, work: Workspace, environment: Mapping[str, str]) -> JobReport | ProbeReport:
    is_probe = client.dispatch.job.startswith(JOB_PREFIX)
    try:
        order = (ProbeOrder if is_probe else JobOrder).model_validate_json(client.claim())
    except ValidationError as error:
        problem = VERSION_MISMATCH.finding("The action cannot read the server's order.", detail=str(error))
        return ProbeReport(outcome=problem) if is_probe else JobReport(outcome=problem)
    if isinstance(order, ProbeOrder):
        return run_probes(environment, work.remote, order, client.probes)
    return work.examine(order)
