"""The App's identity, and the tokens that say who is calling."""

import base64
import functools
import secrets
import time
from dataclasses import dataclass

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.standin.web import Refusal

TOKEN_SECONDS = 3600
MAX_JWT_SECONDS = 600
_LEVELS = [None, "read", "write"]


@functools.cache
def rsa_key(purpose):
    """One key for each purpose, since making a key is slow."""
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def allows(permissions, name, level):
    return _LEVELS.index(permissions.get(name)) >= _LEVELS.index(level)


class App:
    id = 4242
    slug = "tddbot"
    login = "tddbot[bot]"
    client_id = "2323"  # in digits, like every id in a route
    client_secret = secrets.token_hex(20)

    def __init__(self, manifest):
        self.permissions = {"metadata": "read"} | manifest["default_permissions"]
        self.events = manifest["default_events"]
        self.codes = set()
        self.callback_urls = []
        self.webhook_secret = secrets.token_hex(16)
        self.private_key = (
            rsa_key("app")
            .private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.TraditionalOpenSSL,
                serialization.NoEncryption(),
            )
            .decode()
        )

    def receives(self, event):
        if event in ("check_run", "check_suite") and allows(self.permissions, "checks", "write"):
            return True
        return event.startswith("installation") or event in self.events

    def register(self, manifest):
        """Confirm on GitHub's page for a manifest. Returns the code that its redirect carries."""
        assert (
            manifest["url"]
            and manifest["hook_attributes"]["url"]
            and manifest["default_events"] == self.events
        )
        self.callback_urls = manifest.get("callback_urls", [])
        self.codes.add(code := secrets.token_hex(20))
        return code

    def verify(self, token):
        required = {"require": ["iat", "exp", "iss"]}
        try:
            claims = jwt.decode(token or "", rsa_key("app").public_key(), ["RS256"], options=required)
        except jwt.InvalidTokenError as error:
            raise Refusal(401, f"A JSON web token could not be decoded: {error}") from None
        if str(claims["iss"]) != str(self.id):
            raise Refusal(401, "'Issuer' claim ('iss') must be the App's id")
        if claims["exp"] > time.time() + MAX_JWT_SECONDS:
            raise Refusal(401, "'Expiration time' claim ('exp') is too far in the future")


@dataclass
class Grant:
    """What a token stands for."""

    login: str
    permissions: dict
    installation: object = None
    repository_ids: list | None = None
    """None for all of the installation's."""
    expires: float = 0

    def covers(self, repo):
        if self.installation and repo.installation is not self.installation:
            return False
        return self.repository_ids is None or repo.id in self.repository_ids

    def allows(self, name, level):
        holders = [self, self.installation] if self.installation else [self]
        return all(allows(holder.permissions, name, level) for holder in holders)


class PersonalGrant(Grant):
    """A person's own token, which reads wherever they have a role."""

    def covers(self, repo):
        return repo.role_of(self.login) != "none"


class UserGrant(Grant):
    """Of someone signed in to the App: where it is installed, and they have been given a role."""

    def covers(self, repo):
        return repo.installation is not None and repo.roles.get(self.login, "none") != "none"


CLIENT = Grant("", {}, repository_ids=[])
"""Of the App's client secret, which reaches no repository."""


class Tokens:
    def __init__(self):
        self._grants = {}

    def issue(self, grant, prefix="ghs", seconds=TOKEN_SECONDS):
        token = f"{prefix}_{secrets.token_hex(30)}"
        grant.expires = time.time() + seconds
        self._grants[token] = grant
        return token

    def personal(self, login):
        reads = dict.fromkeys(("metadata", "contents", "checks", "pull_requests"), "read")
        return self.issue(PersonalGrant(login, reads))

    def revoke(self, token):
        self._grants.pop(token, None)

    def revoke_installation(self, installation):
        self._grants = {
            key: each for key, each in self._grants.items() if each.installation is not installation
        }

    def grant(self, token):
        """None for an anonymous caller."""
        if token is None:
            return None
        if token == App.client_secret:
            return CLIENT
        grant = self._grants.get(token)
        if grant is None or grant.expires < time.time():
            raise Refusal(401, "Bad credentials")
        return grant


def token_of(request):
    scheme, _, value = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic":
        return base64.b64decode(value).decode().partition(":")[2]
    return value or None


def require(grant, repo, needs):
    """Refuse the caller unless it holds one of `needs`, which are written as in `checks=write`."""
    covered = grant is not None and grant.covers(repo)
    wanted = [need.split("=") for need in needs.split()]
    if covered and any(grant.allows(*need) for need in wanted):
        return
    if repo.private and not covered:
        raise Refusal
    # Anyone may read a public repository, but not who works on it.
    if not repo.private and all(level == "read" and name != "metadata" for name, level in wanted):
        return
    if grant is None:
        raise Refusal(401, "Requires authentication")
    accepted = {"X-Accepted-GitHub-Permissions": needs.replace(" ", "; ")}
    raise Refusal(403, "Resource not accessible by integration", accepted)
