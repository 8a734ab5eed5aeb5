from decimal import Decimal

from helpers import sheet, shift

from roster import pay


class TestGross:
    def test_plain_week(self):
        assert sheet("10", 8, 8).gross() == Decimal("160.00")

    def test_overtime(self):
        week = sheet("10", 11, 11, 11, 11)
        assert week.overtime_hours() == 4
        assert week.gross() == Decimal("460.00")

    def test_holiday(self, calendar):
        week = pay.Timesheet("10", calendar)
        week.record(shift(1, month=5))
        week.record(shift(2, month=5, hours=4))
        assert week.gross() == Decimal("200.00")


def test_rounds_halves_up():
    assert sheet("10.01", 0.5).gross() == Decimal("5.01")


def test_empty_sheet():
    assert sheet("10").gross() == 0
