"""A pull request's side of a roadmap."""

from functools import cache

from bot.github.client import Refused
from bot.github.payloads import PullRequest
from bot.github.repository import Repo
from bot.github.writing import changed_paths
from bot.rules.probes.criteria import issues_closed_by
from bot.rules.pull.standing import Standing
from bot.rules.referee.events import Membership
from bot.rules.roadmap import members
from bot.rules.roadmap.audit import Post
from bot.rules.roadmap.events import Tracked
from bot.rules.roadmap.schedule import Schedule
from bot.rules.signals import Mail
from bot.rules.units import Unit
from bot.server.referee.book import Book

MAX_LINKS = 50


def memberships(book: Book, repo: Repo, found: PullRequest) -> tuple[Membership, ...]:
    @cache
    def changed() -> list[str] | None:
        try:
            return changed_paths(repo, found.number)
        except Refused:
            return None

    joined = []
    for number in issues_closed_by(found.body or "", repo.home.name)[:MAX_LINKS]:
        if (
            enlisted := Book.open(book.services, Unit(repo.home.id, "issue", str(number)))
            .state.part(Post)
            .enlisted
        ):
            state = Book.open(book.services, Unit.parse(enlisted.roadmap)).state
            if state.pull:
                schedule = Schedule(state, state.pull.config)
                joined.append(members.membership(enlisted.roadmap, schedule, enlisted.milestone, changed))
    return tuple(joined)


def tell_roadmaps(book: Book, now: Standing) -> None:
    reports, at = members.reports(book.state, now), len(book.state.entries)
    if mail := [Mail(Unit.parse(key), Tracked(report=report, at=at)) for key, report in reports]:
        book.services.post(mail)
