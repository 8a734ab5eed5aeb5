"""The server's HTTP face."""

from collections.abc import Awaitable, Callable
from functools import cache, partial
from http import HTTPStatus

import structlog
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy.exc import OperationalError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from bot.github import webhooks
from bot.github.client import GitHubError
from bot.github.oidc import BadToken
from bot.ledger import inbox
from bot.rules.jobs import MAX_REPORT_BYTES
from bot.rules.referee.trials import Foreign, Identity, Unwanted
from bot.server import dashboard, metrics
from bot.server.intake import Intake
from bot.server.referee import jobs
from bot.server.services import Services

_NO_DATABASE = "The database does not answer."
"""Its own words name its host and its user, and are for the log alone."""
_log = structlog.get_logger()


class TooLarge(Exception):
    pass


class Unsigned(Exception):
    pass


_STATUSES: dict[type[Exception], HTTPStatus] = {
    ClientDisconnect: HTTPStatus.BAD_REQUEST,
    webhooks.Malformed: HTTPStatus.BAD_REQUEST,
    Unsigned: HTTPStatus.UNAUTHORIZED,
    BadToken: HTTPStatus.UNAUTHORIZED,
    Foreign: HTTPStatus.FORBIDDEN,
    Unwanted: HTTPStatus.CONFLICT,
    TooLarge: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    jobs.Unreadable: HTTPStatus.UNPROCESSABLE_ENTITY,
    GitHubError: HTTPStatus.SERVICE_UNAVAILABLE,
    OperationalError: HTTPStatus.SERVICE_UNAVAILABLE,
}


def application(services: Services) -> ASGIApp:
    webhook = _post("webhook", "/webhook", partial(_webhook, services, Intake(services)))
    whole = Starlette(
        routes=[
            webhook,
            _post("claim", "/jobs/{job}/claim", partial(_claim, services)),
            _post("probes", "/jobs/{job}/probes", partial(_probes, services)),
            _post("report", "/jobs/{job}/report", partial(_report, services)),
            Route("/healthz", partial(_health, services)),
            Route("/metrics", partial(_metrics, services)),
            *dashboard.routes(services),
        ]
    )

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        # Webhooks come in floods, and need none of Starlette's middleware.
        if (scope.get("method"), scope.get("path")) == ("POST", webhook.path):
            response = await webhook.endpoint(Request(scope, receive))
            await response(scope, receive, send)
        else:
            await whole(scope, receive, send)

    return serve


def _post(name: str, path: str, handle: Callable[[Request], Awaitable[Response]]) -> Route:
    counter = cache(partial(metrics.REQUESTS.labels, name))

    async def endpoint(request: Request) -> Response:
        try:
            response = await handle(request)
        except tuple(_STATUSES) as error:
            status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
            _log.warning("request refused", route=name, status=int(status), reason=str(error))
            response = PlainTextResponse(
                _NO_DATABASE if isinstance(error, OperationalError) else str(error), status
            )
        counter(int(response.status_code)).inc()
        return response

    return Route(path, endpoint, methods=["POST"])


async def _webhook(services: Services, intake: Intake, request: Request) -> Response:
    news = _news_in(services, request, await _body(request, webhooks.MAX_WEBHOOK_BYTES))
    if news.mail:
        await intake.store(news)
    return Response(status_code=HTTPStatus.ACCEPTED)


def _news_in(services: Services, request: Request, body: bytes) -> webhooks.News:
    """The payload is let go before the wait for the disk, or the garbage collector would walk it."""
    secret = services.settings.webhook_secret.get_secret_value()
    if not webhooks.is_signed(secret, body, request.headers.get("x-hub-signature-256", "")):
        raise Unsigned(
            "The signature is missing or wrong. The App's webhook secret must be TDDBOT_WEBHOOK_SECRET."
        )
    try:
        guid, event = request.headers["x-github-delivery"], request.headers["x-github-event"]
        delivery = webhooks.Delivery(
            guid, event, webhooks.payload_of(body), services.clock(), services.app.id
        )
    except (KeyError, ValueError, RecursionError):
        raise webhooks.Malformed("A webhook is JSON, with X-GitHub-Delivery and X-GitHub-Event.") from None
    return webhooks.read(delivery)


async def _claim(services: Services, request: Request) -> Response:
    who = await _identify(services, request)
    order = await run_in_threadpool(jobs.claim, services, request.path_params["job"], who)
    return Response(order.model_dump_json(), media_type="application/json")


async def _probes(services: Services, request: Request) -> Response:
    who = await _identify(services, request)
    bundle = await run_in_threadpool(jobs.probes, services, request.path_params["job"], who)
    return Response(
        bundle.model_dump_json(), media_type="application/json", headers={"Cache-Control": "no-store"}
    )


async def _report(services: Services, request: Request) -> Response:
    who = await _identify(services, request)
    body = await _body(request, MAX_REPORT_BYTES)
    await run_in_threadpool(jobs.report, services, request.path_params["job"], who, body)
    return PlainTextResponse("Recorded.")


def _health(services: Services, request: Request) -> Response:
    try:
        with services.transaction() as db:
            db.exec_driver_sql("SELECT 1")
    except OperationalError:
        return PlainTextResponse(_NO_DATABASE, HTTPStatus.SERVICE_UNAVAILABLE)
    return PlainTextResponse("ok")


def _metrics(services: Services, request: Request) -> Response:
    with services.transaction() as db:
        metrics.BACKLOG.set(inbox.backlog(db))
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


async def _identify(services: Services, request: Request) -> Identity:
    token = request.headers.get("authorization", "").partition(" ")[2]
    return await run_in_threadpool(_installed_run, services, token)


def _installed_run(services: Services, token: str) -> Identity:
    who = services.verifier.identify(token)
    if services.repo(who.repository_id) is None:
        raise Foreign("The App is not installed on this repository.")
    return who


async def _body(request: Request, limit: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise TooLarge(f"The body is over {limit:,} bytes.")
    return bytes(body)
