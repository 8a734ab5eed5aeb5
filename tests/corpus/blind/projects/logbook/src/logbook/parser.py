"""Turn lines of text into entries."""
import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

LINE = re.compile(r"(\S+) (\w+) ([\w.]+): (.*)")
_LEVELS = json.loads(Path(__file__).with_name("levels.json").read_text())
RANKS = _LEVELS["ranks"]


def normalize_level(name):
    name = name.upper()
    name = _LEVELS["aliases"].get(name, name)
    if name not in RANKS:
        raise ValueError(f"unknown level: {name}")
    return name


@dataclass(frozen=True)
class Entry:
    time: datetime
    level: str
    source: str
    message: str


def parse_line(line):
    match = LINE.fullmatch(line.strip())
    if match is None:
        raise ValueError(f"malformed line: {line!r}")
    stamp, level, source, message = match.groups()
    return Entry(datetime.fromisoformat(stamp), normalize_level(level), source, message)


def parse_text(text):
    return [parse_line(line) for line in text.splitlines() if line.strip()]
