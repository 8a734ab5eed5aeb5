"""Calling GitHub. Nothing here retries or sleeps: a failure says when to come back."""

import time
from collections.abc import Iterator
from functools import cached_property
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import httpx
from githubkit import (
    AppAuthStrategy,
    AppInstallationAuthStrategy,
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
    def __init__(self, seconds: float) -> None:
        super().__init__(f"GitHub's rate limit asks for a wait of {seconds:.0f} s.")
        self.seconds = seconds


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
            return RateLimited(LEAST_WAIT_SECONDS)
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
        # githubkit's request for a token has no time-out of its own.
        request.extensions.setdefault("timeout", _TIMEOUT.as_dict())
        return self._client.send(request, stream=True)


class _AsInstallation(AppInstallationAuthStrategy):
    def get_auth_flow(self, github: Any) -> httpx.Auth:
        flow = super().get_auth_flow(github)
        # githubkit picks a credential by the decoded path, and so fails on "#" or a final "/installation".
        vars(flow)["_get_api_route"] = lambda url: httpx.URL("/")
        return flow


class Api:
    def __init__(self, auth: BaseAuthStrategy, url: str, pool: httpx.BaseTransport) -> None:
        self._tokens = MemCacheStrategy()
        self._github = GitHub(
            auth,
            base_url=url,
            user_agent="tddbot",
            timeout=_TIMEOUT,
            transport=pool,
            cache_strategy=self._tokens,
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
        except RequestError as error:
            # A refused request for a token arrives wrapped in a second error.
            cause = error.exc if isinstance(error.exc, RequestFailed) else error
            if not isinstance(cause, RequestFailed):
                raise Unavailable(f"{method} {path}: {error.exc!r}") from None
            problem = failure(cause.response.raw_response)
            if cause.response.status_code in (401, 403) and not isinstance(problem, RateLimited):
                # A token outlives neither its revocation nor a change of permissions.
                self._tokens.cleanup()
            raise problem from None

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


def as_person(token: str, api_url: str) -> Api:
    return Api(TokenAuthStrategy(token), api_url, _SharedPool())


def as_nobody(api_url: str) -> Api:
    return Api(UnauthAuthStrategy(), api_url, _SharedPool())


def web_url_of(api_url: str) -> str:
    parts = urlsplit(api_url)
    return f"{parts.scheme}://{parts.netloc if parts.path.strip('/') else parts.netloc.removeprefix('api.')}"


class App:
    def __init__(self, app_id: int, private_key: str, api_url: str) -> None:
        self.id, self._key, self._url = app_id, private_key, api_url
        self._pool = _SharedPool()
        self._installed: dict[tuple[int, int | None], Api] = {}
        self.api = Api(AppAuthStrategy(app_id, private_key), api_url, self._pool)
        self.web_url = web_url_of(api_url)

    @cached_property
    def login(self) -> str:
        return f"{self.api.get('/app')['slug']}[bot]"

    def installed(self, installation: int, repository: int | None = None) -> Api:
        """Narrowed to one repository, the token cannot act on another that has taken over its old name."""
        if (installation, repository) not in self._installed:
            auth = _AsInstallation(self.id, self._key, installation)
            if repository:
                auth.repository_ids = [repository]
            self._installed[installation, repository] = Api(auth, self._url, self._pool)
        return self._installed[installation, repository]
