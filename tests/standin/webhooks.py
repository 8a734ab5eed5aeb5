"""Signed deliveries to the App, and the ways in which they go astray."""

import hashlib
import hmac
import json
import queue
import threading
import uuid
from dataclasses import dataclass, field, replace

import httpx

from tests.standin.records import new_id, timestamp

ANSWER_SECONDS = 30
EVENTS = {
    "check_run": "created completed requested_action rerequested",
    "check_suite": "requested rerequested",
    "installation": "created deleted",
    "installation_repositories": "added",
    "issue_comment": "created edited deleted",
    "issues": "edited closed reopened",
    "merge_group": "checks_requested destroyed",
    "pull_request": "opened synchronize edited closed reopened labeled assigned "
    "converted_to_draft ready_for_review",
    "pull_request_review": "submitted",
    "pull_request_review_comment": "created",
    "push": "",
    "repository": "renamed",
    "workflow_run": "requested in_progress completed",
}
DESCRIBED_EVENTS = tuple(
    f"{event}-{action}".strip("-").replace("_", "-")
    for event, actions in EVENTS.items()
    for action in actions.split(" ")
)


@dataclass(eq=False)
class Delivery:
    """One attempt. A redelivery is another, with the same GUID."""

    event: str
    payload: dict = field(repr=False)
    repo: object = field(repr=False)
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))
    id: int = 0
    redelivery: bool = False
    delivered_at: str | None = None
    status: int | None = None
    """The App's answer, or 0 if there was none."""

    @property
    def name(self):
        return ".".join(filter(None, [self.event, self.payload.get("action")]))

    def is_among(self, names):
        return not names or self.name in names or self.event in names


class Courier:
    """Posts deliveries in order, and never retries one."""

    def __init__(self, github):
        self.github = github
        self.url = None
        self.attempts = []
        self._queue = queue.Queue()
        # It speaks plain HTTP, and loading certificates is slow.
        self.client = httpx.Client(timeout=ANSWER_SECONDS, trust_env=False, verify=False)
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def send(self, delivery):
        self._queue.put(delivery)

    def redeliver(self, delivery):
        self.send(again(delivery))

    @property
    def idle(self):
        return not self._queue.unfinished_tasks

    def headers(self, delivery, body):
        signature = hmac.new(self.github.app.webhook_secret.encode(), body, hashlib.sha256).hexdigest()
        return {
            "Content-Type": "application/json",
            "X-GitHub-Event": delivery.event,
            "X-GitHub-Delivery": delivery.guid,
            "X-GitHub-Hook-Installation-Target-ID": str(self.github.app.id),
            "X-Hub-Signature-256": f"sha256={signature}",
        }

    def post(self, delivery):
        body = json.dumps(delivery.payload, ensure_ascii=False).encode()
        headers = self.headers(delivery, body) | {"Connection": "close"}
        try:
            status = self.client.post(self.url, content=body, headers=headers).status_code if self.url else 0
        except httpx.TransportError:
            status = 0
        self.record(delivery, status)

    def record(self, delivery, status):
        with self.github.changing():
            delivery.id, delivery.delivered_at, delivery.status = new_id(), timestamp(), status
            self.attempts.append(delivery)

    def close(self):
        self._queue.put(None)
        self._thread.join()
        self.client.close()

    def _work(self):
        while delivery := self._queue.get():
            self.post(delivery)
            with self.github.changing():
                self._queue.task_done()


def again(delivery):
    return replace(delivery, redelivery=True, status=None)


class Webhooks:
    """One repository's deliveries. A name is an event (`push`) or has an action (`pull_request.opened`)."""

    def __init__(self, github):
        self._github = github
        self._diversion = None
        self.held = []
        self.all = []

    def hold(self, *names):
        """Keep these deliveries, or all, in `held`."""
        self._diversion = names, self.held.append

    def drop(self, *names, logged=True):
        """Lose these deliveries, or all. GitHub's log shows them as failed, unless `logged` is off."""
        self._diversion = names, lambda delivery: logged and self._github.courier.record(delivery, 0)

    def release(self, reverse=False):
        """Deliver what is held, and deliver as usual from now on."""
        with self._github.changing():
            for delivery in reversed(self.held) if reverse else self.held:
                self._github.courier.send(delivery)
            self.held.clear()
            self._diversion = None
        self.flush()

    def deliver(self, *deliveries):
        """Post these all at the same moment, whether held or sent before. Returns the statuses."""
        with self._github.changing():
            attempts = []
            for delivery in deliveries:
                first_time = delivery in self.held
                attempts.append(delivery if first_time else again(delivery))
                if first_time:
                    self.held.remove(delivery)
        threads = [threading.Thread(target=self._github.courier.post, args=(each,)) for each in attempts]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        return [attempt.status for attempt in attempts]

    def named(self, *names):
        return [delivery for delivery in self.all if delivery.is_among(names)]

    def last(self, name):
        """Wait until there is such a delivery, whether or not it has gone out."""
        return self._github.wait_until(lambda: self.named(name), f"a {name} webhook")[-1]

    def flush(self):
        """Wait until the App has answered everything that is not held."""
        self._github.wait_until(lambda: self._github.courier.idle, "the webhooks to be answered")

    def add(self, delivery):
        self.all.append(delivery)
        if self._diversion and delivery.is_among(self._diversion[0]):
            self._diversion[1](delivery)
        else:
            self._github.courier.send(delivery)
