"""Signed webhooks acknowledged by one process, beside a Probot app whose handler is empty.

    script/bench ingest

wrk sends both the same pushes to 100 pull requests, each with a delivery id of its own. tddbot commits
each to SQLite before it answers, and Probot stores nothing. GitHub keeps tddbot's workers waiting, so that
neither does more than acknowledge. Then it lets them work, for one more line. Needs wrk, node and npm.
"""

import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import uuid
from contextlib import contextmanager, suppress
from typing import NamedTuple

import httpx
from measure import CACHE, meets, timed
from serving import peak_megabytes, serving, shop, stand_in

from tests.standin.server import free_port
from tests.stories.jobs import edit, settled, stored

PROBOT = "probot@14.3.2"
ROUNDS, SECONDS, CONNECTIONS, PULLS = 5, 3, 50, 100
SCRIPT = """
local requests, sent = {}, 0
function init(args)
  prefix = args[2]
  for line in io.lines(args[1]) do
    local signature, body = line:match("(%S+) (.*)")
    local whole = wrk.format("POST", nil, {
      ["Content-Type"] = "application/json", ["X-GitHub-Event"] = "pull_request",
      ["X-Hub-Signature-256"] = signature, ["X-GitHub-Delivery"] = "GUID" }, body)
    requests[#requests + 1] = { whole:match("(.-)GUID(.*)") }
  end
end
function request()
  sent = sent + 1
  local parts = requests[sent % #requests + 1]
  return parts[1] .. string.format("%08x-", math.random(0, 2 ^ 31)) .. prefix .. sent .. parts[2]
end
function done(summary, latency)
  local e = summary.errors
  local failed = e.connect + e.read + e.write + e.status + e.timeout
  print(summary.requests, summary.duration, latency:percentile(99), failed)
end
"""


class Run(NamedTuple):
    answered: int
    rate: float
    p99: float


@contextmanager
def probot(github):
    folder, port = CACHE / PROBOT, free_port()
    if not (folder / "app.mjs").exists():
        timed("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", PROBOT)
        (folder / "app.mjs").write_text('export default (app) => app.on("pull_request", async () => {});\n')
    settings = {
        "APP_ID": github.app.id,
        "PRIVATE_KEY": github.app.private_key,
        "HOST": "127.0.0.1",
        "PORT": port,
    }
    settings |= {"WEBHOOK_SECRET": github.app.webhook_secret, "NODE_ENV": "production", "LOG_LEVEL": "warn"}
    environment = {name: str(value) for name, value in settings.items()} | {"PATH": os.environ["PATH"]}
    url = f"http://127.0.0.1:{port}"

    def is_up():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/ping", trust_env=False).is_success

    with subprocess.Popen(
        ["node_modules/.bin/probot", "run", "./app.mjs"], cwd=folder, env=environment
    ) as process:
        try:
            github.wait_until(is_up, "Probot to start")
            yield process, f"{url}/api/github/webhooks"
        finally:
            process.kill()


def with_links(value, name=""):
    """The stand-in leaves blank the many links that make up most of a real payload."""
    if isinstance(value, dict):
        return {key: with_links(each, key) for key, each in value.items()}
    return f"https://github.example/api/v3/repos/acme/shop/{name}" if name.endswith("url") else value


def write_load(github, repo):
    pull = repo.open_pull(edit())
    pull.push(edit())
    settled(repo)
    delivery = repo.webhooks.last("pull_request.synchronize")
    with (github.folder / "bodies").open("w") as bodies:
        for number in range(1, PULLS + 1):
            about = {"number": number, "pull_request": delivery.payload["pull_request"] | {"number": number}}
            body = json.dumps(with_links(delivery.payload | about), separators=(",", ":"))
            print(github.courier.headers(delivery, body.encode())["X-Hub-Signature-256"], body, file=bodies)
    (github.folder / "load.lua").write_text(SCRIPT)
    return len(body)


def fire(folder, url):
    options = ("-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "--timeout=10s", "-sload.lua")
    told = timed("wrk", *options, url, "--", "bodies", uuid.uuid4().hex[:20], cwd=folder).output
    answered, microseconds, p99, errors = map(int, told.splitlines()[-1].split())
    if errors:
        sys.exit(f"{errors} requests to {url} failed.")
    return Run(answered, 1e6 * answered / microseconds, p99 / 1000)


def tell(name, runs, process):
    rate, p99 = statistics.median(run.rate for run in runs), statistics.median(run.p99 for run in runs)
    print(f"{name}: {rate:,.0f} a second, p99 {p99:.0f} ms, {peak_megabytes(process):.0f} MB")
    return rate, p99


def main():
    if missing := [name for name in ("wrk", "node", "npm") if not shutil.which(name)]:
        sys.exit(f"Install {' and '.join(missing)} first.")
    with stand_in() as github, serving(github) as server, probot(github) as (peer, peers_url):
        repo, url = shop(github), f"{server.url}/webhook"
        print(f"{CONNECTIONS} connections, bodies of {write_load(github, repo):,} bytes")
        stall = repo.stall_next("pulls/get", times=math.inf)
        warm_up, *rounds = [
            (fire(github.folder, url), fire(github.folder, peers_url)) for _ in range(ROUNDS + 1)
        ]
        ours, theirs = zip(*rounds, strict=True)
        ((kept,),) = stored(server, "SELECT count(*) FROM inbox WHERE kind = 'Pushed'")
        if kept < sum(run.answered for run in (warm_up[0], *ours)):
            sys.exit("Some webhooks were acknowledged and not stored.")
        (rate, p99), (peers_rate, peers_p99) = (
            tell("tddbot", ours, server.process),
            tell("Probot", theirs, peer),
        )
        stall.release()
        tell("tddbot, with its workers busy", [fire(github.folder, url) for _ in range(3)], server.process)
    is_met = meets("p99, beside Probot's", p99 / peers_p99, 1)
    print(f"Rate, beside Probot's (target: at least 1x): {rate / peers_rate:.3g}x")
    sys.exit(not (is_met and rate >= peers_rate))


if __name__ == "__main__":
    main()
