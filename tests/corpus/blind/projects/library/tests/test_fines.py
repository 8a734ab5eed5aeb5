from datetime import date

import pytest

from library import fines


@pytest.mark.parametrize("days, cents", [(0, 0), (2, 0), (3, 25), (10, 200)])
def test_fine_for(days, cents):
    assert fines.fine_for(days) == cents


def test_fine_is_capped():
    assert fines.fine_for(400) == 1000


def test_early_return_is_not_late():
    assert fines.days_late(date(2024, 3, 10), date(2024, 3, 8)) == 0


def test_format_cents():
    assert fines.format_cents(1205) == "$12.05"
    assert fines.format_cents(7) == "$0.07"
