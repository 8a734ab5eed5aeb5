"""What is done once. Checks, the status comment and questions are not here: they are drawn from the fold."""

from bot.rules.people import Actor
from bot.rules.records import Effect


class React(Effect):
    comment: int
    understood: bool
    in_review: bool = False


class Reply(Effect):
    said: str
    to: Actor
    paragraphs: tuple[str, ...]
    """Plain text, with code between backticks."""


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
    """Find the people to mention in a question."""

    question: int
