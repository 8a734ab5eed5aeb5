"""Reaching a person: one reminder after a while, and then the next in line."""

from bot.rules.effects import Address, Page, Remind
from bot.rules.questions import Addressed, PassedOn, Question, Reminded
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import State, Turn

MAX_ROUNDS = 3
"""Groups of people who are asked one question."""


def address(turn: Turn, number: int, logins: tuple[str, ...]) -> None:
    turn.record(Addressed(number=number, logins=logins))
    _page(turn, turn.state.questions[number], is_first=len(turn.state.questions[number].rounds) == 1)


def keep_paging(turn: Turn, pull: Pull) -> None:
    for question in turn.state.open_questions:
        due = _due(question, pull)
        if due is None or due > turn.now:
            continue
        number = question.asked.number
        if question.was_reminded:
            turn.record(PassedOn(number=number))
            turn.effects.append(Address(question=number))
        else:
            turn.record(Reminded(number=number))
            _page(turn, question, is_first=False)


def next_due(state: State, pull: Pull) -> float | None:
    return min((due for each in state.open_questions if (due := _due(each, pull))), default=None)


def _due(question: Question, pull: Pull) -> float | None:
    is_over = question.was_reminded and len(question.rounds) >= MAX_ROUNDS
    if question.paged_at is None or is_over or not pull.open:
        return None
    return question.paged_at + 60 * pull.config.bot.remind_after_minutes


def _page(turn: Turn, question: Question, is_first: bool) -> None:
    """The question's own comment mentions the first. After that, only a new one is sure to reach a phone."""
    number, logins = question.asked.number, question.rounds[-1]
    if logins and not is_first:
        nth = 2 * len(question.rounds) + question.was_reminded
        turn.effects.append(Remind(question=number, round=nth, logins=logins))
    turn.effects += [Page(question=number, login=login, reminder=question.was_reminded) for login in logins]
