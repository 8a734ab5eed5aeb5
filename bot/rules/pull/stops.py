"""Noting what has stopped a pull request, whichever feature found it, for the charts."""

from dataclasses import dataclass, field

from bot.rules.findings import Severity
from bot.rules.pull.standing import Standing
from bot.rules.records import Entry, Event
from bot.rules.referee.fold import Turn


class Stopped(Event):
    """By findings that had not stood before. No verdict rests on it."""

    findings: dict[str, tuple[str, Severity]]
    """The code and severity of each, by its key."""


@dataclass
class Stops:
    keys: set[str] = field(default_factory=set)

    def apply(self, entry: Entry) -> None:
        if isinstance(entry.event, Stopped):
            self.keys.update(entry.event.findings)


def note_stops(turn: Turn, now: Standing) -> None:
    known = turn.state.part(Stops).keys
    if new := {found.key: (found.code, found.severity) for found in now.raised if found.key not in known}:
        turn.record(Stopped(findings=new))
