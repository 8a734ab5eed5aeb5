"""The dashboard: pages for people who have signed in with GitHub."""

from collections.abc import Callable
from http import HTTPStatus

import structlog
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from bot.github.client import GitHubError
from bot.ledger.events import BrokenChain
from bot.server.dashboard import answering, pages, signing_in
from bot.server.dashboard.site import Notice, Site
from bot.server.dashboard.visit import SignedOut, Visit
from bot.server.services import Services
from bot.server.settings import CALLBACK_PATH

MAX_FORM_BYTES = 64_000
"""Room for the longest answer, in any script."""
_UNIT = "/r/{owner}/{name}/{number}"
_log = structlog.get_logger()


def routes(services: Services) -> list[BaseRoute]:
    site = Site(services)
    return [
        _route(site, "GET", "/", pages.questions),
        _route(site, "GET", "/fleet", pages.fleet),
        _route(site, "GET", "/charts", pages.charts),
        _route(site, "GET", _UNIT, pages.unit),
        _route(site, "POST", f"{_UNIT}/answer", answering.answer),
        _route(site, "GET", "/sign-in", signing_in.begin),
        _route(site, "GET", CALLBACK_PATH, signing_in.finish),
        _route(site, "POST", "/sign-out", signing_in.sign_out),
    ]


def _route(site: Site, method: str, path: str, handle: Callable[[Visit], Response]) -> Route:
    async def endpoint(request: Request) -> Response:
        body = b""
        try:
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_FORM_BYTES:
                    return site.notice(answering.too_long())
        except ClientDisconnect:
            return Response(status_code=HTTPStatus.BAD_REQUEST)
        return await run_in_threadpool(_respond, handle, Visit(site, request, QueryParams(body)))

    return Route(path, endpoint, methods=[method])


def _respond(handle: Callable[[Visit], Response], visit: Visit) -> Response:
    site = visit.site
    if site.settings.client_id is None or site.settings.client_secret is None:
        return site.render("unset", HTTPStatus.SERVICE_UNAVAILABLE)
    try:
        if visit.request.method == "POST":
            visit.require_own_form()
        return handle(visit)
    except SignedOut:
        return signing_in.welcome(visit)
    except Notice as notice:
        return site.notice(notice)
    except GitHubError as error:
        _log.warning("dashboard cannot ask GitHub", error=str(error))
        advice = "Nothing is shown until GitHub says what you can read. Try again in a minute."
        return site.notice(Notice(HTTPStatus.SERVICE_UNAVAILABLE, "GitHub did not answer", advice))
    except BrokenChain:
        advice = "Ask whoever runs this server to run `tddbot ledger verify`."
        return site.notice(Notice(HTTPStatus.INTERNAL_SERVER_ERROR, "This ledger is damaged", advice))
