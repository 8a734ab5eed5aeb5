export const DAILY_CAP = 800;

export class TravelCard {
  constructor(balance = 0) {
    this.balance = balance;
    this.spentToday = 0;
  }

  topUp(amount) {
    if (amount <= 0) throw new RangeError('top-up must be positive');
    this.balance += amount;
  }

  charge(fare) {
    const due = Math.min(fare, DAILY_CAP - this.spentToday);
    if (due > this.balance) throw new Error('insufficient balance');
    this.balance -= due;
    this.spentToday += due;
    return due;
  }

  newDay() {
    this.spentToday = 0;
  }

  async autoTopUp(bank, amount) {
    await bank.debit(amount);
    this.topUp(amount);
  }
}
