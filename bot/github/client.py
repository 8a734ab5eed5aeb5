"""Calling GitHub. Nothing here retries or sleeps: a failure says when to come back."""

import threading
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cached_property
from http import HTTPStatus
from typing import Any, Literal
from urllib.parse import urlsplit

import httpx
from githubkit import (
    AppAuthStrategy,
    GitHub,
    TokenAuthStrategy,
    UnauthAuthStrategy,
)
from githubkit.auth import BaseAuthStrategy
from githubkit.cache import MemCacheStrategy
from githubkit.exception import RequestError, RequestFailed

API_VERSION = "2022-11-28"
LEAST_WAIT_SECONDS = 60
_TIMEOUT = httpx.Timeout(30)
_TOKEN_MARGIN_SECONDS = 300

Rank = Literal["withdrawal", "verdict", "job", "talk", "bulk"]
"""How soon a write is needed."""
Pace = Callable[[int, Rank], None]
"""Asked before each of an installation's writes. It raises if the write must wait."""


class GitHubError(Exception):
    pass


class BadProxy(Exception):
    pass


class Unavailable(GitHubError):
    """Try again soon. A write may have gone through."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class RateLimited(GitHubError):
    def __init__(self, seconds: float | None = None) -> None:
        """With no time, GitHub did not say how long."""
        self.seconds, self.is_a_guess = LEAST_WAIT_SECONDS if seconds is None else seconds, seconds is None
        self.installation: int | None = None
        super().__init__(f"GitHub's rate limit asks for a wait of {self.seconds:.0f} s.")


class Refused(GitHubError):
    """The same call would be refused again."""

    def __init__(self, status: int, reason: str, call: str) -> None:
        super().__init__(f"{call}: {status} {reason}")
        self.status, self.reason = status, reason

    @property
    def not_found(self) -> bool:
        return self.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)


def failure(response: httpx.Response) -> GitHubError:
    status, headers = response.status_code, response.headers
    call = f"{response.request.method} {response.request.url.path}"
    try:
        reason = str(response.json()["message"])
    except (ValueError, KeyError, TypeError):
        reason = response.reason_phrase
    if status in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
        if headers.get("retry-after", "").isdecimal():
            return RateLimited(int(headers["retry-after"]))
        if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
            return RateLimited(max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1)
        if status == HTTPStatus.TOO_MANY_REQUESTS or "rate limit" in reason.lower():
            return RateLimited()
    if status == HTTPStatus.UNPROCESSABLE_ENTITY and "was submitted too quickly" in response.text:
        return RateLimited()
    if response.is_server_error or status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.REQUEST_TIMEOUT):
        return Unavailable(f"{call}: {status} {reason}", status)
    return Refused(status, reason, call)


class _SharedPool(httpx.BaseTransport):
    """githubkit makes and closes a client for each call. This keeps the connections between them."""

    def __init__(self) -> None:
        # A client obeys HTTPS_PROXY and NO_PROXY, which a bare transport does not.
        try:
            self._client = httpx.Client()
        except (ImportError, ValueError, httpx.InvalidURL):
            # Its own message may quote the proxy's password.
            raise BadProxy(
                "HTTPS_PROXY, HTTP_PROXY and ALL_PROXY must be http:// or https:// addresses."
            ) from None

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        return self._client.send(request, stream=True)


class Api:
    def __init__(self, auth: BaseAuthStrategy, url: str, pool: httpx.BaseTransport) -> None:
        self._github = GitHub(
            auth,
            base_url=url,
            user_agent="tddbot",
            timeout=_TIMEOUT,
            transport=pool,
            # The default is one for the whole process, which would share a JWT between two keys.
            cache_strategy=MemCacheStrategy(),
            http_cache=False,
            auto_retry=False,
        )

    def request(
        self, method: str, path: str, body: Any = None, headers: dict[str, str] | None = None, **query: Any
    ) -> httpx.Response:
        headers = {"X-GitHub-Api-Version": API_VERSION, **(headers or {})}
        try:
            return self._github.request(
                method, path, params=query or None, json=body, headers=headers
            ).raw_response
        except RequestFailed as error:
            raise failure(error.response.raw_response) from None
        except RequestError as error:
            raise Unavailable(f"{method} {path}: {error.exc!r}") from None

    def get(self, path: str, **query: Any) -> Any:
        return self.request("GET", path, **query).json()

    def each(self, path: str, key: str | None = None, **query: Any) -> Iterator[Any]:
        """The items of a list, under `key` if it has one. A page is fetched only when it is reached."""
        return self.items(self.request("GET", path, per_page=100, **query), key)

    def items(self, page: httpx.Response, key: str | None = None) -> Iterator[Any]:
        while True:
            yield from page.json()[key] if key else page.json()
            if "next" not in page.links:
                return
            page = self.request("GET", page.links["next"]["url"])


class InstallationApi(Api):
    """It keeps its own token. githubkit picks one by the decoded path, which a branch's name can upset."""

    def __init__(self, app: "App", installation: int, repository: int | None) -> None:
        super().__init__(UnauthAuthStrategy(), app.api_url, app.pool)
        self._app, self._installation = app, installation
        self._scope = {"repository_ids": [repository]} if repository else {}
        self._token, self._renew_at, self._renewing = "", 0.0, threading.Lock()
        self._pages: dict[str, httpx.Response] = {}

    def request(
        self, method: str, path: str, body: Any = None, headers: dict[str, str] | None = None, **query: Any
    ) -> httpx.Response:
        headers = {"Authorization": f"token {self._current_token()}", **(headers or {})}
        try:
            return super().request(method, path, body, headers, **query)
        except RateLimited as limit:
            limit.installation = self._installation
            raise
        except (Refused, Unavailable) as error:
            if error.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                # A token outlives neither its revocation nor a change of permissions.
                self._renew_at = 0
            raise

    def write(self, method: str, path: str, body: Any = None, rank: Rank = "talk") -> httpx.Response:
        self._app.pace(self._installation, rank)
        return self.request(method, path, body)

    def pages(self, url: str | None) -> Iterator[httpx.Response]:
        """For a list that is read again and again. A page that has not changed costs none of the limit."""
        while url:
            known = self._pages.get(url)
            page = self.request("GET", url, None, {"If-None-Match": known.headers["etag"]} if known else {})
            page = known if known and page.status_code == HTTPStatus.NOT_MODIFIED else page
            if "etag" in page.headers:
                self._pages[url] = page
            yield page
            url = page.links.get("next", {}).get("url")

    def _current_token(self) -> str:
        with self._renewing:
            if time.time() >= self._renew_at:
                path = f"/app/installations/{self._installation}/access_tokens"
                try:
                    given = self._app.api.request("POST", path, self._scope).json()
                except Refused as refusal:
                    # As a 404, it would pass for the absence of whatever was to be read with it.
                    raise Refused(HTTPStatus.FORBIDDEN, refusal.reason, f"POST {path}") from None
                expiry = datetime.fromisoformat(given["expires_at"]).timestamp()
                self._token, self._renew_at = given["token"], expiry - _TOKEN_MARGIN_SECONDS
            return self._token


def as_person(token: str, api_url: str) -> Api:
    return Api(TokenAuthStrategy(token), api_url, _SharedPool())


def as_nobody(api_url: str) -> Api:
    return Api(UnauthAuthStrategy(), api_url, _SharedPool())


def web_url_of(api_url: str) -> str:
    parts = urlsplit(api_url)
    return f"{parts.scheme}://{parts.netloc if parts.path.strip('/') else parts.netloc.removeprefix('api.')}"


class App:
    def __init__(self, app_id: int, private_key: str, api_url: str, pace: Pace = lambda *_: None) -> None:
        self.id, self.api_url, self.pace, self.pool = app_id, api_url, pace, _SharedPool()
        self._installed: dict[tuple[int, int | None], InstallationApi] = {}
        self.api = Api(AppAuthStrategy(app_id, private_key), api_url, self.pool)
        self.web_url = web_url_of(api_url)

    @cached_property
    def login(self) -> str:
        return f"{self.api.get('/app')['slug']}[bot]"

    def installed(self, installation: int, repository: int | None = None) -> InstallationApi:
        """Narrowed to one repository, the token cannot act on another that has taken over its old name."""
        if (installation, repository) not in self._installed:
            self._installed[installation, repository] = InstallationApi(self, installation, repository)
        return self._installed[installation, repository]
