"""Which nodes are alive. Each holds a lock in PostgreSQL, until its session ends."""

import secrets
import time
from collections.abc import Collection

from sqlalchemy import Connection, Engine, event, text
from sqlalchemy.engine.interfaces import DBAPIConnection

SILENCE_SECONDS = 30
"""After which PostgreSQL ends the sessions of a node that has frozen or lost its network."""
GRACE_SECONDS = 3
"""For a live node to connect again, as after a restart of the database."""
_LOCKS = 0x74646462
_HOLDERS = text(
    "SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND classid = :locks AND objsubid = 2 AND granted"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)


class Presence:
    def __init__(self, database: Engine) -> None:
        self.node = str(secrets.randbelow(2**31))
        self._database = database
        event.listen(database, "connect", _limit_silence)
        database.dispose()
        self._missed_at: dict[str, float] = {}
        self._session: Connection | None = self._join()

    def dead_among(self, nodes: Collection[str]) -> list[str]:
        """Asking is also this node's sign of life."""
        try:
            self._session = self._session or self._join()
            alive = set(map(str, self._session.scalars(_HOLDERS, {"locks": _LOCKS})))
        except BaseException:
            self.leave()
            raise
        now = time.monotonic()
        self._missed_at = {node: self._missed_at.get(node, now) for node in nodes if node not in alive}
        return [node for node, since in self._missed_at.items() if now - since >= GRACE_SECONDS]

    def leave(self) -> None:
        if self._session:
            self._session.invalidate()
        self._session, self._missed_at = None, {}

    def _join(self) -> Connection:
        session = self._database.connect().execution_options(isolation_level="AUTOCOMMIT")
        session.exec_driver_sql(f"SET idle_session_timeout = '{SILENCE_SECONDS}s'")
        session.exec_driver_sql(f"SELECT pg_advisory_lock_shared({_LOCKS}, {self.node})")
        return session


def _limit_silence(connection: DBAPIConnection, _: object) -> None:
    """A node that falls silent in a transaction would hold up every other that needs one of its rows."""
    connection.cursor().execute(f"SET idle_in_transaction_session_timeout = '{SILENCE_SECONDS}s'")
    connection.commit()
