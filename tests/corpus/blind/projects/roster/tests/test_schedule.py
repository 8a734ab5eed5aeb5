import unittest
from datetime import date

from helpers import shift

from roster.schedule import Conflict, Schedule


class ScheduleTests(unittest.TestCase):
    def setUp(self):
        self.schedule = Schedule()

    def test_shifts_are_sorted(self):
        self.schedule.assign("alice", shift(6))
        self.schedule.assign("alice", shift(4))
        self.assertEqual(self.schedule.shifts_for("alice"), [shift(4), shift(6)])

    def test_double_booking(self):
        self.schedule.assign("alice", shift(4))
        with self.assertRaisesRegex(Conflict, "already working"):
            self.schedule.assign("alice", shift(4, hour=12))

    def test_day_off(self):
        self.schedule.availability("bob").block_weekday(0)
        with self.assertRaisesRegex(Conflict, "unavailable"):
            self.schedule.assign("bob", shift(4))

    def test_leave(self):
        bob = self.schedule.availability("bob")
        bob.add_leave(date(2024, 3, 5), date(2024, 3, 7))
        free = [d for d in range(4, 9) if bob.is_free(date(2024, 3, d))]
        self.assertEqual(free, [4, 8])
