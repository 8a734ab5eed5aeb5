"""One command as its handler sees it, and the trust rules that handlers share."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.rules.commands import MAX_TEXT_CHARACTERS, Typed
from bot.rules.people import Role
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import State, Turn
from bot.rules.signals import Said


class Refusal(Exception):
    """The command is not carried out, and the message tells its writer why."""


@dataclass(frozen=True)
class Command:
    name: str
    usage: str
    meaning: str
    run: Callable[["Request"], list[str] | None]
    """Returns the paragraphs of a reply, if it needs one."""
    needs_person: bool = False
    options: tuple[str, ...] | None = None
    """All that may follow its name, or None if it takes free text."""


@dataclass(frozen=True)
class Request:
    turn: Turn
    pull: Pull
    said: Said
    typed: Typed
    role: Role

    @property
    def state(self) -> State:
        return self.turn.state

    @property
    def login(self) -> str:
        return self.said.actor.login

    @property
    def by_button(self) -> bool:
        return self.said.head is not None

    def came_after(self, moment: float | None) -> bool:
        return moment is not None and moment <= self.said.at

    def may_clear(self) -> bool:
        """False for an admin's comment on their own work, which needs the button. Refuses anyone else's."""
        if not self.pull.involves(self.login):
            return True
        if self.role == "admin":
            return self.by_button
        did = "opened" if self.login.lower() == self.pull.author.lower() else "pushed to"
        raise Refusal(f"You {did} this pull request, so you cannot clear its findings. Ask another reviewer.")


def required(text: str, what: str, usage: str) -> str:
    """Free text, unless it is missing or is the usage's own placeholder."""
    if not text or text == usage.split()[-1]:
        raise Refusal(f"Add {what}: `{usage}`.")
    return bounded(text)


def bounded(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise Refusal(f"That is over {MAX_TEXT_CHARACTERS:,} characters. Say it more briefly.")
    return text
