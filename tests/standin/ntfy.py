"""A real ntfy server on loopback, and the phones that listen to it."""

import json
import shutil
import subprocess
import time
from contextlib import suppress

import httpx

from tests.standin.server import free_port

NO_NTFY = "notifications need ntfy on PATH"


class Ntfy:
    def __init__(self, folder):
        assert shutil.which("ntfy"), NO_NTFY
        self.address = f"127.0.0.1:{free_port()}"
        self._process = subprocess.Popen(
            [shutil.which("ntfy"), "serve", "--listen-http", self.address],
            env={"HOME": str(folder)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._http = httpx.Client(base_url=f"http://{self.address}", trust_env=False)
        while self._process.poll() is None:
            with suppress(httpx.TransportError):
                self._http.get("/v1/health")
                return
            time.sleep(0.02)
        raise AssertionError("ntfy did not start.")

    def phones(self, *logins):
        """The server's setting. Each person has a topic of their own name."""
        return " ".join(f"{login}=ntfy://{self.address}/{login}?mode=private&image=no" for login in logins)

    def received(self, login):
        return [json.loads(line) for line in self._http.get(f"/{login}/json?poll=1").text.splitlines()]

    def close(self):
        self._process.kill()
        self._process.wait()
        self._http.close()
