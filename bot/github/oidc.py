"""Checking the token by which a run of GitHub Actions proves which run it is."""

from functools import cached_property
from json import JSONDecodeError
from urllib.parse import urlsplit

import httpx
import jwt
from pydantic import ValidationError

from bot.github.client import Unavailable
from bot.rules.referee.trials import Identity

_CLOCK_SLACK_SECONDS = 30


class BadToken(Exception):
    pass


def issuer_of(api_url: str) -> str:
    parts = urlsplit(api_url)
    if parts.hostname == "api.github.com":
        return "https://token.actions.githubusercontent.com"
    if parts.netloc.startswith("api.") and parts.netloc.endswith(".ghe.com"):
        return f"https://token.actions.{parts.netloc.removeprefix('api.')}"
    return f"{parts.scheme}://{parts.netloc}/_services/token"


class Verifier:
    def __init__(self, issuer: str, audience: str) -> None:
        self._issuer, self._audience = issuer, audience

    def identify(self, token: str) -> Identity:
        try:
            # Garbage is turned away before any key is fetched.
            jwt.get_unverified_header(token)
            claims = jwt.decode(
                token,
                self._keys.get_signing_key_from_jwt(token).key,
                algorithms=["RS256"],
                issuer=self._issuer,
                audience=self._audience,
                leeway=_CLOCK_SLACK_SECONDS,
                options={"require": ["exp", "iat", "iss", "aud"]},
            )
            return Identity.model_validate(claims, extra="ignore")
        except (jwt.PyJWKClientConnectionError, httpx.HTTPError, JSONDecodeError) as error:
            raise Unavailable(f"The keys of {self._issuer} could not be fetched: {error}") from None
        except jwt.InvalidAudienceError:
            raise BadToken(
                f"The token is for another server. Set the action's `server` to {self._audience}."
            ) from None
        except (jwt.PyJWTError, ValidationError) as error:
            raise BadToken(
                f"This is not a valid OIDC token from {self._issuer} ({type(error).__name__})."
            ) from None

    @cached_property
    def _keys(self) -> jwt.PyJWKClient:
        described = httpx.get(
            f"{self._issuer}/.well-known/openid-configuration", timeout=30
        ).raise_for_status()
        return jwt.PyJWKClient(described.json()["jwks_uri"])
