"""Waking the agent after an answer or a failure. Only a person renews the allowance, so bots cannot loop."""

from dataclasses import dataclass

from bot.rules.effects import Wake
from bot.rules.people import Actor, among, why_not_a_person
from bot.rules.plan.events import Resumed
from bot.rules.pull.history import decision_in_words
from bot.rules.pull.standing import Standing
from bot.rules.questions import Answered
from bot.rules.records import Entry, Event
from bot.rules.referee.events import Cleared, Pull
from bot.rules.referee.fold import Turn

_COPILOT = ("copilot", "copilot-swe-agent[bot]")


class Woken(Event):
    """The agent has been told of everything so far, or has no need to be."""

    head: str
    failure: bool


@dataclass
class Waking:
    wakes: int = 0
    for_failures: int = 0
    """Since a person last spoke."""
    failed_head: str = ""
    untold: Answered | Cleared | Resumed | None = None

    def apply(self, entry: Entry) -> None:
        match event := entry.event:
            case Resumed():
                self.untold, self.for_failures = self.untold or event, 0
            case Answered() | Cleared():
                self.untold, self.for_failures = event, 0
            case Woken():
                self.wakes, self.untold = self.wakes + 1, None
                self.for_failures += event.failure
                self.failed_head = event.head if event.failure else self.failed_head


def wake_agent(turn: Turn, now: Standing) -> None:
    pull, waking = now.pull, turn.state.part(Waking)
    settings, untold = pull.config.bot, waking.untold
    is_copilot = any(among(login, _COPILOT) for login in (pull.author, *pull.pushers))
    line = settings.wake or ("@copilot" if is_copilot else None)
    if (
        not line
        or now.drive
        or not pull.open
        or pull.queue
        or now.questions
        or now.status in ("pending", "ask")
    ):
        return
    by_person = settings.wake_by == "person" or line.lower().startswith("@copilot")
    has_failed = now.status == "fail"
    by: str | None
    if untold:
        news, by = _in_words(untold), untold.by
        # An acceptance that opens the gate leaves the agent nothing to do.
        is_wanted = now.status != "pass" or (isinstance(untold, Answered) and untold.choice is None)
    elif (
        has_failed
        and settings.wake
        and waking.failed_head != pull.head
        and waking.for_failures < settings.max_wakes
    ):
        news, by = f"The {pull.check_name} check failed on {pull.head[:7]}.", _minder(pull)
        is_wanted = bool(by) or not by_person
    else:
        return
    turn.record(Woken(head=pull.head, failure=has_failed))
    if is_wanted:
        is_last = has_failed and waking.for_failures >= settings.max_wakes
        wake = Wake(number=waking.wakes, line=line, news=news, by=by if by_person else None, is_last=is_last)
        turn.effects.append(wake)


def _in_words(untold: Answered | Cleared | Resumed) -> str:
    if isinstance(untold, Resumed):
        return f"{untold.by} resumed the work. {untold.note}".strip()
    return decision_in_words(untold)


def _minder(pull: Pull) -> str | None:
    logins = (*pull.assignees, pull.author)
    return next(
        (one for one in logins if not why_not_a_person(Actor(login=one), pull.config.bot.agents)), None
    )
