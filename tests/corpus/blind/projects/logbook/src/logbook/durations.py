"""Durations, held as milliseconds."""
import re

UNITS = {"ms": 1, "s": 1000, "m": 60_000}


def parse_duration(text):
    match = re.fullmatch(r"(\d+)([a-z]+)", text)
    if match is None or match[2] not in UNITS:
        raise ValueError(f"bad duration: {text}")
    return int(match[1]) * UNITS[match[2]]


def format_duration(ms):
    """Render milliseconds for people.

    >>> format_duration(250)
    '250ms'
    >>> format_duration(1500)
    '1.5s'
    """
    if ms < 1000:
        return f"{ms}ms"
    return f"{ms / 1000:.1f}s"


def took(entry):
    match = re.search(r"\btook=(\S+)", entry.message)
    return parse_duration(match[1]) if match else None
