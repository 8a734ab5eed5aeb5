"""Whether a roadmap may reach into a repository, and what it may then show of it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from bot.github.client import Refused
from bot.github.repository import Repo
from bot.ledger import directory
from bot.rules.people import WRITERS
from bot.rules.roadmap.events import Site
from bot.server.services import Services


@dataclass(frozen=True)
class Readers:
    logins: frozenset[str]
    beyond: int
    """0 for nobody else, 1 for the whole enterprise, 2 for everyone."""

    def all_read(self, other: "Readers") -> bool:
        return other.beyond == 2 or (self.beyond <= other.beyond and (self.logins <= other.logins))


def readers_of(repo: Repo) -> Readers:
    beyond = {"public": 2, "internal": 1}.get(repo.describe().visibility, 0)
    people = repo.api.each(f"{repo.path}/collaborators") if beyond < 2 else ()
    return Readers(frozenset(person["login"].lower() for person in people), beyond)


@dataclass(frozen=True)
class Sites:
    services: Services
    home: Repo

    @cached_property
    def _readers(self) -> Readers:
        return readers_of(self.home)

    def site(self, name: str, login: str) -> Site | str:
        """One that is not there and one that is not theirs get the same words, which give neither away."""
        closed = f"{name} cannot be used. It needs the App installed, and you need write access to it."
        with self.services.transaction() as db:
            found = directory.named(db, name)
        if found is None:
            return closed
        if found.id == self.home.home.id:
            return Site(id=found.id)
        repo = Repo(self.services.app, found)
        try:
            readers = readers_of(repo) if repo.role(login) in WRITERS else None
        except Refused:
            readers = None
        if readers is None:
            return closed
        if (described := repo.describe()).archived or not described.has_issues:
            return f"{name} cannot take issues. Turn them on in its settings, or unarchive it."
        if not readers.all_read(self._readers):
            return (
                f"{name} has readers who cannot read this roadmap, and its issues would show them part of it."
            )
        return Site(id=found.id, is_discreet=not self._readers.all_read(readers))

    def again(self, repository: int) -> Site:
        """One whose readers cannot be listed is taken to have fewer."""
        is_shared, repo = repository == self.home.home.id, self.services.repo(repository)
        with suppress(Refused):
            is_shared = is_shared or bool(repo and self._readers.all_read(readers_of(repo)))
        return Site(id=repository, is_discreet=not is_shared)
