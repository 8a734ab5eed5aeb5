"""Whom a question mentions."""

from collections.abc import Iterable, Iterator
from itertools import islice

from bot.github.repository import Repo
from bot.rules.codeowners import CODEOWNERS_PATHS, code_owners
from bot.rules.people import WRITERS, Actor, among, bare, why_not_a_person
from bot.rules.questions import Question
from bot.rules.referee.events import Pull

MAX_MENTIONS = 5
_MAX_CANDIDATES = 20


def answerers(repo: Repo, pull: Pull, question: Question, installer: str | None) -> tuple[str, ...]:
    """The first group with anyone who is allowed to answer, and has not been asked."""
    asked = [login for logins in question.rounds for login in logins]
    for group in _groups(repo, pull, question, installer):
        logins = dict.fromkeys(
            bare(each) for each in islice(group, _MAX_CANDIDATES) if not among(each, asked)
        )
        if allowed := tuple(
            islice((each for each in logins if _may_answer(repo, pull, question, each)), MAX_MENTIONS)
        ):
            return allowed
    return ()


def _groups(repo: Repo, pull: Pull, question: Question, installer: str | None) -> Iterator[Iterable[str]]:
    yield from ([owner] for owner in pull.config.bot.owners[:_MAX_CANDIDATES])
    yield pull.assignees
    yield [pull.author]
    text = next((text for path in CODEOWNERS_PATHS if (text := repo.file(path)) is not None), b"")
    # With no path to go by, only a line for every file matches.
    paths = [found.path for found in question.asked.findings if found.path] or ["*"]
    yield code_owners(text.decode("utf-8-sig", "replace"), dict.fromkeys(paths))
    yield [installer] if installer else []
    yield repo.admins()


def _may_answer(repo: Repo, pull: Pull, question: Question, login: str) -> bool:
    if "/" in login:
        # A team's members can be read only with a permission that the App does without.
        return True
    if not login or why_not_a_person(Actor(login=login), pull.config.bot.agents):
        return False
    role = repo.role(login)
    return (
        role == "admin"
        if (question.keys or question.asked.for_reviewer) and pull.involves(login)
        else role in WRITERS
    )
