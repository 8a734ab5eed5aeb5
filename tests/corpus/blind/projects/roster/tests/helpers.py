from datetime import datetime, timedelta

from roster.pay import Timesheet
from roster.shifts import Role, Shift


def shift(day, hour=9, hours=8, role=Role.SERVER, month=3):
    start = datetime(2024, month, day, hour)
    return Shift(start, start + timedelta(hours=hours), role)


def sheet(rate, *lengths):
    result = Timesheet(rate)
    for offset, hours in enumerate(lengths):
        result.record(shift(4 + offset, hours=hours))
    return result
