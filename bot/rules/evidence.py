"""What a job observed. It holds no conclusions: `bot.rules.referee.proofs` draws those."""

from bot.rules.model import Model


class Evidence(Model):
    base: str
    head: str
