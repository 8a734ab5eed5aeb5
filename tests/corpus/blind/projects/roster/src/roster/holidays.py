from datetime import timedelta

FIXED = {(1, 1): "New Year", (5, 1): "May Day", (12, 25): "Christmas"}


class Calendar:
    def __init__(self):
        self._extra = {}

    def add(self, day, name):
        self._extra[day] = name

    def name_of(self, day):
        return self._extra.get(day) or FIXED.get((day.month, day.day))

    def is_holiday(self, day):
        return self.name_of(day) is not None

    def working_days(self, first, last):
        day = first
        while day <= last:
            if day.weekday() < 5 and not self.is_holiday(day):
                yield day
            day += timedelta(days=1)
