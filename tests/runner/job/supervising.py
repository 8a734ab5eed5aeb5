"""Running the real supervisor against a server that a test scripts."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.runner.job.clones import write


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


def supervise(folder, job, answer, variables, homes=("HOME", "RUNNER_TEMP")):
    """`homes` are the variables that each get an empty folder."""
    with serving(answer) as port:
        environment = {
            "PATH": os.environ["PATH"],
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
            **{name: str(write(folder / name.lower(), {})) for name in homes},
            "GITHUB_SERVER_URL": (folder / "github").as_uri(),
            "GITHUB_REPOSITORY": "acme/shop",
            "TDDBOT_JOB": job,
            "TDDBOT_SERVER": f"http://127.0.0.1:{port}",
            "TDDBOT_TOKEN": "the-github-token",
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"http://127.0.0.1:{port}/identity?version=2",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "the-request-token",
            **(variables or {}),
        }
        argv = [sys.executable, "-m", "bot.runner.job"]
        return subprocess.run(
            argv, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
