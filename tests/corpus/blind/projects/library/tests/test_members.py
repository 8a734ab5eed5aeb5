import unittest

from library.members import Member


class MemberTests(unittest.TestCase):
    def test_limits(self):
        self.assertEqual(Member("C1", "child").limit(), 2)
        self.assertEqual(Member("A1", "adult").limit(), 5)
        self.assertEqual(Member("S1", "staff").limit(), 10)

    def test_blocked_from_threshold(self):
        self.assertFalse(Member("A1", owed=499).is_blocked())
        self.assertTrue(Member("A1", owed=500).is_blocked())

    def test_pay_reduces_debt(self):
        member = Member("A1", owed=300)
        member.pay(100)
        self.assertEqual(member.owed, 200)

    def test_pay_rejects_zero(self):
        with self.assertRaises(ValueError):
            Member("A1").pay(0)
