from datetime import date

KNOWN = {
    date(2024, 1, 1): "New Year",
    date(2024, 5, 1): "May Day",
    date(2025, 12, 25): "Christmas",
}


def test_fixed_holidays(calendar):
    for day, name in KNOWN.items():
        assert calendar.name_of(day) == name


def test_ordinary_day(calendar):
    assert not calendar.is_holiday(date(2024, 3, 4))


def test_extra_holiday_is_for_one_year(calendar):
    calendar.add(date(2024, 3, 8), "Staff Day")
    assert calendar.is_holiday(date(2024, 3, 8))
    assert not calendar.is_holiday(date(2025, 3, 8))


def test_working_days(calendar):
    days = calendar.working_days(date(2024, 4, 29), date(2024, 5, 6))
    assert [d.day for d in days] == [29, 30, 2, 3, 6]
