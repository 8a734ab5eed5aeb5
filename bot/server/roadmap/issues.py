"""Settling an issue, as whichever it is: a milestone, a roadmap, or work for an agent."""

from collections.abc import Sequence

from bot.rules.commands import commands_in
from bot.rules.records import Signal
from bot.rules.roadmap.audit import Post
from bot.rules.roadmap.fold import Roadmap
from bot.rules.units import Unit
from bot.server.agent import issues as agent
from bot.server.referee.book import Book
from bot.server.roadmap import milestone, roadmap
from bot.server.services import Services


def issue(services: Services, unit: Unit, signals: Sequence[Signal]) -> None:
    book, repo = Book.open(services, unit), services.repo(unit.repository)
    is_starting = any(
        typed.name == "start" for said in book.unheard(signals) for typed in commands_in(said.text)
    )
    if repo is None:
        return
    if enlisted := book.state.part(Post).enlisted:
        milestone.attend(book, repo, enlisted, signals)
    elif book.state.part(Roadmap).begun or is_starting:
        roadmap.attend(book, repo, signals)
    else:
        agent.attend(services, unit, book.unheard(signals))
        book.rest(None)
