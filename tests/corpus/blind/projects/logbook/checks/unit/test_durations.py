import json

import pytest

from logbook import durations
from support import DATA, entry

CASES = json.loads((DATA / "durations.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"])
def test_parse(case):
    assert durations.parse_duration(case["text"]) == case["ms"]


@pytest.mark.parametrize("text", ["fast", "5x", "-3s"])
def test_rejected(text):
    with pytest.raises(ValueError):
        durations.parse_duration(text)


def test_took():
    assert durations.took(entry("done took=2s")) == 2000


def test_took_absent():
    assert durations.took(entry("done")) is None
