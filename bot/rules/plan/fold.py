"""A pull request's plan, as a fold over its ledger."""

from dataclasses import dataclass, field
from typing import Any

from bot.rules.people import among
from bot.rules.plan.contract import Plan
from bot.rules.plan.events import (
    Acknowledged,
    Advanced,
    Annotated,
    Blocked,
    CyclesSeen,
    Paused,
    PlanAbandoned,
    PlanFrozen,
    PlanNamed,
    PlanRead,
    Reached,
    Resumed,
    Retracted,
    Skipped,
    Targeted,
)
from bot.rules.plan.evidence import CycleEvidence, Frozen, PlanEvidence, PlanOrder, Steering
from bot.rules.records import Entry, Event
from bot.rules.referee.events import Heard, Observed, Opened


@dataclass
class Run:
    """One plan, from when it was frozen until it is given up."""

    plan: Plan
    started_at: float
    steering: dict[int, Steering] = field(default_factory=dict)
    seen: CyclesSeen | None = None
    seen_head: str = ""
    reached: Reached | None = None
    unblocking_skips: int = 0
    """Those after which a job may find more."""
    abandoned: PlanAbandoned | None = None
    entries: list[Entry] = field(default_factory=list)

    def of(self, cycle: int) -> Steering:
        return self.steering.get(cycle) or Steering()

    def steer(self, cycle: int, **changes: Any) -> None:
        self.steering[cycle] = self.of(cycle).model_copy(update=changes)

    def replace_plan(self, plan: Plan) -> None:
        kept = {cycle.n for cycle in plan.cycles if cycle in self.plan.cycles}
        self.steering = {n: steering for n, steering in self.steering.items() if n in kept}
        self.plan, self.seen, self.reached = plan, None, None

    def thaw(self, commits: tuple[str, ...]) -> None:
        for cycle in [
            n for n, each in self.steering.items() if each.frozen and each.frozen.commit in commits
        ]:
            self.steer(cycle, frozen=None, adopted=())

    def remember(self, seen: CycleEvidence) -> None:
        """What a squash would hide."""
        if seen.adopted and not seen.missing:
            self.steer(seen.n, adopted=tuple(each.aim for each in seen.head))
        is_pin = any(cycle.n == seen.n and cycle.kind == "pin" for cycle in self.plan.cycles)
        if seen.red and not is_pin:
            frozen = self.of(seen.n).frozen or Frozen.of(seen.red)
            came_first = frozen.came_first or any(each.is_red and not each.code for each in seen.attempts)
            self.steer(seen.n, frozen=frozen.model_copy(update={"came_first": came_first}))


@dataclass
class Planning:
    head: str = ""
    described: str | None = None
    """The path in the description, when that was last acted on."""
    named: str | None = None
    reading: PlanRead | None = None
    runs: list[Run] = field(default_factory=list)
    paused: Paused | None = None
    blockers: list[Blocked] = field(default_factory=list)
    excused_base: str | None = None
    retracted: tuple[str, ...] = ()
    heard: tuple[str, ...] = ()
    """The latest commands, so that `tddbot status` can tell that it has yet to see the effect of one."""
    involved: tuple[str, ...] = ()
    briefed: object = None
    """The `briefing` with which the newest trial was opened."""

    @property
    def run(self) -> Run | None:
        return self.runs[-1] if self.runs and not self.runs[-1].abandoned else None

    @property
    def briefing(self) -> object:
        """All of this that a job's result depends on."""
        if run := self.run:
            named = [(n, each.named) for n, each in run.steering.items() if each.named]
            return len(self.runs), run.plan.blob, named, run.unblocking_skips, self.excused_base
        problem = self.reading.problem if self.named and self.reading else None
        return (problem, self.excused_base) if problem or self.excused_base else None

    @property
    def order(self) -> PlanOrder | None:
        if (run := self.run) is None:
            return None
        # Judging a head again is a retry, which believes nothing from before.
        seen = run.seen.evidence if run.seen and run.seen_head != self.head else PlanEvidence()
        return PlanOrder(plan=run.plan, steering=run.steering, known=seen.attempts, retracted=self.retracted)

    def apply(self, entry: Entry) -> None:
        self._follow_the_referee(entry.event)
        match event := entry.event:
            case PlanNamed():
                self.named, self.described = event.path, event.described
            case PlanRead():
                self.reading = event
            case PlanFrozen() if self.reading and self.reading.plan:
                self._freeze(self.reading.plan, entry.at)
                self.reading = self.reading.model_copy(update={"plan": None})
            case Blocked():
                self.blockers.append(event)
            case Paused():
                self.paused = event
            case Resumed():
                self.paused, self.excused_base = None, event.excused_base or self.excused_base
        if run := self.run:
            run.entries.append(entry)
            self._apply_to_run(run, event)

    def _follow_the_referee(self, event: Event) -> None:
        match event:
            case Observed():
                self.head, self.involved = event.pull.head, (event.pull.author, *event.pull.pushers)
            case Opened():
                self.briefed = self.briefing
            case Retracted():
                self.retracted += event.commits
                for run in self.runs:
                    run.thaw(event.commits)
            # A stranger's comment must not have the check written again.
            case Heard() if not event.refused or among(event.by, self.involved):
                self.heard = (*self.heard[-4:], event.said)

    def _freeze(self, plan: Plan, at: float) -> None:
        if self.run:
            self.run.replace_plan(plan)
        else:
            # Giving a plan up and taking it up again must not thaw its tests.
            frozen = {
                n: Steering(frozen=each.frozen) for run in self.runs[-1:] for n, each in run.steering.items()
            }
            self.runs.append(Run(self.runs[-1].plan if self.runs else plan, at, frozen))
            self.runs[-1].replace_plan(plan)

    def _apply_to_run(self, run: Run, event: Event) -> None:
        match event:
            case PlanAbandoned():
                run.abandoned, self.named, self.reading = event, None, None
            case CyclesSeen():
                run.seen, run.seen_head = event, self.head
                for seen in event.evidence.cycles:
                    run.remember(seen)
            case Reached():
                run.reached = event
                for cycle in event.closed:
                    run.steer(cycle, advanced=True, acknowledged=True)
            case Targeted() | Skipped() | Annotated() | Acknowledged() | Advanced():
                self._steer(run, event)

    def _steer(self, run: Run, event: Event) -> None:
        match event:
            case Targeted():
                run.steer(event.cycle, named=(event.target, *run.of(event.cycle).named[:20]), adopted=())
            case Skipped():
                run.steer(event.cycle, skipped=event.reason)
                run.unblocking_skips += (
                    not run.seen or run.seen_head != self.head or run.seen.evidence.held_back
                )
            case Annotated():
                run.steer(event.cycle, annotations=run.of(event.cycle).annotations | {event.key: event.value})
            case Acknowledged():
                run.steer(event.cycle, acknowledged=True)
            case Advanced():
                run.steer(event.cycle, advanced=True)
