"""Storing webhooks before they are acknowledged."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass, field

from bot.github.webhooks import News
from bot.server.services import Services


@dataclass
class Intake:
    """Those that arrive during one commit share the next, so a burst costs few waits for the disk."""

    services: Services
    _waiting: list[tuple[News, asyncio.Future[None]]] = field(default_factory=list)
    _committing: asyncio.Task[None] | None = None

    def store(self, news: News) -> Awaitable[None]:
        stored = asyncio.get_running_loop().create_future()
        self._waiting.append((news, stored))
        self._committing = self._committing or asyncio.create_task(self._commit())
        return stored

    async def _commit(self) -> None:
        while self._waiting:
            batch, self._waiting, failure = self._waiting, [], None
            try:
                await asyncio.to_thread(self.services.receive, [news for news, _ in batch])
            except Exception as error:
                failure = error
            for stored in (stored for _, stored in batch if not stored.cancelled()):
                if failure:
                    stored.set_exception(failure)
                else:
                    stored.set_result(None)
        self._committing = None
