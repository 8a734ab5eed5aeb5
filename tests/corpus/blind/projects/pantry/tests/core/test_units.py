import csv
from pathlib import Path

import pytest

from pantry.units import UnitError, convert, parse_quantity

TABLE = Path(__file__).parents[1] / "data" / "conversions.csv"
ROWS = list(csv.reader(TABLE.read_text().splitlines()))


@pytest.mark.parametrize("amount,source,target,expected", ROWS)
def test_convert(amount, source, target, expected):
    assert convert(float(amount), source, target) == float(expected)


def test_mass_is_not_volume():
    with pytest.raises(UnitError, match="cannot convert g to ml"):
        convert(1, "g", "ml")


def test_unknown_unit():
    with pytest.raises(UnitError, match="unknown unit: pinch"):
        convert(1, "pinch", "g")


def test_parse_quantity():
    assert parse_quantity("1.5 kg") == (1.5, "kg")
