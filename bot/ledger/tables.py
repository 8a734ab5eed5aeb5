"""The schema. A change here needs a migration, and a test checks that the two agree."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, MetaData, Table, Text, text

metadata = MetaData()
# SQLite numbers rows by itself only in a column of exactly this type.
_SERIAL = BigInteger().with_variant(Integer, "sqlite")
_WAITING = text("offer_at IS NOT NULL")

events = Table(
    "events",
    metadata,
    Column("unit", Text, primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("at", Double, nullable=False),
    Column("kind", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Index("events_by_kind", "kind", "at"),
)
inbox = Table(
    "inbox",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    Column("key", Text, unique=True),
    Column("unit", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("received_at", Double, nullable=False),
    Column("offer_at", Double),  # null once handled
    Column("failures", Integer, nullable=False),
    Column("lane", Text, nullable=False),
    Index("inbox_by_lane", "lane", "offer_at", sqlite_where=_WAITING, postgresql_where=_WAITING),
    Index("inbox_by_unit", "unit", "offer_at"),
    sqlite_autoincrement=True,
)
outbox = Table(
    "outbox",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    Column("unit", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("tried", Boolean, nullable=False),
    sqlite_autoincrement=True,
)
units = Table(
    "units",
    metadata,
    Column("unit", Text, primary_key=True),
    Column("repository", BigInteger, nullable=False),
    Column("head", Text, nullable=False),
    Column("base_branch", Text, nullable=False),
    Column("draft", Boolean, nullable=False),
    Column("open", Boolean, nullable=False),
    Column("due_at", Double),  # when the sweep should come back to it, if ever
    Index("units_by_head", "repository", "head"),
)
repositories = Table(
    "repositories",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("installation", BigInteger, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("seen_at", Double, nullable=False),
)
vault = Table(
    "vault",
    metadata,
    Column("repository", BigInteger, primary_key=True, autoincrement=False),
    Column("hash", Text, primary_key=True),
    Column("body", Text, nullable=False),
)
runs = Table(
    "runs",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("job", Text, nullable=False),
)
notes = Table(
    "notes",
    metadata,
    Column("key", Text, primary_key=True),
    Column("body", Text, nullable=False),
)
writes = Table(
    "writes",
    metadata,
    Column("installation", BigInteger, nullable=False),
    Column("at", Double, nullable=False),
    Column("rank", Text, nullable=False),
    Index("writes_by_time", "installation", "at"),
)
