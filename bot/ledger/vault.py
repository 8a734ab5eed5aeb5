"""Texts that no event may hold: probes, and the code that models read. An event names one by its hash."""

import hashlib

from sqlalchemy import Connection, select

from bot.ledger.database import add_new
from bot.ledger.tables import vault


class Damaged(Exception):
    """A text is missing, or is not the one that was stored."""


def keep(connection: Connection, repository: int, text: str) -> str:
    row = {"repository": repository, "hash": _hash(text), "body": text}
    add_new(connection, vault, [row])
    return _hash(text)


def take(connection: Connection, repository: int, wanted: str) -> str:
    text = connection.scalar(
        select(vault.c.body).where(vault.c.repository == repository, vault.c.hash == wanted)
    )
    if text is None or _hash(text) != wanted:
        raise Damaged(f"The vault's entry {wanted[:12]} is missing or changed. Restore a backup.")
    return str(text)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
