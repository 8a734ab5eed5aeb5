"""What is done once. Checks, the status comment and questions are not here: they are drawn from the fold."""

from typing import Literal

from bot.rules.people import Actor
from bot.rules.records import Effect

Report = Literal["progress", "log", "metrics", "doctor", "schedule", "burndown", "claims"]


class React(Effect):
    comment: int
    understood: bool
    in_review: bool = False


class Reply(Effect):
    said: str
    to: Actor
    paragraphs: tuple[str, ...]
    """Plain text, with code between backticks."""


class Present(Effect):
    """A reply that is drawn from the ledger."""

    said: str
    report: Report


class Dispatch(Effect):
    job: str


class Cancel(Effect):
    job: str
    run: int | None
    since: float
    """How far back to look for a run whose id is not known."""


class Release(Effect):
    """The unit no longer speaks through this check."""

    head: str
    name: str
    reason: str
    withdraw: bool
    """Whether a verdict that it shows must go too."""


class Address(Effect):
    """Find people to mention in a question, who have not been asked yet."""

    question: int


class Page(Effect):
    """Send a question to a person's phone."""

    question: int
    login: str
    reminder: bool = False


class Remind(Effect):
    question: int
    round: int
    logins: tuple[str, ...]


class Wake(Effect):
    """Tell the agent that there is work for it, or give a person the words that do."""

    number: int
    line: str
    news: str
    by: str | None = None
    """The person who is to paste it."""
    is_last: bool = False
