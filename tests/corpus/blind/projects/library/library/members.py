from dataclasses import dataclass

LIMITS = {"child": 2, "adult": 5, "staff": 10}
BLOCK_AT_CENTS = 500


@dataclass
class Member:
    card: str
    tier: str = "adult"
    owed: int = 0

    def limit(self):
        return LIMITS[self.tier]

    def is_blocked(self):
        return self.owed >= BLOCK_AT_CENTS

    def pay(self, cents):
        if cents <= 0:
            raise ValueError("payment must be positive")
        self.owed = max(0, self.owed - cents)
