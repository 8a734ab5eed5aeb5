"""Filling in the templates, within GitHub's limits. What they print is made inert, unless it is `Safe`."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.github import markdown
from bot.github.markdown import Safe
from bot.rules.plan.phases import PHASES_IN_WORDS, caught_in_words
from bot.rules.probes.budget import amount
from bot.rules.pull.history import decision_in_words
from bot.rules.referee.proofs.report import count

MAX_BYTES = 60_000
"""Under GitHub's 65,535, with room for a marker."""
_LIST_LENGTHS = (50, 20, 10, 5, 2, 1, 0)
_ICONS = {
    "pass": "✅",
    "fail": "❌",
    "ask": "❓",
    "unfinished": "🚧",
    "error": "⚠️",
    "pending": "⏳",
    "note": "💬",
}

_templates = Environment(
    loader=PackageLoader("bot.github"),
    finalize=markdown.prose,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_templates.filters |= {
    "cell": markdown.cell,
    "clip": markdown.clip,
    "code": markdown.code,
    "fence": markdown.fence,
    "json": markdown.inert_json,
    "mention": markdown.mention,
    "prose": markdown.prose,
    "quote": markdown.quote,
    "count": count,
    "label": lambda text: re.sub(r"[^\w .,-]", "", markdown.one_line(text, 40)),
    "day": lambda at: Safe(datetime.fromtimestamp(at, UTC).strftime("%b %d")),
    "amount": lambda value, name: Safe(amount(name, value).replace("$", "\\$")),
    "in_words": decision_in_words,
    "caught_in_words": caught_in_words,
    "phase_in_words": PHASES_IN_WORDS.__getitem__,
    # For text from the default branch's tdd.toml, whose mention is meant to be live.
    "trusted": lambda text: Safe(markdown.one_line(text, 500)),
    "icon": lambda name: Safe(_ICONS[name]),
    "time": lambda at: Safe(datetime.fromtimestamp(at, UTC).strftime("%b %d %H:%M")),
    "duration": lambda seconds: Safe(timedelta(seconds=round(seconds))),
    "percent": lambda share: Safe("n/a" if share is None else f"{share:.0%}"),
}


def fitted(fill: Callable[[int], str]) -> str:
    """The longest lists that fit. Whole items are left out, so nothing is cut part-way."""
    return next(text for limit in _LIST_LENGTHS if len((text := fill(limit)).encode()) <= MAX_BYTES)


def render(name: str, **values: Any) -> str:
    template = _templates.get_template(f"{name}.md.j2")
    return fitted(lambda limit: template.render(limit=limit, **values))
