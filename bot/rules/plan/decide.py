"""Freezing a pull request's plan, noticing drift, and laying its progress over a verdict."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from bot.rules.config import Config
from bot.rules.findings import CannotJudge, Finding
from bot.rules.plan import codes
from bot.rules.plan.events import PlanFrozen, PlanNamed, PlanRead, Reached
from bot.rules.plan.evidence import PlanOrder
from bot.rules.plan.fold import Planning
from bot.rules.plan.progress import Progress, follow
from bot.rules.plan.reading import read_plan
from bot.rules.referee import trials
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import State, Trial, Turn
from bot.rules.verdict import Judgement

Files = Mapping[str, bytes | None]


def path_to_read(state: State, pull: Pull) -> str | None:
    """The file that `keep_plan` needs from the head, if any."""
    planning = state.part(Planning)
    path = _named(planning, pull)
    reading = planning.reading
    is_read = reading and (reading.head, reading.path) == (pull.head, path)
    # What made it unreadable may have been the projects in tdd.toml.
    is_stale = reading and reading.problem and state.pull and state.pull.config != pull.config
    return path if pull.open and (not is_read or is_stale) else None


def _named(planning: Planning, pull: Pull) -> str | None:
    """A plan stays frozen whatever becomes of the line that named it."""
    if pull.plan_named == planning.described:
        return planning.named
    return pull.plan_named or (planning.run.plan.path if planning.run else None)


def keep_plan(turn: Turn, pull: Pull, files: Files) -> None:
    planning = turn.state.part(Planning)
    if pull.plan_named != planning.described:
        turn.record(PlanNamed(path=_named(planning, pull), described=pull.plan_named))
    if planning.named in files and planning.named:
        reading = read(planning, planning.named, files[planning.named], pull)
        if reading != planning.reading:
            turn.record(reading)
    change = drift(planning)
    is_wanted = planning.named and (planning.run is None or (change and change.key in turn.state.cleared))
    if is_wanted and planning.reading and planning.reading.plan:
        turn.record(PlanFrozen())
    if turn.state.trial and planning.briefed != planning.briefing:
        trials.abandon(turn)


def read(planning: Planning, path: str, raw: bytes | None, pull: Pull) -> PlanRead:
    try:
        plan = read_plan(path, raw, pull.config)
    except CannotJudge as error:
        return PlanRead(head=pull.head, path=path, problem=error.finding)
    frozen = planning.run.plan if planning.run else None
    is_frozen = frozen and (frozen.path, frozen.wording) == (plan.path, plan.wording)
    return PlanRead(head=pull.head, path=path, plan=None if is_frozen else plan)


def problem(state: State) -> Finding | None:
    """Why a plan that has been named cannot be started."""
    planning = state.part(Planning)
    if planning.run or not planning.named or not planning.reading or not planning.reading.problem:
        return None
    found = planning.reading.problem
    fix = f"{found.fix} To go without a plan, take the `Plan:` line out of the description."
    return found.model_copy(update={"fix": fix})


def config_for(state: State, pull: Pull) -> Config:
    is_excused = state.part(Planning).excused_base == pull.merge_base
    return pull.config.excusing_any_base() if is_excused else pull.config


def drift(planning: Planning) -> Finding | None:
    run, reading = planning.run, planning.reading
    if run is None or reading is None or not (reading.plan or reading.problem):
        return None
    frozen = f"{run.plan.path}, frozen as {run.plan.blob[:7]},"
    if reading.plan is None:
        message = f"{frozen} can no longer be read. Accepting keeps the frozen plan."
        detail = reading.problem.message if reading.problem else None
        return codes.PLAN_CHANGED.finding(message, detail=detail, concerns=f"{run.plan.blob} {detail}")
    before, after = ({cycle.n: cycle for cycle in plan.cycles} for plan in (run.plan, reading.plan))
    lines = [
        f"Cycle {n} {'is new' if n not in before else 'is gone' if n not in after else 'has changed'}."
        for n in sorted({*before, *after})
        if before.get(n) != after.get(n)
    ]
    what = "has changed" if reading.path == run.plan.path else f"is to give way to {reading.path}"
    return codes.PLAN_CHANGED.finding(
        f"{frozen} {what}.",
        path=reading.path,
        detail="\n".join(lines) or "Its cycles are the same.",
        concerns=f"{run.plan.blob} {reading.plan.wording}",
    )


def progress_of(state: State, trial: Trial, judged: Judgement) -> Progress | None:
    planning = state.part(Planning)
    if (run := planning.run) is None:
        return None
    evidence = run.seen.evidence if run.seen and run.seen.job == trial.job else None
    progress = follow(PlanOrder(plan=run.plan, steering=run.steering), evidence, judged, state.cleared)
    return replace(progress, heard=planning.heard)


def is_briefed(state: State) -> bool:
    """The newest trial knew of the plan as it is now, and that plan has been read on this head."""
    planning = state.part(Planning)
    return planning.briefed == planning.briefing and not (state.pull and path_to_read(state, state.pull))


def with_plan(state: State, judged: Judgement, progress: Progress | None) -> Judgement:
    judgement = progress.judgement if progress else judged
    return judgement.model_copy(
        update={"findings": (*_departures(state.part(Planning)), *judgement.findings)}
    )


def _departures(planning: Planning) -> Iterator[Finding]:
    if change := drift(planning):
        yield change
    last = planning.runs[-1].plan.wording if planning.run else None
    for run in planning.runs:
        if run.abandoned and run.plan.wording != last:
            message = f"{run.abandoned.by} gave up {run.plan.path}: {run.abandoned.reason}"
            yield codes.PLAN_ABANDONED.finding(message, concerns=run.plan.wording)


def pause(state: State) -> Finding | None:
    paused = state.part(Planning).paused
    why = f": {paused.reason}" if paused and paused.reason else "."
    return codes.PAUSED.finding(f"{paused.by} paused this{why}") if paused else None


def track(turn: Turn, progress: Progress | None) -> None:
    run = turn.state.part(Planning).run
    if run is None or progress is None or progress.judgement.problem:
        return
    row, rows = progress.current, progress.rows
    done = rows[: rows.index(row)] if row else rows
    reached = Reached(
        cycle=row.cycle.n if row else None,
        phase=row.phase if row else "CLOSED",
        code=row.needs.code if row and row.needs else "",
        closed=tuple(each.cycle.n for each in done if each.phase == "CLOSED"),
        skipped=tuple(each.cycle.n for each in rows if each.phase == "SKIPPED"),
    )
    if reached != run.reached:
        turn.record(reached)
