class Conflict(Exception):
    pass


class Availability:
    def __init__(self):
        self._days_off = set()
        self._leave = []

    def block_weekday(self, weekday):
        self._days_off.add(weekday)

    def add_leave(self, first, last):
        self._leave.append((first, last))

    def is_free(self, day):
        if day.weekday() in self._days_off:
            return False
        return not any(first <= day <= last for first, last in self._leave)


class Schedule:
    def __init__(self):
        self._shifts = {}
        self._availability = {}

    def availability(self, name):
        return self._availability.setdefault(name, Availability())

    def assign(self, name, shift):
        if not self.availability(name).is_free(shift.start.date()):
            raise Conflict(f"{name} is unavailable")
        if any(shift.overlaps(held) for held in self.shifts_for(name)):
            raise Conflict(f"{name} is already working")
        self._shifts.setdefault(name, []).append(shift)

    def shifts_for(self, name):
        return sorted(self._shifts.get(name, []), key=lambda s: s.start)

    def entries(self):
        for name in sorted(self._shifts):
            for shift in self.shifts_for(name):
                yield name, shift
