from dataclasses import dataclass
from datetime import date, timedelta

from library import fines
from library.members import Member

LOAN_DAYS = 21
MAX_RENEWALS = 2


class LoanError(Exception):
    pass


@dataclass
class Loan:
    member: Member
    code: str
    due: date
    renewals: int = 0


class Desk:
    def __init__(self):
        self.loans = {}

    def lend(self, member, code, today):
        if code in self.loans:
            raise LoanError("already on loan")
        if member.is_blocked():
            raise LoanError("member is blocked")
        held = [loan for loan in self.loans.values() if loan.member is member]
        if len(held) >= member.limit():
            raise LoanError("limit reached")
        self.loans[code] = Loan(member, code, today + timedelta(days=LOAN_DAYS))
        return self.loans[code]

    def renew(self, code):
        loan = self.loans[code]
        if loan.renewals >= MAX_RENEWALS:
            raise LoanError("no renewals left")
        loan.renewals += 1
        loan.due += timedelta(days=LOAN_DAYS)

    def take_back(self, code, today):
        loan = self.loans.pop(code)
        fine = fines.fine_for(fines.days_late(loan.due, today))
        loan.member.owed += fine
        return fine
