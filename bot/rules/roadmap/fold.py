"""A roadmap, as a fold over its issue's ledger."""

from dataclasses import dataclass, field

from bot.rules.config import Budget
from bot.rules.probes.budget import Used
from bot.rules.probes.events import BudgetSet
from bot.rules.records import Entry, Event
from bot.rules.roadmap import events
from bot.rules.roadmap.declared import Milestone


@dataclass
class Step:
    milestone: Milestone
    site: events.Site
    changed_at: float
    issue: int | None = None
    is_opening: bool = False
    starts: int = 0
    is_started: bool = False
    is_paused: bool = False
    pulls: dict[int, events.Report] = field(default_factory=dict)
    told_at: dict[int, int] = field(default_factory=dict)
    unweighed: list[events.Report] = field(default_factory=list)
    """Merges that have been neither taken for its shipping nor turned down."""
    shipped: events.Shipped | None = None
    """The latest, even if it has been broken since."""
    proven_by: list[int] = field(default_factory=list)
    """The pull requests whose tests and probes must go on passing."""
    is_released: bool = False
    good_at: str = ""
    audits: int = 0
    auditing: str | None = None
    audited: events.Audited | None = None
    audited_at: float = 0
    regression: events.Audited | None = None
    regressions: int = 0
    revert: str | None = None
    reverting: events.Reverting | None = None

    @property
    def id(self) -> str:
        return self.milestone.id

    @property
    def is_done(self) -> bool:
        return self.shipped is not None and self.regression is None

    @property
    def open_pulls(self) -> list[events.Report]:
        return [report for report in self.pulls.values() if report.open]

    @property
    def phase(self) -> events.Phase | None:
        """None while it waits its turn, and once it is done."""
        if self.is_done:
            return None
        if self.unweighed:
            return "ship"
        return self.open_pulls[-1].phase if self.open_pulls else "plan" if self.is_started else None

    @property
    def releases(self) -> bool:
        if self.milestone.release == "land":
            return self.is_done or any(
                report.phase == "ship" and not report.lacks for report in self.open_pulls
            )
        return self.is_done and (self.milestone.branch is None or self.is_released)

    def is_news(self, told: events.Tracked) -> bool:
        pull = told.report.pull
        return told.at > self.told_at.get(pull, 0) and told.report != self.pulls.get(pull)

    def apply(self, event: Event, at: float) -> None:
        before = self.phase, self.is_done
        self._apply_to_work(event)
        self._apply_to_audit(event, at)
        self.changed_at = self.changed_at if (self.phase, self.is_done) == before else at

    def _apply_to_work(self, event: Event) -> None:
        match event:
            case events.CriterionSet(index=index):
                criteria = self.milestone.criteria
                self.milestone = self.milestone.model_copy(
                    update={"criteria": (*criteria[:index], event.text, *criteria[index + 1 :])}
                )
            case events.Opening():
                self.is_opening = True
            case events.IssueOpened():
                self.issue = event.number
            case events.Started():
                self.starts, self.is_started = self.starts + 1, True
            case events.Tracked(report=report):
                is_new = report.merged and not (report.pull in self.pulls and self.pulls[report.pull].merged)
                self.unweighed += [report] if is_new and not self.is_done else []
                self.pulls[report.pull], self.told_at[report.pull] = report, event.at
            case events.Shipped():
                self._ship(event)
            case events.Released():
                self.is_released = True
            case events.Replanned():
                self.is_started, self.unweighed = False, self.unweighed[1:]
            case events.Held():
                self.is_paused = event.is_paused

    def _ship(self, shipped: events.Shipped) -> None:
        """A fix mends a regression only once an audit has run what broke."""
        self.shipped, self.unweighed, self.auditing = shipped, [], None
        self.proven_by = [*self.proven_by, shipped.pull] if shipped.pull else []
        if not (self.regression and shipped.pull):
            self.good_at, self.regression, self.is_started = shipped.commit, None, False

    def _apply_to_audit(self, event: Event, at: float) -> None:
        match event:
            case events.AuditWanted():
                self.audits, self.auditing, self.audited_at = self.audits + 1, event.tip, at
            case events.Audited():
                self.auditing, self.audited = None, event
                if event.broken and self.regression is None:
                    self.regression, self.regressions = event, self.regressions + 1
                elif not (event.broken or event.problem):
                    self.regression, self.good_at, self.is_started = None, event.tip, False
                    self.unweighed = []
            case events.Screened() if event.site.id == self.site.id:
                self.site = event.site
            case events.RevertWanted():
                self.revert, self.reverting = event.commit, None
            case events.Reverting():
                self.reverting = event


@dataclass
class Lesson:
    declared: events.ClaimDeclared
    expired: str | None = None
    uses: dict[tuple[str, int, str], bool] = field(default_factory=dict)
    """By milestone, pull request and head: whether it was met."""


@dataclass
class Roadmap:
    begun: events.Begun | None = None
    outcome_now: str = ""
    steps: dict[str, Step] = field(default_factory=dict)
    claims: dict[str, Lesson] = field(default_factory=dict)
    raised: dict[int, events.Raised] = field(default_factory=dict)
    heeded: set[int] = field(default_factory=set)
    is_paused: bool = False
    budget: Budget | None = None
    ticked_at: float = 0
    series: list[tuple[float, int]] = field(default_factory=list)
    """The number of open criteria, whenever it changed."""
    scope_changes: list[events.MilestoneAdded | events.CriterionSet] = field(default_factory=list)

    @property
    def open_criteria(self) -> int:
        return sum(len(step.milestone.criteria) for step in self.steps.values() if not step.is_done)

    @property
    def has_closed_any(self) -> bool:
        return any(step.shipped for step in self.steps.values())

    @property
    def spent(self) -> Used:
        costs = [report.cost for step in self.steps.values() for report in step.pulls.values()]
        return Used(
            sum(cost[0] for cost in costs), sum(cost[1] for cost in costs), sum(cost[2] for cost in costs)
        )

    def apply(self, entry: Entry) -> None:
        event = entry.event
        self._apply_to_whole(event, entry.at)
        self._apply_to_claims(event)
        if isinstance(event, events.MilestoneAdded | events.CriterionSet) and event.scope_change:
            self.scope_changes.append(event)
        name = (
            event.report.milestone if isinstance(event, events.Tracked) else getattr(event, "milestone", None)
        )
        if isinstance(name, str) and name in self.steps:
            self.steps[name].apply(event, entry.at)
        for step in self.steps.values() if isinstance(event, events.Screened) else ():
            step.apply(event, entry.at)
        if name is not None and self.begun:
            self._count(entry.at)

    def _count(self, at: float) -> None:
        if self.series and self.series[-1][0] == at:
            self.series.pop()
        if not self.series or self.series[-1][1] != self.open_criteria:
            self.series.append((at, self.open_criteria))

    def _apply_to_whole(self, event: Event, at: float) -> None:
        match event:
            case events.Begun():
                self.begun, self.outcome_now = event, event.outcome
            case events.OutcomeRead():
                self.outcome_now = event.outcome
            case events.MilestoneAdded():
                self.steps[event.milestone.id] = Step(event.milestone, event.site, at)
            case events.Raised():
                self.raised[event.question] = event
            case events.Heeded():
                self.heeded.add(event.question)
            case events.Held() if event.milestone is None:
                self.is_paused = event.is_paused
            case events.Ticked():
                self.ticked_at = at
            case BudgetSet():
                self.budget = event.budget

    def _apply_to_claims(self, event: Event) -> None:
        match event:
            case events.ClaimDeclared():
                self.claims[event.claim.id] = Lesson(event)
            case events.ClaimExpired():
                self.claims[event.claim].expired = event.reason
            case events.Tracked(report=report):
                for claim, is_met in (each for each in report.claims if each[0] in self.claims):
                    self.claims[claim].uses[report.milestone, report.pull, report.head] = is_met
