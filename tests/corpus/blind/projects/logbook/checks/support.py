from datetime import datetime
from pathlib import Path

from logbook.parser import Entry

DATA = Path(__file__).parent / "data"


def at(minute):
    return datetime(2024, 3, 1, 9, minute)


def entry(message="ok", level="INFO", source="api", minute=0):
    return Entry(at(minute), level, source, message)


def assert_golden(text, name):
    expected = (DATA / name).read_text()
    assert text == expected
