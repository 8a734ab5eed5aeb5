import pytest
from helpers import Role, shift

from roster import shifts


def test_hours():
    assert shift(4, hours=7.5).hours == 7.5


def test_rejects_empty_shift():
    with pytest.raises(ValueError, match="must end after"):
        shift(4, hours=0)


def test_rejects_long_shift():
    with pytest.raises(ValueError, match="too long"):
        shift(4, hours=13)


@pytest.mark.parametrize("hour, expected", [(1, False), (5, True), (16, True), (17, False)])
def test_overlaps(hour, expected):
    assert shift(4).overlaps(shift(4, hour=hour)) is expected


def test_weekly():
    repeats = list(shifts.weekly(shift(4, role=Role.COOK), 3))
    assert [s.start.day for s in repeats] == [4, 11, 18]
    assert {s.role for s in repeats} == {Role.COOK}
