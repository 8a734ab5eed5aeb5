"""The buttons on a check. Each stands for a command, and its identifier says which."""

import re

from bot.github.checks import Button
from bot.rules.pull.standing import Standing
from bot.rules.referee.fold import State

_COMMANDS = {
    "accept": "/answer Q{} accept",
    "reject": "/answer Q{} reject",
    "confirm": "/tdd confirm {}",
    "advance": "/tdd advance",
}
_IDENTIFIER = re.compile(rf"({'|'.join(_COMMANDS)}):(\d+):(\d+)", re.ASCII)


def buttons(state: State, now: Standing) -> tuple[Button, ...]:
    def button(verb: str, argument: int, label: str, description: str) -> Button:
        return Button(label=label, description=description, identifier=f"{verb}:{now.pull.number}:{argument}")

    if now.pull.queue or now.status == "pending":
        return ()
    offered = []
    if state.proposal:
        offered.append(button("confirm", state.proposal.number, "Confirm", "Make your decision count"))
    if state.awaits_approval and state.trial is None:
        offered.append(button("advance", 0, "Run the tests", "Let this commit's code run"))
    elif now.status == "error":
        offered.append(button("advance", 0, "Try again", "Judge this commit again"))
    elif question := next((each for each in now.questions if each.keys), None):
        number = question.asked.number
        offered.append(button("accept", number, f"Accept {question.label}", "The change is intended"))
        offered.append(button("reject", number, f"Reject {question.label}", "The author must change it"))
    return tuple(offered)


def pressed(identifier: str) -> tuple[int, str] | None:
    """The pull request's number and the command."""
    found = _IDENTIFIER.fullmatch(identifier)
    return (int(found[2]), _COMMANDS[found[1]].format(found[3])) if found else None
