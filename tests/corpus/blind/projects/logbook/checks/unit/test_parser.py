import pytest

from logbook.parser import normalize_level, parse_line, parse_text
from support import at


def test_fields():
    parsed = parse_line("2024-03-01T09:05:00 INFO api: Started OK")
    assert parsed.time == at(5)
    assert parsed.level == "INFO"
    assert parsed.source == "api"
    assert parsed.message == "Started OK"


def test_level_alias():
    assert normalize_level("WARN") == "WARNING"


def test_level_ignores_case():
    assert normalize_level("info") == "INFO"


def test_unknown_level():
    with pytest.raises(ValueError, match="unknown level: LOUD"):
        parse_line("2024-03-01T09:00:00 LOUD api: hello")


def test_malformed_line():
    with pytest.raises(ValueError, match="malformed"):
        parse_line("nonsense")


def test_blank_lines_are_skipped():
    assert len(parse_text("\n2024-03-01T09:00:00 INFO api: a\n\n")) == 1
