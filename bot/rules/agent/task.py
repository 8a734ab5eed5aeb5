"""One piece of work for an agent, whatever it was read from."""

from typing import Literal

from bot.rules.model import Model

Mode = Literal["tdd", "direct", "e2e", "hotfix", "pin", "refactor"]


class Task(Model):
    id: str
    title: str
    mode: Mode = "tdd"
    text: str = ""
    """All that its source says of it, for the prompt."""
    criteria: tuple[str, ...] = ()
    verification: str | None = None
    """A shell command, run at the top of the repository."""
    depends_on: tuple[str, ...] = ()
    is_done: bool = False
    cycle: int | None = None
    """The plan's cycle that it stands for."""
    stubs: tuple[str, ...] = ()
