"""One request, and who makes it. A page can reach a repository only through here."""

import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from typing import Generic, TypeVar
from urllib.parse import urlencode

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response

from bot.github.client import Unavailable
from bot.github.users import Readable
from bot.ledger import overview
from bot.rules.overview.rows import Row
from bot.rules.referee.fold import State
from bot.rules.units import Unit
from bot.server.dashboard.cookies import Session
from bot.server.dashboard.site import Notice, Site, not_found

_T = TypeVar("_T")


class SignedOut(Exception):
    pass


@dataclass(frozen=True)
class Page(Generic[_T]):
    items: Sequence[_T]
    number: int
    last: int


def number_in(text: str) -> int | None:
    return int(text) if re.fullmatch("[0-9]{1,9}", text) else None


@dataclass
class Visit:
    site: Site
    request: Request
    form: QueryParams

    @cached_property
    def session(self) -> Session:
        if (session := self.site.jar.read(self.request, Session)) is None:
            raise SignedOut
        return session

    @cached_property
    def readable(self) -> Mapping[int, Readable]:
        try:
            return self.site.access.readable_with(self.session.token)
        except Unavailable as error:
            if error.status == HTTPStatus.UNAUTHORIZED:
                raise SignedOut from None
            raise

    @cached_property
    def chosen(self) -> list[int]:
        """The repository that the query names, or else all of theirs."""
        return [self._named(name).id] if (name := self.query("repository")) else list(self.readable)

    def query(self, name: str) -> str:
        return self.request.query_params.get(name, "")

    def unit(self) -> tuple[Row, State]:
        """The one that the path names."""
        path = self.request.path_params
        repository, number = self._named(f"{path['owner']}/{path['name']}"), number_in(path["number"])
        with self.site.services.transaction() as db:
            found = overview.numbered(db, repository.id, number) if number else None
        if found is None:
            raise not_found()
        return found

    def _named(self, name: str) -> Readable:
        found = next((each for each in self.readable.values() if each.name.lower() == name.lower()), None)
        if found is None:
            raise not_found()
        return found

    def require_own_form(self) -> None:
        if not secrets.compare_digest(self.form.get("csrf", "").encode(), self.session.csrf.encode()):
            advice = "Nothing was changed. Go back, reload the page, and try again."
            raise Notice(HTTPStatus.FORBIDDEN, "That form is not from this sign-in", advice)

    def page_of(self, items: Sequence[_T], size: int) -> Page[_T]:
        """A list can shrink while it is read, so a page past its end is the last one."""
        last = max(-(-len(items) // size), 1)
        number = min(number_in(self.query("page")) or 1, last)
        return Page(items[(number - 1) * size : number * size], number, last)

    def name_of(self, unit: Unit) -> str:
        return f"{self.readable[unit.repository].name}#{unit.name}"

    def link_to(self, unit: Unit | None) -> str | None:
        repository = self.readable.get(unit.repository) if unit else None
        return f"{self.site.root}/r/{repository.name}/{unit.name}" if unit and repository else None

    def link_to_github(self, unit: Unit) -> str:
        home = f"{self.site.services.app.web_url}/{self.readable[unit.repository].name}"
        return f"{home}/{'pull' if unit.kind == 'pull' else 'issues'}/{unit.name}"

    def link_with(self, **changes: object) -> str:
        """This page, with the same filters but for these."""
        kept = {name: self.query(name) for name in ("repository", "kind", "days")}
        return "?" + urlencode({name: value for name, value in (kept | changes).items() if value})

    def render(self, name: str, /, **values: object) -> Response:
        return self.site.render(name, visit=self, now=self.site.services.clock(), **values)
