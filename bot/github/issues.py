"""Opening and keeping milestones' issues."""

from bot.github.payloads import Issue
from bot.github.repository import Repo


def create(repo: Repo, title: str, body: str) -> int:
    return int(
        repo.api.write("POST", f"{repo.path}/issues", {"title": title, "body": body}, "bulk").json()["number"]
    )


def find(repo: Repo, marker: str) -> int | None:
    """One of the App's own, whose creation may have gone through unanswered."""
    ours = repo.api.each(f"{repo.path}/issues", creator=repo.app.login, state="all")
    return next((each["number"] for each in ours if (each.get("body") or "").rstrip().endswith(marker)), None)


def keep(repo: Repo, number: int, shown: Issue, body: str, state: str) -> None:
    changes = {"body": body} if (shown.body or "").split() != body.split() else {}
    if changes := changes | ({"state": state} if shown.state != state else {}):
        repo.api.write("PATCH", f"{repo.path}/issues/{number}", changes)


def assign(repo: Repo, number: int, login: str) -> None:
    repo.api.write("POST", f"{repo.path}/issues/{number}/assignees", {"assignees": [login]})
