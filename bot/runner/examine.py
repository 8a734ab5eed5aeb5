"""Carrying out one order: the referee's evidence, and whatever else it asks for."""

from collections.abc import Iterator

from bot.rules.evidence import FailedGate
from bot.rules.jobs import JobOrder, JobReport
from bot.runner.cycles.walk import Walk
from bot.runner.experiments.trial import Trial
from bot.runner.gates import Gates
from bot.runner.gather import Progress, gathering
from bot.runner.git import Repository
from bot.runner.host import Host
from bot.runner.probes.outline import outline


def examine(repository: Repository, order: JobOrder, host: Host, progress: Progress) -> JobReport:
    """Raises CannotJudge."""
    plan = order.plan
    projects = {project for cycle in plan.plan.cycles for project in cycle.projects} if plan else set()
    with gathering(
        repository,
        order.base,
        order.head,
        order.config,
        host,
        draft=order.draft,
        progress=progress,
        projects=projects,
    ) as (evidence, trial):
        if plan:
            progress("Following the plan's cycles")
        return JobReport(
            outcome=evidence.model_copy(update={"gates": (*evidence.gates, *_unverified(order, trial))}),
            cycles=Walk(trial, evidence, plan).examine() if plan else None,
            outline=outline(trial.change, trial.source) if order.outline else None,
        )


def _unverified(order: JobOrder, trial: Trial) -> Iterator[FailedGate]:
    gates = Gates(trial.change, [], trial.lab.head.tree, {})
    yield from gates.unverified("the task's verification", order.verify)
    for demand in order.demands:
        yield from gates.unverified(demand.label, filter(None, [demand.command]))
        if demand.test and demand.test not in map(str, trial.passing):
            output = "It fails, is skipped, or is not among the tests that ran."
            yield FailedGate(kind="check", name=demand.label, command=demand.test, output=output)
