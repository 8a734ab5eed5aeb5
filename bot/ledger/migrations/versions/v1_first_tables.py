"""The first tables."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Text, text

revision = "1"
down_revision = None


def _serial() -> Column[int]:
    return Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def _github_id() -> Column[int]:
    return Column("id", BigInteger, primary_key=True, autoincrement=False)


def _texts(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "events",
        Column("unit", Text, primary_key=True),
        Column("seq", Integer, primary_key=True),
        Column("at", Double, nullable=False),
        *_texts("kind", "body", "hash"),
    )
    op.create_index("events_by_kind", "events", ["kind", "at"])
    op.create_table(
        "inbox",
        _serial(),
        Column("key", Text, unique=True),
        *_texts("unit", "kind", "body"),
        Column("received_at", Double, nullable=False),
        Column("offer_at", Double),
        Column("failures", Integer, nullable=False),
        *_texts("lane"),
        sqlite_autoincrement=True,
    )
    waiting = text("offer_at IS NOT NULL")
    op.create_index(
        "inbox_by_lane", "inbox", ["lane", "offer_at"], sqlite_where=waiting, postgresql_where=waiting
    )
    op.create_index("inbox_by_unit", "inbox", ["unit", "offer_at"])
    op.create_table(
        "outbox",
        _serial(),
        *_texts("unit", "kind", "body"),
        Column("tried", Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_outbox_unit", "outbox", ["unit"])
    op.create_table(
        "units",
        Column("unit", Text, primary_key=True),
        Column("repository", BigInteger, nullable=False),
        *_texts("head", "base_branch"),
        *(Column(name, Boolean, nullable=False) for name in ("draft", "open")),
        Column("due_at", Double),
    )
    op.create_index("units_by_head", "units", ["repository", "head"])
    op.create_table(
        "repositories",
        _github_id(),
        Column("installation", BigInteger, nullable=False, index=True),
        *_texts("name"),
        Column("seen_at", Double, nullable=False),
    )
    op.create_table(
        "vault",
        Column("repository", BigInteger, primary_key=True, autoincrement=False),
        Column("hash", Text, primary_key=True),
        *_texts("body"),
    )
    op.create_table("runs", _github_id(), *_texts("job"))
    op.create_table("notes", Column("key", Text, primary_key=True), *_texts("body"))
    op.create_table(
        "writes",
        Column("installation", BigInteger, nullable=False),
        Column("at", Double, nullable=False),
        *_texts("rank"),
    )
    op.create_index("writes_by_time", "writes", ["installation", "at"])
