"""What probes, judges and agents have cost. Only time in which one was at work counts, and only once."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from bot.rules.config import Budget
from bot.rules.probes.answers import Call
from bot.rules.probes.events import BudgetSet, Spent
from bot.rules.records import Entry
from bot.rules.referee.events import Abandoned, Claimed, Continued, Judged


@dataclass
class Spending:
    calls: list[tuple[float, Call]] = field(default_factory=list)
    spans: list[tuple[float, float]] = field(default_factory=list)
    sequel: str | None = None
    """The newest job that is not a check. The minutes of checks are not counted."""
    claimed_at: float | None = None
    raised: Budget | None = None

    def apply(self, entry: Entry) -> None:
        match event := entry.event:
            case Spent():
                self.calls.append((entry.at, event.call))
                self.spans.append((entry.at - event.call.seconds, entry.at))
            case Continued():
                self.sequel = event.job
            case Claimed() if event.job == self.sequel:
                self.claimed_at = entry.at
            case Judged() | Abandoned() if self.claimed_at is not None:
                self.spans.append((self.claimed_at, entry.at))
                self.claimed_at = None
            case BudgetSet():
                self.raised = event.budget

    def on_the_operators_keys(self) -> "Spending":
        """An agent runs on its repository's own."""
        calls = [(at, call) for at, call in self.calls if call.role != "agent"]
        return Spending(calls, [(at - call.seconds, at) for at, call in calls])


@dataclass(frozen=True)
class Used:
    minutes: float
    tokens: int
    dollars: float

    def exhausts(self, budget: Budget) -> str | None:
        """The first of its limits that has been reached."""
        return next(
            (name for name in Budget.model_fields if getattr(self, name) >= getattr(budget, name)), None
        )


def used(spendings: Iterable[Spending], since: float = 0) -> Used:
    every = list(spendings)
    calls = [call for spending in every for at, call in spending.calls if at >= since]
    seconds, covered = 0.0, since
    for start, end in sorted(span for spending in every for span in spending.spans):
        seconds, covered = seconds + max(end - max(start, covered), 0), max(covered, end)
    tokens = sum(call.input_tokens + call.output_tokens for call in calls)
    return Used(seconds / 60, tokens, sum(call.dollars or 0 for call in calls))


def amount(name: str, value: float) -> str:
    return f"${value:,.2f}" if name == "dollars" else f"{round(value, 1):,.10g} {name}"
