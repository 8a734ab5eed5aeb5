"""What an agent's job is told, and what its report adds to the ledger."""

from bot.rules.agent.events import Returned
from bot.rules.agent.fold import Attempt, Drive, Driving
from bot.rules.agent.jobs import Outcome
from bot.rules.agent.patches import fault_of
from bot.rules.plan.fold import Planning
from bot.rules.probes.answers import Call
from bot.rules.probes.events import Spent
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import State


def attempt_of(state: State, job: str) -> tuple[Drive, Attempt]:
    drives = reversed(state.part(Driving).drives)
    return next(
        (drive, attempt) for drive in drives for attempt in drive.attempts if attempt.begun.job == job
    )


def verification(state: State) -> tuple[str, ...]:
    """For the check of an agent's commit, unless its tests are meant to fail."""
    drive = state.part(Driving).drive
    attempt, task = (drive.open_attempt, drive.task) if drive else (None, None)
    is_due = attempt and attempt.returned and (attempt.begun.phase != "red" or (task and task.mode == "e2e"))
    return (task.verification,) if is_due and task and task.verification else ()


def cost_of(attempt: Attempt, outcome: Outcome) -> Spent:
    agent = attempt.begun.agent
    call = Call(
        model=str(agent.model_copy(update={"effort": None})),
        family=agent.family or "unknown",
        role="agent",
        outcome="timed_out"
        if outcome.ending == "timed_out"
        else "failed"
        if outcome.ending == "crashed"
        else "answered",
        **outcome.model_dump(include={"input_tokens", "output_tokens", "dollars", "seconds"}),
    )
    return Spent(call=call)


def returned(state: State, pull: Pull, job: str, outcome: Outcome) -> Returned:
    """Without its patch, which is kept only if there is neither a question nor a fault."""
    drive, attempt = attempt_of(state, job)
    if outcome.ending == "asked":
        return Returned(job=job, question=outcome.said or "It stopped to ask, and left no words.")
    run = state.part(Planning).run
    fixed = [path for path in (drive.started.source, run.plan.path if run else None) if path]
    fault = fault_of(outcome, attempt.begun.phase, pull.config, fixed, drive.task.stubs if drive.task else ())
    return Returned(job=job, fault=fault, paths=tuple(edit.path for edit in outcome.edits))
