"""Carrying out one order: the referee's evidence, and whatever else it asks for."""

from bot.rules.jobs import JobOrder, JobReport
from bot.runner.cycles.walk import Walk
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
        unverified = Gates(trial.change, [], trial.lab.head.tree, {}).unverified(order.verify)
        return JobReport(
            outcome=evidence.model_copy(update={"gates": (*evidence.gates, *unverified)}),
            cycles=Walk(trial, evidence, plan).examine() if plan else None,
            outline=outline(trial.change, trial.source) if order.outline else None,
        )
