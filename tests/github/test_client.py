import time

import httpx
import pytest

from bot.github.client import App, RateLimited, Refused, Unavailable, failure
from bot.github.oidc import issuer_of
from bot.github.webhooks import is_signed
from tests.standin import access
from tests.standin.web import Response, WebServer


def answered(status, message="", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    request = httpx.Request("GET", "https://github.example/api/v3/app")
    return failure(httpx.Response(status, headers=headers, json={"message": message}, request=request))


@pytest.mark.parametrize(
    ("status", "message", "headers", "seconds"),
    [
        (403, "You have exceeded a secondary rate limit.", {"x_ratelimit_remaining": "4000"}, 60),
        (429, "", {}, 60),
        (422, "Validation Failed: was submitted too quickly", {}, 60),
        (403, "", {"retry_after": "90"}, 90),
        (403, "", {"x_ratelimit_remaining": "0", "x_ratelimit_reset": "1500"}, 501),
    ],
)
def test_a_rate_limit_says_how_long_to_wait(monkeypatch, status, message, headers, seconds):
    monkeypatch.setattr(time, "time", lambda: 1000)
    limit = answered(status, message, **headers)
    assert (type(limit), limit.seconds) == (RateLimited, seconds)


def test_an_outage_is_told_from_a_refusal():
    assert [type(answered(status)) for status in (401, 502, 403, 404)] == [
        Unavailable,
        Unavailable,
        Refused,
        Refused,
    ]


def test_githubs_own_example_of_a_signature():
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert is_signed("It's a Secret to Everybody", b"Hello, World!", signature)
    assert not is_signed("Another secret", b"Hello, World!", signature)


@pytest.mark.parametrize(
    ("api", "web", "issuer"),
    [
        ("https://api.github.com", "https://github.com", "https://token.actions.githubusercontent.com"),
        ("https://api.acme.ghe.com", "https://acme.ghe.com", "https://token.actions.acme.ghe.com"),
        (
            "https://api.corp.example/api/v3",
            "https://api.corp.example",
            "https://api.corp.example/_services/token",
        ),
    ],
)
def test_the_other_addresses_follow_from_the_apis(api, web, issuer):
    assert (App(1, "", api).web_url, issuer_of(api)) == (web, issuer)


@pytest.mark.parametrize(("no_proxy", "answerer"), [("", "proxy"), ("127.0.0.1", "github")])
def test_calls_go_through_the_environments_proxy(monkeypatch, no_proxy, answerer):
    github = WebServer(lambda request: Response(200, {"slug": "github"}))
    proxy = WebServer(lambda request: Response(200, {"slug": "proxy"}))
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", no_proxy)
    key = access.App({"default_permissions": {}, "default_events": []}).private_key
    try:
        assert App(1, key, github.origin).login == f"{answerer}[bot]"
    finally:
        github.close()
        proxy.close()
