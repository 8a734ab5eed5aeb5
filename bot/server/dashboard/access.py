"""Which repositories each person can read, as GitHub said a moment ago."""

import threading
from collections.abc import Callable, Mapping

from bot.github.users import Client, Readable
from bot.rules.model import digest

REMEMBERED_SECONDS = 60


class Access:
    def __init__(self, client: Client, clock: Callable[[], float]) -> None:
        self._client, self._clock, self._lock = client, clock, threading.Lock()
        self._known: dict[str, tuple[float, Mapping[int, Readable]]] = {}

    def readable_with(self, token: str) -> Mapping[int, Readable]:
        now = self._clock()
        with self._lock:
            self._known = {key: each for key, each in self._known.items() if now < each[0]}
            known = self._known.get(digest(token))
        if known is None:
            known = now + REMEMBERED_SECONDS, self._client.readable_with(token)
            with self._lock:
                self._known[digest(token)] = known
        return known[1]

    def forget(self, token: str) -> None:
        with self._lock:
            self._known.pop(digest(token), None)
