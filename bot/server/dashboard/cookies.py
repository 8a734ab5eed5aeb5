"""Cookies that any node can open and nobody else can read or forge. The server keeps no session."""

import base64
import hmac
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

from cryptography.fernet import Fernet, InvalidToken
from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response

from bot.rules.model import Model
from bot.rules.people import Actor


class Cookie(Model):
    name: ClassVar[str]
    seconds: ClassVar[int]


class SigningIn(Cookie):
    name = "tddbot-sign-in"
    seconds = 600

    state: str
    verifier: str = Field(repr=False)
    then: str
    """The path to go on to."""


class Session(Cookie):
    name = "tddbot-session"
    seconds = 8 * 3600  # as long as GitHub's token lasts

    actor: Actor
    token: str = Field(repr=False)
    csrf: str = Field(repr=False)


_C = TypeVar("_C", bound=Cookie)


@dataclass(frozen=True)
class Jar:
    secret: str = field(repr=False)
    is_https: bool
    clock: Callable[[], float]

    def read(self, request: Request, kind: type[_C]) -> _C | None:
        sealed = request.cookies.get(self._name(kind), "").encode()
        sealed += b"=" * (-len(sealed) % 4)
        try:
            opened = self._seal(kind).decrypt_at_time(sealed, kind.seconds, int(self.clock()))
        except InvalidToken:
            return None
        return kind.model_validate_json(opened)

    def write(self, response: Response, cookie: Cookie) -> None:
        sealed = self._seal(type(cookie)).encrypt_at_time(
            cookie.model_dump_json().encode(), int(self.clock())
        )
        # With its padding, the value would need quotes.
        self._set(response, type(cookie), sealed.decode().rstrip("="), cookie.seconds)

    def remove(self, response: Response, kind: type[Cookie]) -> None:
        self._set(response, kind, "", 0)

    def _set(self, response: Response, kind: type[Cookie], value: str, seconds: int) -> None:
        response.set_cookie(
            self._name(kind), value, seconds, secure=self.is_https, httponly=True, samesite="lax"
        )

    def _name(self, kind: type[Cookie]) -> str:
        """With the prefix, no other host of the same domain can set it."""
        return "__Host-" * self.is_https + kind.name

    def _seal(self, kind: type[Cookie]) -> Fernet:
        return Fernet(
            base64.urlsafe_b64encode(hmac.digest(self.secret.encode(), kind.name.encode(), "sha256"))
        )
