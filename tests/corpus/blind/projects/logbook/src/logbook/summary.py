"""Totals over entries."""
from collections import Counter
from dataclasses import dataclass

from logbook.durations import format_duration, took


@dataclass
class Summary:
    total: int
    levels: dict
    slowest: int


def summarize(entries):
    levels = dict(Counter(e.level for e in entries))
    times = [t for t in map(took, entries) if t is not None]
    return Summary(len(entries), levels, max(times, default=0))


def render(summary):
    lines = [f"entries: {summary.total}"]
    for level, count in sorted(summary.levels.items()):
        lines.append(f"{level}: {count}")
    lines.append(f"slowest: {format_duration(summary.slowest)}")
    return "\n".join(lines) + "\n"
