"""The real `tddbot serve`, as a process of its own, against the stand-in."""

import socket
import subprocess
import sys
from functools import cached_property
from pathlib import Path

import httpx

from bot.ledger.database import connect
from tests.standin.runs import PATH

SWEEP_SECONDS = 2
UNPACED = {"writes_per_minute": 1_000_000, "writes_per_hour": 1_000_000}
"""A test does an hour's work in seconds."""


class Server:
    def __init__(self, github, folder, **settings):
        """Settings are named without their prefix, as in `sweep_seconds=60`."""
        self.github, self.folder, self.port = github, folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self.settings = {
            "app_id": github.app.id,
            "private_key": github.app.private_key,
            "webhook_secret": github.app.webhook_secret,
            "public_url": self.url,
            "github_api_url": github.api_url,
            "data_dir": folder / "data",
            "sweep_seconds": SWEEP_SECONDS,
            **UNPACED,
        } | settings
        self.http = httpx.Client(
            base_url=self.url, timeout=60, trust_env=False, headers={"Connection": "close"}
        )
        folder.mkdir(parents=True, exist_ok=True)
        github.connect(self.url)
        github.server = self

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    @cached_property
    def database(self):
        return connect(
            self.settings.get("database_url") or f"sqlite:///{self.settings['data_dir']}/tddbot.db"
        )

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def start(self):
        assert not self.running, "the server is running already"
        settings = {f"TDDBOT_{name.upper()}": str(value) for name, value in self.settings.items()}
        command = [
            Path(sys.executable).with_name("tddbot"),
            "serve",
            "--host=127.0.0.1",
            f"--port={self.port}",
        ]
        environment = settings | {"PATH": PATH, "HOME": str(self.folder), "PYTHONUNBUFFERED": "1"}
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                command, env=environment, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            self.github.wait_until(self._is_healthy, "the server to start")
        except BaseException:
            self.kill()
            raise
        return self

    def kill(self):
        """SIGKILL: no chance to tidy up. `start` brings the server back on the same port and data."""
        if self.process:
            self.process.kill()
            self.process.wait()

    def close(self):
        self.kill()
        self.http.close()
        self.database.dispose()

    def _is_healthy(self):
        assert self.running, f"The server exited:\n{self.log}"
        try:
            return self.http.get("/healthz").is_success
        except httpx.TransportError:
            return False


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
