DAILY_CENTS = 25
GRACE_DAYS = 2
CAP_CENTS = 1000


def days_late(due, returned):
    return max(0, (returned - due).days)


def fine_for(days):
    chargeable = max(0, days - GRACE_DAYS)
    return min(chargeable * DAILY_CENTS, CAP_CENTS)


def format_cents(cents):
    return f"${cents // 100}.{cents % 100:02d}"
