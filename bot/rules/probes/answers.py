"""What models are asked about, and what may be taken from their replies."""

from typing import Literal

from pydantic import Field

from bot.rules.model import Model

Role = Literal["writer", "judge", "reviewer"]


class Criterion(Model):
    id: str
    """C1, C2, ..."""
    text: str


class Call(Model):
    """One request to a vendor, whatever came of it. It holds nothing that the model wrote."""

    model: str
    """As `provider:model`."""
    family: str
    role: Role | Literal["agent"]
    outcome: Literal[
        "answered", "refused", "rate_limited", "timed_out", "truncated", "malformed", "too_large", "failed"
    ]
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = None
    """None if the model's price is not known."""
    seconds: float = 0


class Draft(Model):
    """A probe as its writer gave it."""

    criterion: str
    place: int
    """An index into the brief's places."""
    text: str = Field(repr=False)


class Triage(Model):
    """All that leaves a model which has seen a probe."""

    ruling: Literal["demanded", "over_specified", "ambiguous"]
    span: tuple[int, int] | None = None
    """Where in the criterion's text the words are that demand the behaviour, or that are ambiguous."""


class Support(Model):
    criterion: str
    supported: bool
    reason: str


class Violation(Model):
    kind: Literal["shortcut", "scope", "protected"]
    path: str
    feedback: str
    quotes: tuple[str, ...]
    """Each really occurs in the diff."""


class Review(Model):
    support: tuple[Support, ...]
    """One for each criterion."""
    violations: tuple[Violation, ...] = ()
