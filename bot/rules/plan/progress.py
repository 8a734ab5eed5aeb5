"""Where a plan stands: its cycles in order, laid over the referee's judgement of the whole change.

A finding is softened only while the plan is unfinished, so a plan never lets through what the proofs stop.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from bot.rules.findings import Finding
from bot.rules.plan import codes, phases
from bot.rules.plan.contract import Cycle
from bot.rules.plan.evidence import Attempt, CycleEvidence, PlanEvidence, PlanOrder, Steering
from bot.rules.plan.phases import CyclePhase
from bot.rules.problems import NO_TESTS
from bot.rules.referee.proofs import fair, green, intact, policy, red
from bot.rules.referee.proofs.report import count, gist
from bot.rules.verdict import Judgement, Located, Phase, ProvenPhase

_CLOSE_SWEEP = (policy.GATE_FAILED.name, policy.STALE_ARTIFACT.name)
_BEFORE_GREEN = ("AWAITING_TEST", "AWAITING_PIN", "AWAITING_IMPL")
_CYCLES_TOLD_IN_FULL = 10
"""Of those that are done, so that the longest plan fits a check's text."""
_FOR_GOOD = {"adopted", "skipped"}


@dataclass(frozen=True)
class Row:
    cycle: Cycle
    seen: CycleEvidence
    steering: Steering
    phase: CyclePhase
    needs: Finding | None = None

    @property
    def is_done(self) -> bool:
        return self.phase in ("CLOSED", "SKIPPED")


@dataclass(frozen=True)
class Progress:
    order: PlanOrder
    rows: tuple[Row, ...]
    judgement: Judgement
    heard: tuple[str, ...] = ()

    @property
    def current(self) -> Row | None:
        return next((row for row in self.rows if not row.is_done), None)

    def for_agents(self) -> dict[str, Any]:
        """tdd-cli's keys of the envelope's `run`, and each cycle with what the ledger adds to its commits."""
        row = self.current or self.rows[-1]
        recent = self.rows.index(row) - _CYCLES_TOLD_IN_FULL
        cycles = [
            {"n": each.cycle.n, "kind": each.cycle.kind, "phase": each.phase}
            | each.steering.model_dump(
                mode="json", exclude_defaults=True, include=_FOR_GOOD if index < recent else None
            )
            for index, each in enumerate(self.rows)
        ]
        return {
            "plan": self.order.plan.path,
            "plan_wording": self.order.plan.wording,
            "cycle": row.cycle.n,
            "of": len(self.rows),
            "kind": row.cycle.kind,
            "phase": row.phase,
            "projects": list(row.cycle.projects),
            "cycles": cycles,
            "heard": list(self.heard),
        }


def follow(
    order: PlanOrder, evidence: PlanEvidence | None, judged: Judgement, cleared: Collection[str] = ()
) -> Progress:
    """With no evidence, as when the job failed, no cycle has been seen."""
    by_number = {seen.n: seen for seen in evidence.cycles} if evidence else {}
    rows = [_on_its_own(cycle, by_number.get(cycle.n), order.of(cycle.n)) for cycle in order.plan.cycles]
    findings = [_as_planned(found, rows) for found in judged.findings if not _is_expected(found, rows)]
    faults = [found for found in findings if found.severity == "fail" and found.key not in cleared]
    begun = set(evidence.begun) if evidence else set()
    for index, row in enumerate(rows):
        if row.phase == "AWAITING_REFACTOR":
            later = [each.cycle.n for each in rows[index + 1 :] if each.phase != "SKIPPED"]
            rows[index] = _closing(row, order, later, begun, faults, cleared)
    progress = Progress(order, tuple(rows), judged)
    return Progress(order, progress.rows, _overlaid(progress, findings, evidence))


def _on_its_own(cycle: Cycle, seen: CycleEvidence | None, steering: Steering) -> Row:
    seen = seen or CycleEvidence(n=cycle.n, missing=cycle.targets)
    step = (
        None if cycle.kind == "refactor" or seen.in_base else phases.step_before_green(cycle, seen, steering)
    )
    # A skip lapses when the cycle is done after all.
    if steering.skipped and (step or not (seen.is_green or seen.commit or seen.in_base)):
        return Row(cycle, seen, steering, "SKIPPED")
    if seen.in_base:
        return Row(cycle, seen, steering, "CLOSED")
    return Row(cycle, seen, steering, *step) if step else Row(cycle, seen, steering, "AWAITING_REFACTOR")


def _closing(
    row: Row,
    order: PlanOrder,
    later: list[int],
    begun: set[int],
    faults: list[Finding],
    cleared: Collection[str],
) -> Row:
    cycle, seen, steering = row.cycle, row.seen, row.steering
    is_followed = not begun.isdisjoint(later)
    step = phases.step_after_green(cycle, seen, is_followed or steering.acknowledged, cleared)
    if step and steering.skipped:
        return Row(cycle, seen, steering, "SKIPPED")
    if step:
        return Row(cycle, seen, steering, *step)
    broken = [each for each in seen.head if each.outcome.status != "passed"]
    lacking = [key for key in order.plan.annotation_keys if key not in steering.annotations]
    is_last = not later and (cycle.kind != "refactor" or cycle.n in begun)
    if (faults or broken) and (seen.left_failing or not is_followed):
        cause = faults[0].message if faults else f"{broken[0].test.name} fails."
        detail = None if faults else gist(broken[0].outcome)
        needs = codes.SWEEP_FAILED.finding(f"Cycle {cycle.n} cannot close. {cause}", detail=detail)
    elif lacking:
        message = f"Cycle {cycle.n} lacks the annotation {', '.join(lacking)}."
        needs = codes.AWAITING_ANNOTATION.finding(message, fix=f"Comment `/tdd annotate {lacking[0]} VALUE`.")
    elif is_followed or is_last or steering.advanced:
        return Row(cycle, seen, steering, "CLOSED")
    else:
        is_open = cycle.kind == "refactor" and cycle.n not in begun
        fix = "Push the refactoring, or comment `/tdd advance` if there is none." if is_open else None
        state = "is for refactoring" if is_open else "is green, and its sweep is clean"
        needs = codes.AWAITING_REFACTOR.finding(f"Cycle {cycle.n} {state}.", fix=fix)
    return Row(cycle, seen, steering, "AWAITING_REFACTOR", needs)


def _is_expected(found: Finding, rows: list[Row]) -> bool:
    """A target that waits for its code is meant to fail, and may keep its neighbours from loading."""
    waiting = [row.seen for row in rows if row.phase in _BEFORE_GREEN]
    targets = [each for seen in waiting for each in seen.head]
    if any(seen.unloaded or seen.candidates for seen in waiting) or any(not each.loaded for each in targets):
        return found.proof == "green" or found.code in (fair.RUN_INCOMPLETE.name, *_CLOSE_SWEEP)
    is_new = found.code == green.NEW_TEST_FAILS.name
    if is_new and found.test in _names(row.seen for row in rows):
        return found.test in _names(waiting)
    # Lint, and the tests that came with a target, wait with it.
    has_begun = any(seen.head and not seen.untouched for seen in waiting)
    return has_begun and (is_new or found.code in _CLOSE_SWEEP) and not _was_left(found, rows)


def _names(cycles: Iterable[CycleEvidence]) -> set[str]:
    return {"::".join((each.aim.file, *each.aim.names)) for seen in cycles for each in seen.head}


def _was_left(found: Finding, rows: list[Row]) -> bool:
    return any(fault in found.message for row in rows for fault in row.seen.left_failing)


def _as_planned(found: Finding, rows: list[Row]) -> Finding:
    if found.code == green.NEW_TEST_FAILS.name:
        return found.model_copy(update={"verb": "fix_regression"})
    if found.code == intact.AGENT_CHANGED_REQUIREMENT.name and _is_declared(found, rows):
        code = intact.REQUIREMENT_CHANGED
        return found.model_copy(update={"code": code.name, "severity": code.severity, "fix": code.fix})
    return found


def _is_declared(found: Finding, rows: list[Row]) -> bool:
    """A finding that several tests share names only the first, so it is not taken on the plan's word."""
    return "other test" not in found.message and any(found.test in row.seen.declared for row in rows)


def _overlaid(progress: Progress, findings: list[Finding], evidence: PlanEvidence | None) -> Judgement:
    judged, current, rows = progress.judgement, progress.current, progress.rows
    live = [row for row in rows if row.phase != "SKIPPED" and not row.seen.in_base]
    thaws = [found for row in live for found in phases.thawed(row.seen) if not _may_change(found, row, rows)]
    twice = {(red.RED_TEST_WEAKENED.name, "ask", found.test) for found in thaws}
    findings = [found for found in findings if (found.code, found.severity, found.test) not in twice]
    findings += [_skip(row) for row in rows if row.phase == "SKIPPED"]
    if current:
        findings = [_put_off(found) if found.severity == "ask" else found for found in findings]
    reached = live[: live.index(current) + 1] if current else live
    findings += [
        *thaws,
        *(found for row in reached if row.phase not in _BEFORE_GREEN for found in phases.doubts(row.seen)),
    ]
    kept = (row for row in rows if row.phase != "SKIPPED")
    findings += [found for row in kept for found in phases.remarks(row.cycle, row.seen, row.steering)]
    if evidence and (outside := evidence.outside):
        message = f"{outside[0]} lies outside the plan's projects."
        findings.append(
            codes.OUTSIDE_THE_PLAN.finding(message, path=outside[0], detail="\n".join(outside[1:]) or None)
        )
    unfinished = _unfinished(current) if current else judged.unfinished
    # A plan may bring a repository's first test.
    is_untested = current and judged.problem and judged.problem.code == NO_TESTS.name
    return Judgement(
        findings=tuple(findings),
        proofs=tuple(
            proof.model_copy(update={"status": "open"})
            if proof.status == "broken"
            and not any(f.proof == proof.proof and f.severity == "fail" for f in findings)
            else proof
            for proof in judged.proofs
        ),
        phases=tuple(phase for row in live for phase in _proven(row)),
        unfinished=None if judged.problem and not is_untested else unfinished,
        problem=None if is_untested else judged.problem,
    )


def _unfinished(current: Row) -> Finding | None:
    needs = current.needs
    if needs and needs.severity == "ask":
        return codes.ALREADY_GREEN.finding(f"Cycle {current.cycle.n} waits for that.", fix=needs.fix)
    return needs


def _may_change(found: Finding, row: Row, rows: tuple[Row, ...]) -> bool:
    later = rows[rows.index(row) + 1 :]
    return any(found.test in each.seen.declared and each.seen.attempts for each in later)


def _put_off(found: Finding) -> Finding:
    """Later cycles may settle it, so nobody is asked until the plan is done."""
    fix = f"{found.fix} If it still stands when the plan is done, a person is asked."
    return found.model_copy(update={"severity": "note", "fix": fix})


def _skip(row: Row) -> Finding:
    title = f" ({row.cycle.title})" if row.cycle.title else ""
    message = f"Cycle {row.cycle.n}{title} was skipped: {row.steering.skipped}"
    return codes.CYCLE_SKIPPED.finding(message, concerns=row.cycle.model_dump_json())


def _proven(row: Row) -> Iterator[ProvenPhase]:
    seen, n = row.seen, row.cycle.n

    def proven(phase: Phase, attempt: Attempt, says: str) -> ProvenPhase:
        tests = tuple(Located(test=t.test.name, path=t.test.path, line=t.test.line) for t in attempt.targets)
        summary = f"{count(len(tests), 'target')} {says}"
        return ProvenPhase(phase=phase, summary=summary, tests=tests, cycle=n, commit=attempt.commit)

    if seen.red and row.cycle.kind != "pin":
        yield proven("red", seen.red, "failed")
    if seen.is_green and row.phase in ("AWAITING_REFACTOR", "CLOSED"):
        yield proven("pin" if row.cycle.kind == "pin" else "green", seen.attempts[-1], "passed")
    if seen.commit and row.phase == "CLOSED":
        yield ProvenPhase(phase="refactor", summary="The sweep is clean", cycle=n, commit=seen.commit)
