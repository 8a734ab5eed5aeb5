"""Writing comments and reactions."""

from bot.github.client import Refused
from bot.github.payloads import Comment
from bot.github.repository import Repo
from bot.rules.effects import React
from bot.rules.model import Model, digest


class ShownComment(Model):
    """With no digest, a write was begun and its outcome is unknown."""

    id: int | None = None
    digest: str | None = None
    head: str | None = None
    """The commit whose verdict it gives, if any."""


def _marker(name: str) -> str:
    return f"<!-- tddbot {name} -->"


def find(repo: Repo, number: int, name: str) -> int | None:
    """Anyone can type the marker, so the author counts too."""
    for listed in repo.api.each(f"{repo.path}/issues/{number}/comments"):
        comment = Comment.model_validate(listed)
        if comment.actor.login == repo.app.login and (comment.body or "").rstrip().endswith(_marker(name)):
            return comment.id
    return None


def write(repo: Repo, number: int, name: str, text: str, existing: int | None) -> ShownComment:
    body = {"body": f"{text.rstrip()}\n\n{_marker(name)}"}
    if existing:
        try:
            repo.api.write("PATCH", f"{repo.path}/issues/comments/{existing}", body)
            return ShownComment(id=existing, digest=digest(text))
        except Refused as refusal:
            if not refusal.not_found:
                raise
    created = repo.api.write("POST", f"{repo.path}/issues/{number}/comments", body).json()
    return ShownComment(id=created["id"], digest=digest(text))


def react(repo: Repo, reaction: React) -> None:
    path = f"{repo.path}/{'pulls' if reaction.in_review else 'issues'}/comments/{reaction.comment}/reactions"
    repo.api.write("POST", path, {"content": "+1" if reaction.understood else "confused"})
