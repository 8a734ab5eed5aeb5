from decimal import ROUND_HALF_UP, Decimal

STANDARD_WEEK = Decimal(40)
OVERTIME = Decimal("1.5")


def cents(amount):
    return amount.quantize(Decimal("0.01"), rounding=ROUND_HALF_UP)


class Timesheet:
    def __init__(self, rate, calendar=None):
        self.rate = Decimal(rate)
        self.calendar = calendar
        self._worked = []

    def record(self, shift):
        self._worked.append(shift)

    def total_hours(self):
        return sum((s.hours for s in self._worked), Decimal(0))

    def overtime_hours(self):
        return max(self.total_hours() - STANDARD_WEEK, Decimal(0))

    def holiday_hours(self):
        if self.calendar is None:
            return Decimal(0)
        days = [s for s in self._worked if self.calendar.is_holiday(s.start.date())]
        return sum((s.hours for s in days), Decimal(0))

    def gross(self):
        extra = self.overtime_hours()
        paid = self.total_hours() - extra + extra * OVERTIME + self.holiday_hours()
        return cents(paid * self.rate)
