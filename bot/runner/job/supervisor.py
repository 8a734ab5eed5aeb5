"""A server's job, from its claim to its report."""

from collections.abc import Mapping
from http import HTTPStatus

from pydantic import ValidationError

from bot.rules.agent.jobs import JOB_PREFIX as AGENT_PREFIX
from bot.rules.agent.jobs import AgentOrder, AgentReport
from bot.rules.findings import Finding
from bot.rules.job_problems import REPORT_TOO_LARGE, VERSION_MISMATCH
from bot.rules.jobs import MAX_REPORT_BYTES, JobOrder, JobReport
from bot.rules.probes.jobs import JOB_PREFIX as PROBE_PREFIX
from bot.rules.probes.jobs import ProbeOrder, ProbeReport
from bot.runner.agent.job import run_agent
from bot.runner.job.client import Client, Refused, Unreachable
from bot.runner.job.log import log, log_finding
from bot.runner.job.settings import Dispatch
from bot.runner.job.workspace import Workspace, workspace
from bot.runner.probes.job import run_probes

Order = JobOrder | ProbeOrder | AgentOrder
Report = JobReport | ProbeReport | AgentReport

_KINDS: dict[str, tuple[type[Order], type[Report]]] = {
    PROBE_PREFIX: (ProbeOrder, ProbeReport),
    AGENT_PREFIX: (AgentOrder, AgentReport),
}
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


def deliver(report: Report, client: Client) -> Report:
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


def _carry_out(client: Client, work: Workspace, environment: Mapping[str, str]) -> Report:
    kinds = (kind for prefix, kind in _KINDS.items() if client.dispatch.job.startswith(prefix))
    order_type, report_type = next(kinds, (JobOrder, JobReport))
    try:
        order = order_type.model_validate_json(client.claim())
    except ValidationError as error:
        problem = VERSION_MISMATCH.finding("The action cannot read the server's order.", detail=str(error))
        return report_type(outcome=problem)
    if isinstance(order, ProbeOrder):
        return run_probes(environment, work.remote, order, client.probes)
    if isinstance(order, AgentOrder):
        return run_agent(environment, work.remote, order)
    return work.examine(order)
