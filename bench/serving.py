"""What the server's benchmarks share: a real server beside the stand-in, and one push from end to end."""

import re
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.standin.github import GitHub
from tests.standin.project import shop_files
from tests.standin.server import Server
from tests.stories.jobs import edit, order_of, report_for, settled

NO_SWEEPS = 3600


@contextmanager
def stand_in():
    with (
        tempfile.TemporaryDirectory(prefix="tddbot-bench-") as scratch,
        closing(GitHub(Path(scratch).resolve())) as github,
    ):
        yield github


@contextmanager
def serving(github, sweep_seconds=NO_SWEEPS, **settings):
    with closing(Server(github, github.folder / "server", sweep_seconds=sweep_seconds, **settings)) as server:
        yield server.start()


def shop(github, name="acme/shop", files=None):
    repo = github.create_repo(name, shop_files(github.server_url) | (files or {}))
    repo.hold_runs()
    return repo


def peak_megabytes(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


class Leg(NamedTuple):
    """From the sending of a request to the server, until GitHub has answered the last of these calls."""

    seconds: float
    calls: list


def push(pull, change="feature"):
    """Its two legs: webhook to dispatch, and report to finished check."""
    repo = pull.repo
    repo.webhooks.hold("pull_request")
    pull.push(edit())
    repo.webhooks.flush()
    first = _leg(
        repo, repo.webhooks.release, lambda call: call.operation == "actions/create-workflow-dispatch"
    )
    run = repo.runs[-1]
    report, token = report_for(order_of(run), change).model_dump_json().encode(), run.oidc_token()
    repo.webhooks.flush()
    second = _leg(
        repo,
        lambda: run.send("report", report, token).raise_for_status(),
        lambda call: call.operation.startswith("checks/") and call.body and call.body.get("conclusion"),
    )
    run.finish()
    settled(repo)
    return first, second


def _leg(repo, send, is_last):
    calls = repo.github.calls
    earlier, started = len(calls), time.perf_counter()
    send()
    last = repo.github.wait_until(
        lambda: [each for each in calls[earlier:] if each.status and is_last(each)]
    )[0]
    made = calls[earlier : calls.index(last, earlier) + 1]
    settled(repo)
    return Leg(last.answered_at - started, made)
