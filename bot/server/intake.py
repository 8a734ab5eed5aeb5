"""Storing webhooks before they are acknowledged."""

import asyncio
from dataclasses import dataclass, field

from bot.github.webhooks import News
from bot.server.services import Services


@dataclass
class Intake:
    """Those that arrive during one commit share the next, so a burst costs few waits for the disk."""

    services: Services
    _waiting: list[News] = field(default_factory=list)
    _next_commit: asyncio.Task[None] | None = None
    _committing: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def store(self, news: News) -> None:
        self._waiting.append(news)
        self._next_commit = self._next_commit or asyncio.create_task(self._commit())
        await asyncio.shield(self._next_commit)

    async def _commit(self) -> None:
        async with self._committing:
            batch, self._waiting, self._next_commit = self._waiting, [], None
            await asyncio.to_thread(self.services.receive, batch)
