"""How templates put values into words. The templates escape whatever these return."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from markupsafe import Markup, escape

from bot.github.markdown import clip
from bot.rules.probes.budget import amount
from bot.rules.pull.history import decision_in_words
from bot.rules.referee.proofs.report import count


def prose(text: str, limit: int = 4200) -> Markup:
    """Plain text, with code between backticks."""
    parts = re.split("`([^`\n]+)`", clip(text, limit))
    code = Markup("<code>{}</code>")
    told = Markup().join(code.format(part) if index % 2 else escape(part) for index, part in enumerate(parts))
    # On a phone, a test's long name breaks here rather than in a word.
    return told.replace("::", Markup("::<wbr>"))


def ago(at: float, now: float) -> str:
    for name, seconds in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if now - at >= seconds:
            return f"{count(int((now - at) // seconds), name)} ago"
    return "just now"


FILTERS: dict[str, Callable[..., Any]] = {
    "ago": ago,
    "clip": clip,
    "count": count,
    "day": lambda day: f"{day:%b} {day.day}",
    "dollars": lambda value: amount("dollars", value),
    "in_words": decision_in_words,
    "number": "{:,}".format,
    "percent": "{:.0%}".format,
    "place": "{:.2f}%".format,
    "prose": prose,
    "utc": lambda at: datetime.fromtimestamp(at, UTC),
}
