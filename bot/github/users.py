"""Signing a person in by the App's web flow, and asking GitHub what they can read."""

import base64
import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlencode

from bot.github.client import Refused, as_nobody, as_person, web_url_of
from bot.github.payloads import User
from bot.rules.people import Actor, Role


class NotSignedIn(Exception):
    """Its argument is GitHub's name for the fault."""


@dataclass(frozen=True)
class Readable:
    id: int
    name: str
    role: Role


@dataclass(frozen=True)
class Client:
    api_url: str
    id: str
    secret: str = field(repr=False)
    callback: str

    def sign_in_address(self, state: str, verifier: str) -> str:
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=")
        query = {"client_id": self.id, "redirect_uri": self.callback, "state": state}
        query |= {"code_challenge": challenge.decode(), "code_challenge_method": "S256"}
        return f"{web_url_of(self.api_url)}/login/oauth/authorize?{urlencode(query)}"

    def token_for(self, code: str, verifier: str) -> str:
        # githubkit's own exchange cannot send a verifier.
        body = {"client_id": self.id, "client_secret": self.secret, "redirect_uri": self.callback}
        body |= {"code": code, "code_verifier": verifier}
        address = f"{web_url_of(self.api_url)}/login/oauth/access_token"
        reply = as_nobody(self.api_url).request("POST", address, body, {"Accept": "application/json"}).json()
        # A refusal comes with the status 200.
        if "access_token" not in reply:
            raise NotSignedIn(str(reply.get("error")))
        return str(reply["access_token"])

    def revoke(self, token: str) -> None:
        basic = {"Authorization": "Basic " + base64.b64encode(f"{self.id}:{self.secret}".encode()).decode()}
        as_nobody(self.api_url).request(
            "DELETE", f"/applications/{self.id}/token", {"access_token": token}, basic
        )

    def holder_of(self, token: str) -> Actor:
        return User.model_validate(as_person(token, self.api_url).get("/user")).actor

    def readable_with(self, token: str) -> dict[int, Readable]:
        """Where the App is installed and the person has been given a role."""
        api, found = as_person(token, self.api_url), dict[int, Readable]()
        for installation in api.each("/user/installations", "installations"):
            # One that is suspended, or was removed just now, must not hide the others.
            with suppress(Refused):
                for each in api.each(
                    f"/user/installations/{installation['id']}/repositories", "repositories"
                ):
                    rights = each.get("permissions", {})
                    role: Role = "admin" if rights.get("admin") else "write" if rights.get("push") else "read"
                    found[each["id"]] = Readable(each["id"], each["full_name"], role)
        return found
