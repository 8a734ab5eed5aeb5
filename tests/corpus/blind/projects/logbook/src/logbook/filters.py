"""Select entries."""
from logbook.parser import RANKS, normalize_level


def at_least(entries, level):
    floor = RANKS[normalize_level(level)]
    return [e for e in entries if RANKS[e.level] >= floor]


def from_source(entries, source):
    return [e for e in entries if e.source == source]


def between(entries, start, end):
    return [e for e in entries if start <= e.time < end]
