"""Who gets into the dashboard, and what they then see."""

import re
from contextlib import closing
from dataclasses import replace

import httpx
import pytest
from pydantic import SecretStr
from starlette.testclient import TestClient

from bot.server.routes import application
from tests.server.visitors import CLIENT, Door, words_of
from tests.standin.project import shop_files
from tests.standin.web import Response
from tests.stories.jobs import edit, play


@pytest.fixture
def app_settings():
    return CLIENT


@pytest.fixture
def door(app):
    with closing(Door(app)) as door:
        yield door


def another_node(app, **settings):
    services = replace(app.services, settings=app.services.settings.model_copy(update=settings))
    return TestClient(application(services), base_url=app.url, follow_redirects=False)


def test_another_repository_is_as_absent_as_one_that_does_not_exist(app, repo, door):
    vault = app.github.create_repo("acme/vault", shop_files(app.url))
    vault.hold_runs()
    del vault.roles["bob"]
    vault.open_pull(edit())
    app.work()
    play(vault.next_run(), "removal")
    app.work()
    alice, bob, stranger = door.sign_in("alice"), door.sign_in("bob"), door.stranger()
    assert "acme/vault#1" in alice.read("/") and "test_removed" in alice.read("/charts")
    for path in ("/", "/fleet", "/charts"):
        assert "vault" not in bob.get(path).text and "test_removed" not in bob.read(path)
    paths = ["/r/acme/vault/1", "/r/acme/none/1", "/r/acme/shop/1", f"/r/acme/shop/{'9' * 30}"]
    paths += [
        f"{page}?repository=acme/{name}" for page in ("/", "/fleet", "/charts") for name in ("vault", "no")
    ]
    form = alice.form("/") | bob.form("/") | {"choice": "accept"}
    replies = [*map(bob.get, paths), bob.post("/r/acme/vault/1/answer", data=form)]
    assert {(reply.status_code, reply.text) for reply in replies} == {(404, replies[0].text)}
    assert len({(reply.status_code, words_of(reply)) for reply in map(stranger.get, paths)}) == 1

    del vault.roles["alice"]
    app.skipped += 60
    assert alice.get("/r/acme/vault/1").status_code == 404
    assert "No repositories yet" in door.sign_in("zoe").read("/")


def test_any_node_opens_the_cookie_and_nothing_holds_the_token(app, repo, door, capsys):
    bob = door.sign_in("bob")
    (token,), cookies = door.flow.tokens, dict(bob.cookies)
    assert list(cookies) == ["tddbot-session"] and token not in cookies["tddbot-session"]
    sent = {"Cookie": f"tddbot-session={cookies['tddbot-session']}"}
    assert another_node(app).get("/fleet", headers=sent).status_code == 200
    assert another_node(app, client_secret=SecretStr("new")).get("/fleet", headers=sent).status_code == 401
    assert another_node(app).get("/fleet", headers={"Cookie": sent["Cookie"][:-9]}).status_code == 401
    bob.post("/sign-out", data=bob.form("/"))
    assert not bob.cookies and door.stranger().get("/fleet", headers=sent).status_code == 401
    stored = b"".join(file.read_bytes() for file in app.services.settings.data_dir.glob("*.db*"))
    assert token.encode() not in stored and token not in "".join(capsys.readouterr())


def test_a_session_ends_and_nothing_is_shown_while_github_is_down(app, repo, door):
    bob = door.sign_in("bob")
    app.github._web.pages["GET", "/api/v3/user/installations"] = lambda _: Response(502, {})
    app.skipped += 60
    assert bob.get("/fleet").status_code == 503
    app.skipped += 8 * 3600
    assert bob.get("/fleet").status_code == 401


def test_a_sign_in_must_end_in_the_browser_where_it_began(door):
    door.flow.login, one, other = "bob", door.stranger(), door.stranger()

    def begin(visitor):
        to_github = visitor.get("/sign-in", follow_redirects=False).next_request
        return visitor.send(to_github, follow_redirects=False).next_request.url

    back, others = begin(one), begin(other)
    assert "another browser" in door.stranger().get(back).text and "another browser" in other.get(back).text
    assert "refused the code" in other.get(back.copy_set_param("state", others.params["state"])).text
    assert "tddbot-session" not in other.cookies
    door.flow.login = None
    assert "You cancelled" in one.get("/sign-in").text


def test_a_sign_in_leads_only_to_the_dashboard(app, repo, door):
    door.flow.login, bob = "bob", door.stranger()
    link = re.search('href="(http.*?)"', bob.get("/fleet?repository=acme%2Fshop&kind=pull").text)[1]
    assert bob.get(link).url == f"{app.url}/fleet?repository=acme%2Fshop&kind=pull"
    for then in ("//example.invalid", "https://example.invalid", "@example.invalid", "/\\x", "/fleet\n"):
        reply = bob.get("/sign-in", params={"then": then}, follow_redirects=False)
        for _ in range(2):
            reply = bob.send(reply.next_request, follow_redirects=False)
        assert reply.headers["location"] == f"{app.url}/"


def test_behind_https_the_cookie_is_this_hosts_alone(app):
    node = another_node(
        app, public_url="https://bot.example.com/tdd", github_api_url="https://api.github.com"
    )
    begun = node.get("/sign-in")
    address, cookie = httpx.URL(begun.headers["location"]), begun.headers["set-cookie"]
    assert (address.host, address.path) == ("github.com", "/login/oauth/authorize")
    assert address.params["redirect_uri"] == "https://bot.example.com/tdd/sign-in/done"
    assert cookie.startswith("__Host-") and {"Secure", "HttpOnly", "Path=/"} <= set(cookie.split("; "))


def test_without_a_client_the_page_says_what_to_set_and_the_app_still_serves(app):
    node = another_node(app, client_secret=None)
    page = node.get("/")
    assert page.status_code == 503 and "TDDBOT_CLIENT_SECRET" in page.text
    assert f"{app.url}/sign-in/done" in page.text and node.get("/healthz").status_code == 200
