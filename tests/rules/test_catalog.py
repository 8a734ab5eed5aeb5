from pathlib import Path

from bot.rules.catalog import codes, reference


def test_the_reference_is_current():
    assert (Path(__file__).parents[2] / "docs/findings.md").read_text() == reference(), "Run script/findings"


def test_no_two_codes_share_a_name():
    names = [code.name for found in codes().values() for code in found]

    assert sorted(names) == sorted(set(names))
