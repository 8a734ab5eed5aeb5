from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from enum import Enum

MAX_LENGTH = timedelta(hours=12)


class Role(Enum):
    COOK = "cook"
    SERVER = "server"
    MANAGER = "manager"


@dataclass(frozen=True)
class Shift:
    start: datetime
    end: datetime
    role: Role = Role.SERVER

    def __post_init__(self):
        if self.end <= self.start:
            raise ValueError("shift must end after it starts")
        if self.end - self.start > MAX_LENGTH:
            raise ValueError("shift is too long")

    @property
    def hours(self):
        minutes = (self.end - self.start) // timedelta(minutes=1)
        return Decimal(minutes) / 60

    def overlaps(self, other):
        return self.start < other.end and other.start < self.end


def weekly(shift, count):
    for n in range(count):
        step = timedelta(weeks=n)
        yield Shift(shift.start + step, shift.end + step, shift.role)
