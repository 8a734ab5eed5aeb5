"""Signing in and out."""

import re
import secrets
from http import HTTPStatus
from urllib.parse import quote

import structlog
from starlette.responses import Response

from bot.github.client import GitHubError
from bot.github.users import NotSignedIn
from bot.server.dashboard.cookies import Session, SigningIn
from bot.server.dashboard.site import Notice
from bot.server.dashboard.visit import Visit

_OWN_PATH = re.compile(r"/(fleet|charts|r/[\w.-]+/[\w.-]+/\d+)?(\?[\w%=&+./-]*)?", re.ASCII)
_MAX_PATH = 500
_AGAIN = "Sign in again."
_MEND = "Ask whoever runs this server to check"
_ADVICE = {
    "incorrect_client_credentials": f"{_MEND} `TDDBOT_CLIENT_ID` and `TDDBOT_CLIENT_SECRET`.",
    "redirect_uri_mismatch": f"{_MEND} the App's callback URL.",
    "unverified_user_email": "Verify your e-mail address on GitHub, then sign in again.",
    "access_denied": "You cancelled on GitHub, so nothing was shared.",
}
_log = structlog.get_logger()


def welcome(visit: Visit) -> Response:
    """The same for every path, whether or not anything is there."""
    request = visit.request
    path = request.scope["path"].removesuffix("/answer")
    then = f"{path}?{query}" if (query := request.scope["query_string"].decode("latin-1")) else path
    is_lost = request.method == "POST" and path != "/sign-out"
    status = HTTPStatus.OK if then == "/" else HTTPStatus.UNAUTHORIZED
    return visit.site.render("welcome", status, then=quote(then), is_lost=is_lost)


def begin(visit: Visit) -> Response:
    site, then = visit.site, visit.query("then")
    begun = SigningIn(
        state=secrets.token_urlsafe(),
        verifier=secrets.token_urlsafe(48),
        then=then if len(then) <= _MAX_PATH and _OWN_PATH.fullmatch(then) else "/",
    )
    response = site.redirect(site.client.sign_in_address(begun.state, begun.verifier))
    site.jar.write(response, begun)
    return response


def finish(visit: Visit) -> Response:
    site = visit.site
    begun = site.jar.read(visit.request, SigningIn)
    if begun is None or not secrets.compare_digest(visit.query("state").encode(), begun.state.encode()):
        raise _failure(f"That attempt took over ten minutes, or began in another browser. {_AGAIN}")
    if not visit.query("code"):
        raise _failure(_ADVICE.get(visit.query("error"), _AGAIN))
    try:
        token = site.client.token_for(visit.query("code"), begun.verifier)
    except NotSignedIn as refusal:
        _log.warning("sign-in refused", error=str(refusal))
        raise _failure(_ADVICE.get(str(refusal), f"GitHub refused the code. {_AGAIN}")) from None
    session = Session(actor=site.client.holder_of(token), token=token, csrf=secrets.token_urlsafe())
    response = site.redirect(site.url + begun.then)
    site.jar.remove(response, SigningIn)
    site.jar.write(response, session)
    return response


def sign_out(visit: Visit) -> Response:
    """Revoking the token ends any copy of the cookie too."""
    site = visit.site
    try:
        site.client.revoke(visit.session.token)
    except GitHubError as error:
        _log.warning("token not revoked", login=visit.session.actor.login, error=str(error))
    site.access.forget(visit.session.token)
    response = site.redirect(f"{site.root}/")
    site.jar.remove(response, Session)
    return response


def _failure(advice: str) -> Notice:
    return Notice(HTTPStatus.FORBIDDEN, "You are not signed in", advice)
