import pytest
from helpers import shift

from roster.holidays import Calendar
from roster.schedule import Schedule
from roster.shifts import Role


@pytest.fixture
def calendar():
    return Calendar()


@pytest.fixture
def staffed():
    schedule = Schedule()
    schedule.assign("bob", shift(5, hours=6, role=Role.COOK))
    schedule.assign("alice", shift(6, hours=4.5))
    schedule.assign("alice", shift(4))
    return schedule
