"""What every part of the server is handed."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Self

from sqlalchemy import Connection, Engine

from bot.github.client import App
from bot.github.oidc import Verifier, issuer_of
from bot.github.repository import Repo
from bot.github.webhooks import News
from bot.ledger import directory, inbox
from bot.ledger.database import open_database
from bot.llm.catalog import Catalog
from bot.rules.signals import Mail
from bot.server.pacing import Limits, Pacer
from bot.server.phones import Phones
from bot.server.settings import Settings, read_settings


class Later(Exception):
    """The unit is to be settled again at this time."""

    def __init__(self, until: float) -> None:
        super().__init__(until)
        self.until = until


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Engine
    app: App
    verifier: Verifier
    phones: Phones
    models: Catalog
    pacer: Pacer
    clock: Callable[[], float] = time.time
    doorbell: threading.Event = field(default_factory=threading.Event)
    """Set when the inbox has something new."""

    @classmethod
    def open(
        cls,
        settings: Settings,
        models: Catalog,
        limits: Limits | None = None,
        clock: Callable[[], float] = time.time,
    ) -> Self:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = open_database(settings.database)
        pacer = Pacer(database, limits or read_settings(Limits), clock)
        app = App(
            settings.app_id, settings.private_key.get_secret_value(), settings.github_api_url, pacer.spend
        )
        verifier = Verifier(settings.oidc_issuer or issuer_of(settings.github_api_url), settings.public_url)
        return cls(settings, database, app, verifier, Phones(settings.phone_book), models, pacer, clock)

    def transaction(self) -> AbstractContextManager[Connection]:
        return self.database.begin()

    def repo(self, repository: int) -> Repo | None:
        """None once the App is no longer installed there."""
        with self.transaction() as db:
            home = directory.home_of(db, repository)
        return Repo(self.app, home) if home else None

    def post(self, mail: Sequence[Mail]) -> None:
        if mail:
            self.receive([News(list(mail))])

    def receive(self, news: Sequence[News]) -> None:
        with self.transaction() as db:
            # In one order, or two nodes could each wait for a row that the other has.
            for _, home in sorted({each.home.id: each.home for each in news if each.home}.items()):
                directory.remember(db, home, self.clock())
            inbox.post(db, [mail for each in news for mail in each.mail], self.clock())
        self.doorbell.set()
