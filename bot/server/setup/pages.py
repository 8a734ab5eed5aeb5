"""The set-up pages. They answer only whoever has the token that the server printed."""

import secrets
from collections.abc import Callable
from http import HTTPStatus

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from bot.github.client import GitHubError
from bot.github.workflow_file import server_address
from bot.server import frame
from bot.server.settings import SiteSettings
from bot.server.setup.registration import Registration

# Its last form goes to GitHub, which may pass it on to any single sign-on service.
_HEADERS = frame.headers(forms_go_to="*")
_WRONG_LINK = "This link is wrong or used. Open the one that the server printed when it last started."
_template = frame.templates("bot.server.setup", ".").get_template("page.html.j2")


class Setup:
    def __init__(self, settings: SiteSettings, when_done: Callable[[], None]) -> None:
        self.token, self._state = secrets.token_urlsafe(), secrets.token_urlsafe()
        self._settings, self._when_done = settings, when_done
        self._registration: Registration | None = None
        self.is_done = False
        self.application = Starlette(
            routes=[
                Route("/setup", self._ask, methods=["GET", "POST"]),
                Route("/setup/done", self._finish),
                Route("/healthz", lambda _: PlainTextResponse("waiting for set-up")),
            ]
        )

    def _admits(self, request: Request, name: str, secret: str) -> bool:
        given = request.query_params.get(name, "")
        return secrets.compare_digest(given.encode(), secret.encode()) and not self.is_done

    async def _ask(self, request: Request) -> Response:
        if not self._admits(request, "token", self.token):
            return _page(HTTPStatus.FORBIDDEN, fault=_WRONG_LINK)
        is_set = bool(self._settings.public_url)
        if request.method != "POST":
            return _page(form={"public_url": self._settings.public_url or ""}, is_set=is_set)
        form = QueryParams(await request.body())
        try:
            public_url = server_address(self._settings.public_url or form.get("public_url", "").strip())
        except ValueError as error:
            fault = str(error) + " Mend TDDBOT_PUBLIC_URL, and restart the server." * is_set
            return _page(
                HTTPStatus.BAD_REQUEST, form={"public_url": ""} | dict(form), is_set=is_set, fault=fault
            )
        self._registration = Registration(
            self._settings, public_url, form.get("organisation", "").strip(" @")
        )
        # The browser has reached this address, while the public one may not work yet.
        here = request.headers.get("origin") or str(request.base_url).rstrip("/")
        return _page(
            action=self._registration.address(self._state),
            manifest=self._registration.manifest(f"{here}/setup/done"),
            public_url=public_url,
        )

    async def _finish(self, request: Request) -> Response:
        if not (self._admits(request, "state", self._state) and self._registration):
            return _page(HTTPStatus.FORBIDDEN, fault=_WRONG_LINK)
        try:
            install = await run_in_threadpool(self._registration.finish, request.query_params.get("code", ""))
        except (GitHubError, OSError) as error:
            cause = (
                f"TDDBOT_DATA_DIR cannot be written ({error.strerror})"
                if isinstance(error, OSError)
                else None
            )
            fault = (
                f"The App's key was not saved: {cause or 'GitHub did not give it'}. Reload within the hour."
            )
            return _page(HTTPStatus.BAD_GATEWAY, fault=fault)
        self.is_done = True
        self._when_done()
        return RedirectResponse(install, HTTPStatus.SEE_OTHER, _HEADERS)


def _page(status: HTTPStatus = HTTPStatus.OK, **values: object) -> Response:
    return HTMLResponse(
        _template.render(dict.fromkeys(("fault", "form", "manifest")) | values), status, _HEADERS
    )
