"""Reasons to look at a unit. Only what GitHub cannot be asked for later travels in one."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from bot.rules.people import Actor
from bot.rules.records import Signal
from bot.rules.units import Unit

_S = TypeVar("_S", bound=Signal)


@dataclass(frozen=True)
class Mail:
    unit: Unit
    signal: Signal
    key: str | None = None
    """Mail with a key is accepted once."""


class Look(Signal):
    """The unit may have changed."""


class Poll(Signal):
    """Its job's run may have ended."""


class Nudge(Signal):
    """Its ledger has grown outside a settle."""


class Sweep(Signal):
    """Catch up on whatever no webhook told of."""


class SetupChanged(Signal):
    """The default branch has another `tdd.toml` or workflow."""


class BranchMoved(Signal):
    branch: str
    default: bool
    by_one_new_commit: bool
    """As in a squash merge. No pull request holds that commit, so no merge base has moved."""


class Pushed(Signal):
    login: str


class Tampered(Signal):
    """Someone edited or deleted a bot's comment."""

    comment: int


class Said(Signal):
    """A comment or a review, or a button or a form that stands for a comment."""

    id: str
    actor: Actor
    text: str
    at: float
    comment: int | None = None
    in_review: bool = False
    """A review or a comment in one of its threads, of which GitHub does not say whether an App wrote it."""
    head: str | None = None
    """The commit whose check held the button, or that the dashboard showed."""
    on_page: int | None = None
    """The question that it answers, if it comes from the dashboard."""


class Enqueued(Signal):
    """A merge group wants its check."""

    member: int
    head: str
    base: str
    base_branch: str


class Dequeued(Signal):
    """A merge group was merged or given up."""


class Installed(Signal):
    by: str


def of_kind(kind: type[_S], signals: Iterable[Signal]) -> list[_S]:
    return [signal for signal in signals if isinstance(signal, kind)]
