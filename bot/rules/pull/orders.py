"""What a check job is asked to do, and what its report adds to the ledger."""

from bot.rules.agent.fold import Driving
from bot.rules.agent.orders import verification
from bot.rules.evidence import Evidence
from bot.rules.jobs import JobOrder, JobReport
from bot.rules.plan.decide import config_for
from bot.rules.plan.events import CyclesSeen
from bot.rules.plan.fold import Planning
from bot.rules.referee.events import Judged
from bot.rules.referee.fold import State, Trial, Turn
from bot.rules.verdict import Judgement


def order_for(state: State, trial: Trial) -> JobOrder:
    pull, plan = trial.pull, state.part(Planning).order
    # A cycle closes, and an agent's phase is accepted, only on a whole sweep.
    is_driven = state.part(Driving).drive is not None
    return JobOrder(
        pull=pull.number,
        base=pull.merge_base,
        head=pull.head,
        config=config_for(state, pull),
        fork=pull.fork,
        draft=pull.draft and plan is None and not is_driven,
        may_narrow=pull.open and not (pull.queue or pull.demands or pull.milestones),
        plan=plan,
        outline=pull.config.bot.probes is not None
        and pull.open
        and (is_driven or not (pull.draft or pull.queue)),
        demands=pull.demands,
        verify=verification(state),
    )


def why_unusable(report: JobReport, order: JobOrder) -> str | None:
    if not isinstance(report.outcome, Evidence):
        return None
    if (report.outcome.base, report.outcome.head) != (order.base, order.head):
        return "The evidence is about other commits than the job's."
    if order.outline and report.outline is None:
        return "The report leaves out the outline of the change."
    return "The report leaves out the plan's cycles." if order.plan and report.cycles is None else None


def without_retracted(evidence: Evidence, state: State) -> Evidence:
    retracted = state.part(Planning).retracted
    return evidence.model_copy(
        update={"earlier_tests": tuple(e for e in evidence.earlier_tests if e.commit not in retracted)}
    )


def record_report(turn: Turn, job: str, report: JobReport, judgement: Judgement, digest: str) -> None:
    if isinstance(report.outcome, Evidence) and report.cycles:
        turn.record(CyclesSeen(job=job, evidence=report.cycles, suite_seconds=report.outcome.totals.seconds))
    turn.record(Judged(job=job, judgement=judgement, report=digest))
