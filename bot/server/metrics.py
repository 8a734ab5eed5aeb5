"""What `/metrics` counts."""

from prometheus_client import Counter, Gauge, Histogram

REQUESTS = Counter(
    "tddbot_requests", "Webhooks, claims and reports, by the status of the answer.", ["route", "status"]
)
SETTLES = Histogram("tddbot_settle_seconds", "Time spent settling a unit.", ["kind", "outcome"])
VERDICTS = Counter("tddbot_verdicts", "Verdicts on reported evidence.", ["verdict"])
BACKLOG = Gauge("tddbot_inbox_waiting", "Signals that are stored and not yet settled.")
