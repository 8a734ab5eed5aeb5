"""Which milestone goes next: weighted shortest job first, under a limit on work in progress."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from bot.rules.config import Budget, Config
from bot.rules.referee.fold import State
from bot.rules.roadmap.declared import ancestors
from bot.rules.roadmap.fold import Roadmap, Step

DAY = 24 * 3600


@dataclass(frozen=True)
class Rank:
    step: Step
    unblocks: int

    @property
    def score(self) -> float:
        milestone = self.step.milestone
        return (
            milestone.priority + len(milestone.criteria) + self.unblocks + self.step.regressions
        ) / milestone.size


@dataclass(frozen=True)
class Schedule:
    state: State
    config: Config

    @cached_property
    def roadmap(self) -> Roadmap:
        return self.state.part(Roadmap)

    @property
    def budget(self) -> Budget:
        return self.roadmap.budget or self.config.bot.roadmap.budget

    @cached_property
    def _waiting_on(self) -> set[str | None]:
        """A question about a regression holds nothing up: mending it is what comes next."""
        asked = (self.roadmap.raised.get(question.asked.number) for question in self.state.open_questions)
        return {each.milestone for each in asked if each and each.about != "regression"}

    def hold(self, step: Step | None = None) -> str | None:
        """Why no work is done on the roadmap, or on one of its milestones."""
        if self.state.pull and not self.state.pull.open:
            return "closed" if step is None else None if step.is_done else "part of a closed roadmap"
        if self.roadmap.is_paused or (step and step.is_paused):
            return "paused"
        if self.roadmap.spent.exhausts(self.budget):
            return "out of budget"
        return "waiting for an answer" if self._waiting_on & {None, step.id if step else None} else None

    def is_parked(self, step: Step) -> bool:
        return bool(self.hold(step)) or any(report.is_parked for report in step.open_pulls)

    def awaits(self, step: Step) -> list[str]:
        return [name for name in step.milestone.depends_on if not self.roadmap.steps[name].releases]

    @property
    def in_flight(self) -> list[Step]:
        steps = self.roadmap.steps.values()
        return [step for step in steps if step.phase and not self.is_parked(step) and not step.releases]

    @property
    def ranking(self) -> list[Rank]:
        """Those that could start. What was done and is broken comes before all else."""
        steps = self.roadmap.steps
        before = ancestors([step.milestone for step in steps.values()])
        ranks = [
            Rank(step, sum(step.id in before[name] and not other.is_done for name, other in steps.items()))
            for step in steps.values()
            if not (
                step.is_done
                or step.phase
                or self.is_parked(step)
                or (self.awaits(step) and not step.regression)
            )
        ]
        return sorted(ranks, key=lambda rank: (rank.step.regression is None, -rank.score))

    @property
    def pick(self) -> Step | None:
        has_room = len(self.in_flight) < self.config.bot.roadmap.in_progress
        first = next((rank.step for rank in self.ranking), None)
        return first if first and first.issue and has_room else None

    def state_of(self, step: Step) -> str:
        if step.is_done:
            return "accepted" if step.shipped and step.shipped.accepted_by else "done"
        if self.is_parked(step):
            return "paused" if self.hold(step) == "paused" else "parked"
        return step.phase or ("reopened" if step.regression else "waiting" if self.awaits(step) else "ready")

    def stalls(self, now: float) -> list[str]:
        days, series = self.config.bot.roadmap.stall_days, self.roadmap.series
        falls = [
            series[0][0],
            *(at for (_, was), (at, count) in pairwise(series) if count < was),
        ]
        still = [
            f"{step.id} has been in {step.phase} for {(now - step.changed_at) / DAY:.0f} days."
            for step in self.roadmap.steps.values()
            if step.phase and now - step.changed_at >= days * DAY
        ]
        is_flat = self.roadmap.open_criteria and now - falls[-1] >= days * DAY
        return [f"No criterion has closed for {(now - falls[-1]) / DAY:.0f} days."] * bool(is_flat) + still
