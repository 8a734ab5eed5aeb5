"""Feeding the inbox to DBOS, whose queue runs units side by side and each unit one settle at a time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import structlog
from dbos import DBOS, SetEnqueueOptions

from bot.ledger import inbox
from bot.ledger.presence import Presence
from bot.rules.signals import Mail, Sweep
from bot.rules.units import APP, MODELS, Unit
from bot.server.services import Services
from bot.server.settle import settle

QUEUES = {"settle": 16, MODELS: 8}
"""How many units each takes side by side. A slow model must not hold up a verdict."""
OFFER_AGAIN_SECONDS = 600
_TICK_SECONDS = 0.25
_WATCH_SECONDS = 1
_HISTORY_SECONDS = 600
_log = structlog.get_logger()


@contextmanager
def working(services: Services) -> Iterator[None]:
    """Work that a crash interrupted starts again by itself."""

    @DBOS.workflow(name="settle")
    def workflow(key: str) -> None:
        settle(services, Unit.parse(key))

    def run() -> None:
        next_sweep = 0.0
        while not stopping.is_set():
            services.doorbell.clear()
            try:
                if services.clock() >= next_sweep:
                    services.post([Mail(APP, Sweep())])
                    next_sweep = services.clock() + services.settings.sweep_seconds
                    _forget_history(services.clock() - _HISTORY_SECONDS)
                _feed(services, workflow)
            except Exception:
                _log.exception("the inbox could not be read")
            services.doorbell.wait(_TICK_SECONDS)

    presence = Presence(services.database) if services.database.dialect.name == "postgresql" else None
    DBOS(
        config={
            "name": "tddbot",
            "executor_id": presence.node if presence else "local",
            "system_database_url": services.settings.database,
            # A settle keeps no steps, so any version can take up another's work.
            "application_version": "1",
            "log_level": "WARNING",
        }
    )
    DBOS.launch()
    for queue, width in QUEUES.items():
        DBOS.register_queue(
            queue, partition_concurrency=1, worker_concurrency=width, polling_interval_sec=0.1
        )
    stopping = threading.Event()
    feeder = threading.Thread(target=run, name="feeder", daemon=True)
    feeder.start()
    if presence:
        threading.Thread(target=_watch, args=(presence, stopping), name="watcher", daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        feeder.join()
        DBOS.destroy(workflow_completion_timeout_sec=10)


def _watch(presence: Presence, stopping: threading.Event) -> None:
    """Takes over what dead nodes were doing."""
    while not stopping.wait(_WATCH_SECONDS):
        try:
            begun = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
            if dead := presence.dead_among({each.executor_id for each in begun if each.executor_id}):
                _log.warning("taking over", nodes=dead, settles=len(DBOS.recover_workflows(dead)))
        except Exception as error:
            _log.error("the nodes could not be watched", error=str(error))


def _feed(services: Services, workflow: Callable[[str], None]) -> None:
    now = services.clock()
    with services.transaction() as db:
        due = inbox.due(db, now)
    for key in due:
        with SetEnqueueOptions(queue_partition_key=key):
            DBOS.enqueue_workflow(_queue_of(key), workflow, key)
    if due:
        with services.transaction() as db:
            inbox.mark_offered(
                db, [each for ids in due.values() for each in ids], now, now + OFFER_AGAIN_SECONDS
            )
    for queue in set(map(_queue_of, due)):
        DBOS.wake_queue(queue)


def _queue_of(key: str) -> str:
    return MODELS if Unit.parse(key).kind == MODELS else "settle"


def _forget_history(before: float) -> None:
    """The ledger is the record, so DBOS need not keep one."""
    ended = DBOS.list_workflows(
        status=["SUCCESS", "ERROR"],
        end_time=datetime.fromtimestamp(before, UTC).isoformat(),
        limit=10_000,
        load_input=False,
        load_output=False,
    )
    if ended:
        DBOS.delete_workflows([each.workflow_id for each in ended])
