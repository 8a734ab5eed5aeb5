"""What keeps models from a task. The cause is not in the diff, so a push does not ask about it again."""

from collections import Counter
from dataclasses import dataclass, field

from bot.rules.findings import Finding
from bot.rules.probes import codes
from bot.rules.probes.events import Outlined
from bot.rules.probes.families import shortage
from bot.rules.probes.probe_set import ProbeSet
from bot.rules.probes.work import Task
from bot.rules.questions import Answered, Asked
from bot.rules.records import Entry
from bot.rules.referee.events import Cleared

MAX_STALLS = 5


@dataclass
class Rounds:
    """A finding keeps its key until a person has decided it. The decision then holds for that one diff."""

    diff: str = ""
    asked: dict[int, str] = field(default_factory=dict)
    decided: set[str] = field(default_factory=set)
    ended: Counter[str] = field(default_factory=Counter)
    """These three are of codes."""

    def apply(self, entry: Entry) -> None:
        match event := entry.event:
            case Asked() if event.findings:
                self.asked[event.number] = event.findings[0].code
            case Answered() if event.number in self.asked:
                self.decided.add(self.asked[event.number])
            case Cleared():
                self.decided.add(event.code)
            case Outlined() if event.diff != self.diff:
                self.ended.update(self.decided)
                self.diff, self.decided = event.diff, set()


def obstacle(task: Task, probes: ProbeSet, rounds: Rounds) -> tuple[Finding | None, float | None]:
    """With the time after which the task is tried again."""
    rationed, ended = probes.probing.rationed, rounds.ended
    if short := shortage(
        probes.staff, task.role, probes.implementer, f"{ended[codes.TOO_FEW_FAMILIES.name]}"
    ):
        return short, None
    if rationed:
        message, concerns = f"Today's {rationed.what} are spent.", f"{ended[codes.DAILY_BUDGET_SPENT.name]}"
        return codes.DAILY_BUDGET_SPENT.finding(message, concerns=concerns), rationed.until
    stalls = [each for each in probes.probing.now.stalls if each.task == task.key]
    if stalls and (stalls[-1].retry_at is None or len(stalls) >= MAX_STALLS):
        concerns = f"{task.role} {ended[codes.MODELS_FAILED.name]}"
        return codes.MODELS_FAILED.finding(stalls[-1].reason, concerns=concerns), None
    return None, stalls[-1].retry_at if stalls else None
