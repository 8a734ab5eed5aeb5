import unittest
from datetime import date

from library.loans import Desk, LoanError
from library.members import Member

TODAY = date(2024, 3, 1)


class DeskTests(unittest.TestCase):
    def setUp(self):
        self.desk = Desk()
        self.member = Member("A1")
        self.loan = self.desk.lend(self.member, "b1", TODAY)

    def test_due_date(self):
        self.assertEqual(self.loan.due, date(2024, 3, 22))

    def test_cannot_lend_twice(self):
        with self.assertRaisesRegex(LoanError, "already on loan"):
            self.desk.lend(Member("A2"), "b1", TODAY)

    def test_blocked_member(self):
        with self.assertRaisesRegex(LoanError, "blocked"):
            self.desk.lend(Member("A2", owed=900), "b2", TODAY)

    def test_limit(self):
        child = Member("C1", "child")
        self.desk.lend(child, "b2", TODAY)
        self.desk.lend(child, "b3", TODAY)
        with self.assertRaisesRegex(LoanError, "limit"):
            self.desk.lend(child, "b4", TODAY)

    def test_renewals_run_out(self):
        self.desk.renew("b1")
        self.desk.renew("b1")
        self.assertEqual(self.loan.due, date(2024, 5, 3))
        with self.assertRaises(LoanError):
            self.desk.renew("b1")

    def test_late_return(self):
        fine = self.desk.take_back("b1", date(2024, 4, 1))
        self.assertEqual(fine, 200)
        self.assertEqual(self.member.owed, 200)
        self.assertNotIn("b1", self.desk.loans)
