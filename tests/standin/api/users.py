"""Signing in, and what a signed-in person may ask for."""

import base64
import hashlib
import json
import secrets
from urllib.parse import urlencode

import httpx

from tests.standin import shapes
from tests.standin.access import CLIENT, UserGrant
from tests.standin.api.gateway import PREFIX
from tests.standin.api.routing import by_id, route
from tests.standin.web import Refusal, Response

USER_TOKEN_SECONDS = 8 * 3600


class WebFlow:
    """GitHub's pages for signing in to the App. `login` is who is at the browser; None presses Cancel."""

    def __init__(self, github):
        self.github, self.login, self.tokens, self._codes = github, None, [], {}
        github.app.callback_urls.append(f"{github.server_url}/sign-in/done")
        github._web.pages |= {
            ("GET", "/login/oauth/authorize"): self._authorize,
            ("POST", "/login/oauth/access_token"): self._exchange,
        }

    def _authorize(self, request):
        query, app = request.query, self.github.app
        if query["client_id"] != app.client_id or query["redirect_uri"] not in app.callback_urls:
            return Response(404, b"Not this App's client id or callback URL.")
        assert query["code_challenge_method"] == "S256" and len(query["code_challenge"]) == 43
        self._codes[code := secrets.token_hex(10)] = self.login, query
        back = {"code": code} if self.login else {"error": "access_denied"}
        back["state"] = query["state"]
        return Response(302, None, {"Location": f"{query['redirect_uri']}?{urlencode(back)}"})

    def _exchange(self, request):
        assert request.headers["Accept"] == "application/json"
        given, app = json.loads(request.body), self.github.app
        if (given["client_id"], given["client_secret"]) != (app.client_id, app.client_secret):
            return Response(200, {"error": "incorrect_client_credentials"})
        login, asked = self._codes.pop(given["code"], (None, {}))
        challenge = base64.urlsafe_b64encode(hashlib.sha256(given["code_verifier"].encode()).digest())
        if not login or asked["code_challenge"] != challenge.decode().rstrip("="):
            return Response(200, {"error": "bad_verification_code"})
        if given["redirect_uri"] != asked["redirect_uri"]:
            return Response(200, {"error": "redirect_uri_mismatch"})
        self.tokens.append(token := user_token(self.github, login))
        return Response(
            200, {"access_token": token, "expires_in": USER_TOKEN_SECONDS, "token_type": "bearer"}
        )


def user_token(github, login):
    return github.tokens.issue(UserGrant(login, github.app.permissions), "ghu", USER_TOKEN_SECONDS)


def call_every_route(github, repo):
    """For the test that holds each route to GitHub's description."""
    token, app = user_token(github, "alice"), github.app
    with httpx.Client(base_url=github.origin + PREFIX, trust_env=False) as http:
        for path in ("", "/installations", f"/installations/{repo.installation.id}/repositories"):
            http.get(f"/user{path}", headers={"Authorization": f"Bearer {token}"})
        body, client = {"access_token": token}, (app.client_id, app.client_secret)
        http.request("DELETE", f"/applications/{app.client_id}/token", json=body, auth=client)


@route("users/get-authenticated", "GET /user")
def get_user(call):
    if call.grant is None or call.grant.installation:
        raise Refusal(401, "Requires authentication")
    return shapes.user(call.grant.login) | {"user_view_type": "public"}


@route("apps/list-installations-for-authenticated-user", "GET /user/installations")
def list_own_installations(call):
    found = _installations(call)
    shown = [shapes.installation(call.github, each) for each in call.page(found)]
    return {"total_count": len(found), "installations": shown}


@route(
    "apps/list-installation-repos-for-authenticated-user",
    "GET /user/installations/{installation_id}/repositories",
)
def list_own_repositories(call, installation_id):
    installation, login = by_id(_installations(call), installation_id), call.grant.login
    found = [repo for repo in _repositories(call) if repo.installation is installation]
    shown = [
        shapes.repository(repo)
        | {"permissions": shapes.collaborator(login, repo.role_of(login))["permissions"]}
        for repo in call.page(found)
    ]
    return {"total_count": len(found), "repositories": shown}


@route("apps/delete-token", "DELETE /applications/{client_id}/token")
def delete_token(call, client_id):
    if call.grant is not CLIENT or client_id != call.github.app.client_id:
        raise Refusal
    call.github.tokens.revoke(call.body["access_token"])
    return Response(204)


def _repositories(call):
    if not isinstance(call.grant, UserGrant):
        raise Refusal(403, "You must authenticate with an access token authorized to a GitHub App")
    return [repo for repo in call.github.repos if call.grant.covers(repo)]


def _installations(call):
    theirs = {repo.installation.id for repo in _repositories(call)}
    return [each for each in call.github.installations if each.id in theirs]
