"""What every request to the dashboard shares: its address, its templates, its cookies and its client."""

from functools import cached_property, lru_cache
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.responses import HTMLResponse, RedirectResponse, Response

from bot.github.users import Client
from bot.ledger import overview
from bot.rules.overview.rows import Row
from bot.server import frame
from bot.server.dashboard.access import Access
from bot.server.dashboard.cookies import Jar
from bot.server.dashboard.filters import FILTERS
from bot.server.services import Services
from bot.server.settings import CALLBACK_PATH

ROWS_REMEMBERED = 2000
_templates = frame.templates("bot.server.dashboard", "templates")
_templates.filters |= FILTERS


class Notice(Exception):
    """Shown in place of the page that was asked for."""

    def __init__(self, status: HTTPStatus, title: str, advice: str) -> None:
        super().__init__(title)
        self.status, self.title, self.advice = status, title, advice


def not_found() -> Notice:
    """The same for what is not there and what is not theirs, so that it gives neither away."""
    advice = "There is no such page, or it belongs to a repository that you cannot read."
    return Notice(HTTPStatus.NOT_FOUND, "Not found", advice)


class Site:
    def __init__(self, services: Services) -> None:
        self.services, self.settings = services, services.settings
        self.url = self.settings.public_url
        self.root = urlsplit(self.url).path
        """What a proxy takes off the front of every path."""
        self.callback = self.url + CALLBACK_PATH
        self.row_of = lru_cache(ROWS_REMEMBERED)(self._row_of)
        """A ledger is folded again only once it has grown."""

    def _row_of(self, live: overview.Live) -> Row:
        with self.services.transaction() as db:
            return overview.row_of(db, live)

    @cached_property
    def client(self) -> Client:
        secret = self.settings.client_secret.get_secret_value() if self.settings.client_secret else ""
        return Client(self.settings.github_api_url, self.settings.client_id or "", secret, self.callback)

    @cached_property
    def jar(self) -> Jar:
        secret = self.settings.private_key.get_secret_value() + self.client.secret
        return Jar(secret, self.url.startswith("https:"), self.services.clock)

    @cached_property
    def access(self) -> Access:
        return Access(self.client, self.services.clock)

    def render(self, name: str, status: HTTPStatus = HTTPStatus.OK, /, **values: object) -> Response:
        common = {"root": self.root, "public_url": self.url, "callback": self.callback}
        page = _templates.get_template(f"{name}.html.j2").render(common | values)
        return HTMLResponse(page, status, frame.headers())

    def notice(self, notice: Notice) -> Response:
        return self.render("notice", notice.status, title=notice.title, advice=notice.advice)

    def redirect(self, address: str) -> Response:
        return RedirectResponse(address, HTTPStatus.SEE_OTHER, frame.headers())
