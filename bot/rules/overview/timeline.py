"""A whole ledger in words: its verdicts and decisions, with pushes and a roadmap's steps between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bot.rules.pull.history import lines_for, plain_verdicts
from bot.rules.pull.standing import Status
from bot.rules.questions import Answered, Asked
from bot.rules.records import Entry, Event
from bot.rules.referee.events import Cleared, Judged, Observed, Overridden, Pull
from bot.rules.roadmap import events as roadmap

Tone = Status | Literal["decision", "note"]


@dataclass(frozen=True)
class Moment:
    at: float
    text: str
    tone: Tone


def timeline(entries: Sequence[Entry]) -> list[Moment]:
    """Oldest first."""
    verdicts = {event.job: event.judgement.verdict() for event in plain_verdicts(entries)}
    moments, before = list[Moment](), None
    for entry, line in zip(entries, lines_for(entries), strict=True):
        event, tone = entry.event, _TONES.get(type(entry.event), "note")
        if isinstance(event, Observed):
            line, before = _change(before, event.pull), event.pull
        elif isinstance(event, Asked) and event.text:
            line = f"{line}: {event.text}"
        elif isinstance(event, Judged):
            tone = verdicts.get(event.job, tone)
        elif isinstance(event, roadmap.Audited):
            tone = "fail" if event.broken else "error" if event.problem else "pass"
        if line := line or _of_work(event) or _of_steering(event):
            moments.append(Moment(entry.at, line, tone))
    return moments


_TONES: dict[type[Event], Tone] = {
    Asked: "ask",
    Answered: "decision",
    Cleared: "decision",
    Overridden: "decision",
    roadmap.Shipped: "pass",
}


def _change(before: Pull | None, now: Pull) -> str | None:
    if now.head and (before is None or before.head != now.head):
        return f"Commit {now.head[:7]}"
    if before is None or before.open == now.open:
        return None
    return "Reopened" if now.open else f"Merged as {now.merged[:7]}" if now.merged else "Closed"


def _of_work(event: Event) -> str | None:
    """Only states are told, since a milestone's repository may have fewer readers than its roadmap."""
    match event:
        case roadmap.Enlisted():
            return f"Opened as milestone `{event.milestone}`"
        case roadmap.Kicked():
            return "Given to a person or an agent"
        case roadmap.Started():
            return f"`{event.milestone}` started"
        case roadmap.Shipped():
            return f"`{event.milestone}` " + (f"accepted by {by}" if (by := event.accepted_by) else "shipped")
        case roadmap.Released():
            return f"`{event.milestone}` released"
        case roadmap.Replanned():
            return f"`{event.milestone}` is to be done again"
        case roadmap.Audited():
            found = (
                "is broken" if event.broken else "could not be checked" if event.problem else "still holds"
            )
            return f"`{event.milestone}` {found}"
    return None


def _of_steering(event: Event) -> str | None:
    match event:
        case roadmap.Begun():
            return f"{event.by.login} started the roadmap"
        case roadmap.MilestoneAdded():
            return f"{event.by} added `{event.milestone.id}`: {event.milestone.title}"
        case roadmap.CriterionSet():
            return f"{event.by} set criterion {event.index + 1} of `{event.milestone}`"
        case roadmap.Held():
            what = f"`{event.milestone}`" if event.milestone else "the roadmap"
            return f"{event.by} {'paused' if event.is_paused else 'resumed'} {what}"
        case roadmap.ClaimDeclared():
            return f"{event.by} declared the claim `{event.claim.id}`"
        case roadmap.ClaimExpired():
            return f"The claim `{event.claim}` expired"
    return None
