"""The supervisor's side of `bot.rules.jobs`."""

import json
import time
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

from bot.runner.job.log import log
from bot.runner.job.settings import Dispatch

# About ten minutes in all: long enough for a server to be restarted or redeployed.
PAUSES = (0.25, 0.5, 1, 2, 4, 8, *[15] * 40)
_TIMEOUT_SECONDS = 60
_PASSING_TROUBLE = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS}


class Refused(Exception):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Unreachable(Exception):
    """Every attempt failed."""


@dataclass(frozen=True)
class Client:
    dispatch: Dispatch
    pauses: tuple[float, ...] = PAUSES

    def claim(self) -> bytes:
        return self._post("claim", b"")

    def probes(self) -> bytes:
        return self._post("probes", b"")

    def report(self, body: bytes) -> None:
        self._post("report", body)

    def _post(self, verb: str, body: bytes) -> bytes:
        url = f"{self.dispatch.server}/jobs/{quote(self.dispatch.job, safe='')}/{verb}"
        pauses = iter(self.pauses)
        while True:
            try:
                # A token lasts minutes and may be good for one use, so each attempt gets its own.
                return _send(Request(url, body, {"Content-Type": "application/json"}), self._identity())
            except (OSError, HTTPException) as error:
                if (pause := next(pauses, None)) is None:
                    raise Unreachable(f"Gave up on {url}: {error}. Is the server running?") from None
                log(f"The {verb} did not get through ({error}). Trying again in {pause} s.")
                time.sleep(pause)

    def _identity(self) -> str:
        url = f"{self.dispatch.identity_url}&{urlencode({'audience': self.dispatch.server})}"
        return str(json.loads(_send(Request(url), self.dispatch.identity_token))["value"])


def _send(request: Request, bearer: str) -> bytes:
    request.add_unredirected_header("Authorization", f"Bearer {bearer}")
    # Some proxies turn away urllib's own name.
    request.add_header("User-Agent", "tddbot-runner")
    try:
        with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            return bytes(response.read())
    except HTTPError as error:
        if error.code >= HTTPStatus.INTERNAL_SERVER_ERROR or error.code in _PASSING_TROUBLE:
            raise
        reason = error.read(500).decode(errors="replace")
        raise Refused(f"{request.host} answered {error.code}: {reason}", error.code) from None
