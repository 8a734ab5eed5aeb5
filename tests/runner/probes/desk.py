"""A loopback server that speaks the job protocol, and the real supervisor doing a probe job for it."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from bot.rules.config import parse_config
from bot.rules.probes.jobs import Bundle, Probe, ProbeOrder, ProbeReport
from tests.runner.job.clones import commit, write

NO_INSTALL = '[bot]\ninstall = ""\n'


@contextmanager
def serving(answer):
    """`answer` takes a request's path and body, and gives a status and a body. Yields the port."""

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            status, body = answer(self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def bundle_of(probes, admitted=True):
    """Each probe is a path and a text."""
    numbered = enumerate(probes.items())
    return Bundle(probes=[Probe(id=f"{n:08x}", path=p, text=t, admitted=admitted) for n, (p, t) in numbered])


@dataclass
class Job:
    """What a job has said."""

    calls: list[str] = field(default_factory=list)
    sent: bytes = b""
    log: str = ""
    exit_code: int | None = None

    @property
    def outcome(self):
        return ProbeReport.model_validate_json(self.sent).outcome

    @property
    def statuses(self):
        return [" ".join((*run.base, "|", *run.head)).strip("| ") for run in self.outcome.runs]


def probe_job(folder, base, head, bundle, toml=NO_INSTALL, variables=None):
    """`bundle` is a Bundle, or a function that gives the status and the body to send in its place."""
    clone, job = folder / "github/acme/shop.git", Job()
    commits = {"base": commit(clone, base), "head": commit(clone, head)}
    order = ProbeOrder(pull=1, config=parse_config(toml.encode()), fork=False, **commits)

    def answer(path, body):
        if path.startswith("/identity"):
            return 200, json.dumps({"value": "token"}).encode()
        job.calls.append(verb := path.removeprefix("/jobs/probe-1/"))
        if verb == "probes":
            return bundle() if callable(bundle) else (200, bundle.model_dump_json().encode())
        job.sent = body
        return 200, order.model_dump_json().encode() if verb == "claim" else b"{}"

    with serving(answer) as port:
        environment = {
            "PATH": os.environ["PATH"],
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
            **{name: str(write(folder / name.lower(), {})) for name in ("HOME", "RUNNER_TEMP", "TMPDIR")},
            "GITHUB_SERVER_URL": (folder / "github").as_uri(),
            "GITHUB_REPOSITORY": "acme/shop",
            "TDDBOT_JOB": "probe-1",
            "TDDBOT_SERVER": f"http://127.0.0.1:{port}",
            "TDDBOT_TOKEN": "the-github-token",
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"http://127.0.0.1:{port}/identity?version=2",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "the-request-token",
            **(variables or {}),
        }
        argv = [sys.executable, "-m", "bot.runner.job"]
        done = subprocess.run(
            argv, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
    job.log, job.exit_code = done.stdout, done.returncode
    return job
