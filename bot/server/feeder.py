"""Handing due units to DBOS, a few from each lane of the inbox, so that no lane can take all the workers."""

import threading
import time
from collections import Counter
from datetime import UTC, datetime
from uuid import uuid4

import structlog
from dbos import DBOS, SetEnqueueOptions, SetWorkflowID, WorkflowStatus
from sqlalchemy.exc import OperationalError

from bot.ledger import inbox
from bot.rules.signals import Mail, Sweep
from bot.rules.units import APP, MODELS, Unit
from bot.server.services import Services
from bot.server.settle import settle

QUEUES = {"settle": 24, MODELS: 8}
"""How many units each takes side by side on a node. A slow model must not hold up a verdict."""
LANE_WIDTH = 4
"""How many of a lane's units may be under way, on all nodes together."""
_HISTORY_SECONDS = 60
_TICK_SECONDS = 0.25
_ENDING_SECONDS = 0.005
_UNREADABLE_SECONDS = 10
_IDLE_SHARE = 20
"""A look that finds every lane full is followed by a rest this many times as long."""
_log = structlog.get_logger()


class Feeder:
    """A letter is due until it is handled, so whatever DBOS fails to run is simply handed to it again."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._ended: dict[str | None, float] = {}
        """When workflows returned here, until DBOS has recorded that. It may not, after a takeover."""
        self._has_room = threading.Event()

        @DBOS.workflow(name="settle")
        def workflow(key: str) -> None:
            self._settle(Unit.parse(key))

        self._workflow = workflow

    def run(self, stopping: threading.Event) -> None:
        services, next_sweep = self._services, 0.0
        while not stopping.is_set():
            services.doorbell.clear()
            self._has_room.clear()
            try:
                if services.clock() >= next_sweep:
                    services.post([Mail(APP, Sweep())])
                    next_sweep = services.clock() + services.settings.sweep_seconds
                    _forget_history(services.clock() - _HISTORY_SECONDS)
                self._feed()
            except Exception as error:
                is_outage = isinstance(error, OperationalError)
                _log.error("the inbox could not be read", error=str(error), exc_info=not is_outage)
                stopping.wait(_TICK_SECONDS)
            services.doorbell.wait(_ENDING_SECONDS if self._ended else _TICK_SECONDS)

    def _settle(self, unit: Unit) -> None:
        services = self._services
        try:
            settle(services, unit)
        except Exception:
            _log.exception("letters could not be read or put away", unit=str(unit))
            with services.transaction() as db:
                inbox.put_off_unread(db, unit, services.clock() + _UNREADABLE_SECONDS)
        self._ended[DBOS.workflow_id] = time.monotonic()
        self._has_room.set()
        services.doorbell.set()

    def _feed(self) -> None:
        services, started, ended = self._services, time.thread_time(), self._ended.copy()
        with services.transaction() as db:
            lanes = inbox.due_lanes(db, services.clock())
        under_way = (
            DBOS.list_workflows(status=["ENQUEUED", "PENDING"], load_input=False, load_output=False)
            if lanes
            else []
        )
        unrecorded = {each.workflow_id for each in under_way}
        for workflow, at in ended.items():
            if workflow not in unrecorded or time.monotonic() > at + _TICK_SECONDS:
                self._ended.pop(workflow)
        if not lanes:
            return
        chosen = self._choose(lanes, under_way)
        for lane, key in chosen:
            # DBOS holds one workflow at a time under a deduplication id, until that has ended.
            alone = SetEnqueueOptions(deduplication_id=key, duplication_policy="return-existing")
            with SetWorkflowID(f"{lane}:{uuid4()}"), alone:
                DBOS.enqueue_workflow(_queue_of(lane), self._workflow, key)
        waiting = {each.queue_name for each in under_way if each.status == "ENQUEUED" and each.queue_name}
        for queue in waiting.union(_queue_of(lane) for lane, _ in chosen):
            DBOS.wake_queue(queue)
        if not chosen and not self._ended:
            # In a flood of webhooks the bell never stops.
            self._has_room.wait(min((time.thread_time() - started) * _IDLE_SHARE, _TICK_SECONDS))

    def _choose(self, lanes: list[str], under_way: list[WorkflowStatus]) -> list[tuple[str, str]]:
        """Lanes with the least under way go first. DBOS's own line knows no lanes, so it is kept short."""
        busy = {each.deduplication_id or "" for each in under_way}
        taken = Counter(each.workflow_id.partition(":")[0] for each in under_way)
        queued = Counter(each.queue_name for each in under_way if each.status == "ENQUEUED")
        chosen: list[tuple[str, str]] = []
        with self._services.transaction() as db:
            for lane in sorted(lanes, key=taken.__getitem__):
                queue = _queue_of(lane)
                if (room := min(LANE_WIDTH - taken[lane], QUEUES[queue] - queued[queue])) > 0:
                    keys = inbox.due_in(db, lane, self._services.clock(), busy)[:room]
                    chosen += [(lane, key) for key in keys]
                    busy.update(keys)
                    queued[queue] += len(keys)
        return chosen


def _queue_of(lane: str) -> str:
    return MODELS if lane.startswith(MODELS) else "settle"


def _forget_history(before: float) -> None:
    """The ledger is the record, so DBOS need not keep one."""
    ended = DBOS.list_workflows(
        status=["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"],
        end_time=datetime.fromtimestamp(before, UTC).isoformat(),
        limit=10_000,
        load_input=False,
        load_output=False,
    )
    if ended:
        DBOS.delete_workflows([each.workflow_id for each in ended])
