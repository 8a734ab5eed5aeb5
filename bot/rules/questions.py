"""Questions that park a unit until a person answers."""

from dataclasses import dataclass, field
from typing import Literal

from bot.rules.findings import Finding
from bot.rules.records import Event

Choice = Literal["accept", "reject"]


class Asked(Event):
    """About findings of one kind, or else in someone's own words."""

    number: int
    findings: tuple[Finding, ...] = ()
    text: str = ""
    by: str | None = None
    for_reviewer: bool = False
    """Its answer bears on the verdict, so whoever did the work cannot give it."""


class Addressed(Event):
    number: int
    logins: tuple[str, ...]


class Reminded(Event):
    number: int


class PassedOn(Event):
    """Those asked so far have had their reminder, and someone else is being looked for."""

    number: int


class Answered(Event):
    number: int
    by: str
    words: str
    choice: Choice | None = None


class Withdrawn(Event):
    number: int
    reason: str


@dataclass
class Question:
    asked: Asked
    at: float
    head: str
    addressees: tuple[str, ...] | None = None
    """The first to be asked."""
    rounds: list[tuple[str, ...]] = field(default_factory=list)
    """Each group that has been asked, in turn."""
    was_reminded: bool = False
    paged_at: float | None = None
    """When the last of them were asked or reminded, or None while nobody is to be reminded."""
    answer: Answered | None = None
    withdrawn: str | None = None

    @property
    def label(self) -> str:
        return f"Q{self.asked.number}"

    @property
    def open(self) -> bool:
        return self.answer is None and self.withdrawn is None

    @property
    def keys(self) -> set[str]:
        return {found.key for found in self.asked.findings}

    @property
    def text(self) -> str:
        return self.asked.text or self.asked.findings[0].message

    @property
    def how_to_answer(self) -> str:
        if self.keys:
            return (
                f"A reviewer replies `/answer {self.label} accept WHY` or `/answer {self.label} reject WHY`."
            )
        if self.asked.for_reviewer:
            return f"A reviewer replies `/answer {self.label} WORDS`."
        return f"A person with write access replies `/answer {self.label} WORDS`."
