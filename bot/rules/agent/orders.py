"""What an agent's job is told, and what its report adds to the ledger."""

from bot.rules.agent.events import Returned
from bot.rules.agent.fold import Attempt, Drive, Driving
from bot.rules.agent.jobs import Outcome
from bot.rules.agent.patches import fault_of
from bot.rules.plan.fold import Planning
from bot.rules.probes.answers import Call
from bot.rules.probes.events import Spent
from bot.rules.probes.fold import Probing
from bot.rules.questions import Answered
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import State


def attempt_of(state: State, job: str) -> tuple[Drive, Attempt]:
    drives = reversed(state.part(Driving).drives)
    return next(
        (drive, attempt) for drive in drives for attempt in drive.attempts if attempt.begun.job == job
    )


def verification(state: State) -> tuple[str, ...]:
    """For the check of a head, unless its tests are meant to fail or its task has not been tried."""
    if (drive := state.part(Driving).drive) is None or state.pull is None:
        return ()
    task, attempt = drive.task, drive.open_attempt
    has_returned = bool(attempt and attempt.returned)
    if task is None or drive.stage in ("judge", "refactor"):
        is_due = True
    elif drive.stage in ("green", "direct"):
        is_due = has_returned or state.pull.head != drive.known_head
    else:
        is_due = has_returned and task.mode == "e2e"
    return verifications_so_far(drive) if is_due else ()


def verifications_so_far(drive: Drive) -> tuple[str, ...]:
    return tuple(dict.fromkeys(task.verification for task in drive.tasks_so_far if task.verification))


def answers(state: State) -> list[tuple[str, Answered]]:
    """A question about a criterion is left out, since it may quote an outsider's issue."""
    on_criteria = state.part(Probing).criteria.questions
    return [
        (each.text, each.answer)
        for number, each in state.questions.items()
        if each.answer and not each.keys and number not in on_criteria
    ]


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
    return Returned(
        job=job,
        fault=fault,
        paths=tuple(edit.path for edit in outcome.edits if edit.role == "test"),
        is_idle=outcome.ending == "finished" and not outcome.edits,
    )
