"""Running DBOS, whose queues take units side by side and each unit one settle at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import structlog
from dbos import DBOS

from bot.ledger.presence import SILENCE_SECONDS, Presence
from bot.server.feeder import QUEUES, Feeder
from bot.server.services import Services

STOP_SECONDS = 10
"""How long settles that have begun get to end. Those that do not are taken up again."""
_WATCH_SECONDS = 1
_log = structlog.get_logger()


@contextmanager
def working(services: Services) -> Iterator[None]:
    """Work that a crash interrupted starts again by itself."""
    feeder = Feeder(services)
    presence = Presence(services.database) if services.database.dialect.name == "postgresql" else None
    DBOS(
        config={
            "name": "tddbot",
            "executor_id": presence.node if presence else "local",
            "system_database_url": services.settings.database,
            "sys_db_idle_transaction_timeout_sec": SILENCE_SECONDS,
            # A settle keeps no steps, so any version can take up another's work.
            "application_version": "1",
            "log_level": "WARNING",
        }
    )
    DBOS.launch()
    for queue, width in QUEUES.items():
        # The feeder wakes a queue when it has reason to, so polling only has to find recovered work.
        DBOS.register_queue(queue, worker_concurrency=width, polling_interval_sec=0.5)
    stopping = threading.Event()
    feeding = threading.Thread(target=feeder.run, args=(stopping,), name="feeder", daemon=True)
    feeding.start()
    if presence:
        threading.Thread(target=_watch, args=(presence, stopping), name="watcher", daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        feeding.join()
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=STOP_SECONDS)


def _watch(presence: Presence, stopping: threading.Event) -> None:
    """Takes over what dead nodes were doing."""
    busy: set[str] = set()
    while not stopping.wait(_WATCH_SECONDS):
        try:
            # First, since DBOS sleeps through an outage and beyond it, and this node would seem dead.
            if dead := presence.dead_among(busy):
                _log.warning("taking over", nodes=dead, settles=len(DBOS.recover_workflows(dead)))
            begun = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
            busy = {each.executor_id for each in begun if each.executor_id}
        except Exception as error:
            _log.error("the nodes could not be watched", error=str(error))
