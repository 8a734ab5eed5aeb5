"""tdd-cli's figures for one run of a plan, and the cycles' records for the friction log."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypeVar

from bot.rules.people import is_agent
from bot.rules.plan import codes, events, phases
from bot.rules.plan.contract import Cycle
from bot.rules.plan.evidence import CycleEvidence, Steering
from bot.rules.plan.fold import Run
from bot.rules.questions import Answered
from bot.rules.records import Event
from bot.rules.referee.events import Cleared, Overridden, Pull

_E = TypeVar("_E", bound=Event)
_STEPS_WORTH_COUNTING = {
    codes.CODE_DURING_RED.name: "implementation_during_red",
    codes.AWAITING_STUB.name: "stub_directive_issued",
    codes.SEVERAL_TARGETS.name: "multiple_new_tests",
}


@dataclass
class CycleRecord:
    cycle: Cycle
    seen: CycleEvidence
    steering: Steering
    outcome: str
    seconds: dict[str, float] = field(default_factory=dict)
    """By phase."""
    runs: Counter[str] = field(default_factory=Counter)
    """The jobs that found it in each phase."""
    integrity: set[str] = field(default_factory=set)
    attempts: set[str] = field(default_factory=set)
    """The commits that were tried after its red."""
    notes: list[events.Noted] = field(default_factory=list)


def of_kind(run: Run, kind: type[_E]) -> list[_E]:
    return [entry.event for entry in run.entries if isinstance(entry.event, kind)]


def cycle_records(run: Run) -> list[CycleRecord]:
    latest = {seen.n: seen for seen in run.seen.evidence.cycles} if run.seen else {}
    records = {
        cycle.n: CycleRecord(
            cycle, latest.get(cycle.n) or CycleEvidence(n=cycle.n), run.of(cycle.n), _outcome(run, cycle)
        )
        for cycle in run.plan.cycles
    }
    at: events.Reached | None = None
    for entry, following in pairwise([*run.entries, None]):
        event = entry.event if entry else None
        at = event if isinstance(event, events.Reached) else at
        if entry and at and (record := records.get(at.cycle if at.cycle is not None else -1)):
            record.seconds[at.phase] = record.seconds.get(at.phase, 0) + (following or entry).at - entry.at
            record.runs[at.phase] += isinstance(event, events.CyclesSeen)
            record.integrity |= (
                {_STEPS_WORTH_COUNTING[at.code]} if at.code in _STEPS_WORTH_COUNTING else set()
            )
        if isinstance(event, events.Noted) and event.cycle in records:
            records[event.cycle].notes.append(event)
    for record in records.values():
        record.integrity |= set(_integrity(record))
        failed = [each for each in record.seen.attempts if not each.is_green]
        if record.cycle.kind != "pin" and record.seen.attempts:
            start = record.seen.attempts.index(record.seen.red) + 1 if record.seen.red else len(failed)
            record.attempts = {each.commit for each in record.seen.attempts[start:]}
    return list(records.values())


def _outcome(run: Run, cycle: Cycle) -> str:
    reached = run.reached or events.Reached(cycle=None, phase="AWAITING_TEST")
    if cycle.n in reached.skipped:
        return "skipped"
    return (
        "delivered" if cycle.n in reached.closed else "under way" if cycle.n == reached.cycle else "unreached"
    )


def _integrity(record: CycleRecord) -> Iterator[str]:
    yield from (found.code for found in phases.remarks(record.cycle, record.seen, record.steering))
    yield from (found.code for found in phases.thawed(record.seen))
    if record.steering.named:
        yield "target_named_by_agent"
    if any(attempt.is_red and attempt.code for attempt in record.seen.attempts[:1]):
        yield codes.CODE_DURING_RED.name


def implementer(pull: Pull) -> str:
    """The login of the agent that worked on it, or else of its author."""
    agents = (login for login in (pull.author, *pull.pushers) if is_agent(login, pull.config.bot.agents))
    return next(agents, pull.author)


def run_metrics(run: Run, pull: Pull, nth: int, is_blocked: bool) -> dict[str, Any]:
    records = cycle_records(run)
    judged = [r for r in records if r.cycle.kind in ("standard", "contract") and r.seen.is_green]
    integrity = Counter(name for record in records for name in record.integrity)
    integrity["plan_blob_changed"] = len(
        {each.plan.blob for each in of_kind(run, events.PlanRead) if each.plan}
    )
    integrity[codes.OUTSIDE_THE_PLAN.name] = len(run.seen.evidence.outside) if run.seen else 0
    is_complete = run.reached is not None and run.reached.cycle is None
    steps = [entry.at for entry in run.entries if isinstance(entry.event, events.Reached) or not is_complete]
    wall = max(steps, default=run.started_at) - run.started_at
    suite = sum(each.suite_seconds for each in of_kind(run, events.CyclesSeen))
    by_phase = sum((Counter(record.seconds) for record in records), Counter[str]())
    people = Answered | Cleared | Overridden
    return {
        "run": f"{pull.number}.{nth}",
        "plan_contract": run.plan.path,
        "source": "github",
        "executor": implementer(pull),
        "executor_source": "login",
        "outcome": "abandoned"
        if run.abandoned
        else "complete"
        if is_complete
        else "blocked"
        if is_blocked
        else None,
        "cycles_declared": len(records),
        "cycles_closed": sum(record.outcome == "delivered" for record in records),
        "cycles_skipped": sum(record.outcome == "skipped" for record in records),
        "cycles_by_project": Counter(project for record in records for project in record.cycle.projects),
        "red_first_cycles": len(judged),
        "red_first_violation_rate": _share(integrity[codes.RED_NOT_FIRST.name], len(judged)),
        "impl_attempts_total": sum(len(record.attempts) for record in records),
        "impl_attempts_max": max(len(record.attempts) for record in records),
        "blockers": Counter(each.blocker for each in of_kind(run, events.Blocked)),
        "integrity_events": +integrity,
        "human_interventions": sum(isinstance(entry.event, people) for entry in run.entries),
        "time": {
            "wall_clock_s": round(wall),
            "suite_s": round(suite, 1),
            "suite_share": _share(suite, wall),
            "by_phase": {phase: round(seconds) for phase, seconds in by_phase.items()},
        },
        **({"abandoned": run.abandoned.reason} if run.abandoned else {}),
    }


def totals(runs: Sequence[dict[str, Any]]) -> dict[str, Any]:
    summed = (
        "cycles_declared",
        "cycles_closed",
        "cycles_skipped",
        "impl_attempts_total",
        "human_interventions",
    )
    violations = sum(run["integrity_events"][codes.RED_NOT_FIRST.name] for run in runs)
    return {
        "runs": len(runs),
        "complete": sum(run["outcome"] == "complete" for run in runs),
        **{name: sum(run[name] for run in runs) for name in summed},
        "red_first_violation_rate": _share(violations, sum(run["red_first_cycles"] for run in runs)),
        "blockers": sum(run["blockers"].total() for run in runs),
    }


def _share(part: float, whole: float) -> float | None:
    return round(part / whole, 3) if whole else None
