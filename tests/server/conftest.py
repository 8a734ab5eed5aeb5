"""The real routes, database and settle, in this process. The test works the inbox and moves the clock."""

import socket
import threading
import time

import pytest
import uvicorn

from bot.ledger import inbox
from bot.llm.catalog import Catalog
from bot.llm.settings import ModelSettings
from bot.rules.signals import Mail, Sweep
from bot.rules.units import APP, Unit
from bot.server.pacing import Limits
from bot.server.routes import application
from bot.server.services import Services
from bot.server.settings import Settings
from bot.server.settle import settle
from tests.ledger.due import due_units
from tests.standin.github import GitHub
from tests.standin.project import shop_files
from tests.standin.server import UNPACED


class SteppedApp:
    def __init__(self, github, folder, **more):
        self.github, self.skipped = github, 0
        self.held_kinds = set()
        """Of units that are left waiting."""
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        settings = Settings(
            _env_file=None,
            app_id=github.app.id,
            private_key=github.app.private_key,
            webhook_secret=github.app.webhook_secret,
            public_url=self.url,
            github_api_url=github.api_url,
            data_dir=folder,
            **{"database_url": None} | more,
        )
        self.services = Services.open(
            settings,
            Catalog(ModelSettings(_env_file=None, data_dir=folder, **more)),
            Limits(_env_file=None, **UNPACED | more),
            lambda: time.time() + self.skipped,
        )
        self._web = uvicorn.Server(
            uvicorn.Config(application(self.services), log_level="error", lifespan="off")
        )
        self._thread = threading.Thread(target=self._web.run, args=([listener],))
        self._thread.start()
        github.connect(self.url)

    def work(self, after=0):
        """Let this many seconds pass, and settle whatever is then due."""
        self.skipped += after
        while True:
            self.github.wait_until(lambda: self.github.courier.idle)
            with self.services.transaction() as db:
                due = map(Unit.parse, due_units(db, self.services.clock()))
            if not (units := [unit for unit in due if unit.kind not in self.held_kinds]):
                return
            for unit in units:
                settle(self.services, unit)

    def sweep(self, after=0):
        self.services.post([Mail(APP, Sweep())])
        self.work(after)

    @property
    def backlog(self):
        with self.services.transaction() as db:
            return inbox.backlog(db)

    def close(self):
        self._web.should_exit = True
        self._thread.join()
        self.services.database.dispose()


@pytest.fixture
def app_settings():
    """For a test module to replace."""
    return {}


@pytest.fixture
def app(tmp_path, app_settings):
    github = GitHub(tmp_path / "github")
    app = SteppedApp(github, tmp_path / "data", **app_settings)
    yield app
    github.close()
    app.close()
    github.verify()


@pytest.fixture
def repo(app):
    repo = app.github.create_repo("acme/shop", shop_files(app.url))
    repo.hold_runs()
    app.work()
    return repo
