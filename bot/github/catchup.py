"""Asking GitHub what happened while no webhook came."""

import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import takewhile
from typing import Any

from bot.github.client import App
from bot.github.payloads import Comment, PullRequest, RepositoryName
from bot.github.repository import Repo
from bot.github.webhooks import Delivery, reader_of
from bot.rules.model import Model
from bot.rules.units import Home

OVERLAP_SECONDS = 60
"""A list may show an item a little after the time that it bears."""


class Cursor(Model):
    since: float
    etag: str = ""


def installations(app: App) -> list[int]:
    return [each["id"] for each in app.api.each("/app/installations") if not each.get("suspended_at")]


def repositories(app: App, installation: int) -> list[Home]:
    pages = app.installed(installation).pages("/installation/repositories?per_page=100")
    listed = (each for page in pages for each in page.json()["repositories"])
    live = (RepositoryName.model_validate(each) for each in listed if not each.get("archived"))
    return [Home(each.id, installation, each.full_name) for each in live]


def failed_deliveries(app: App, since: float, is_known: Callable[[str], bool]) -> Iterator[Delivery]:
    """Those that nothing else can stand in for. Comments are read as they are now, not as they were sent."""
    for listed in app.api.each("/app/hook/deliveries", status="failure"):
        at = datetime.fromisoformat(listed["delivered_at"]).timestamp()
        if at < since:
            return
        event, failed = listed["event"], not 200 <= listed["status_code"] < 300
        wanted = event not in ("pull_request", "workflow_run") and (event, listed["action"]) != (
            "issue_comment",
            "created",
        )
        if failed and wanted and reader_of(event, listed["action"]) and not is_known(listed["guid"]):
            payload = app.api.get(f"/app/hook/deliveries/{listed['id']}")["request"]["payload"]
            yield Delivery(listed["guid"], event, payload, min(at + 1, time.time()), app.id)


def changed_pulls(repo: Repo, cursor: Cursor) -> tuple[list[PullRequest], Cursor]:
    items, cursor_after = _changes(repo, "pulls", cursor, state="all")
    return [PullRequest.model_validate(each) for each in items], cursor_after


def changed_comments(repo: Repo, cursor: Cursor) -> tuple[list[Comment], Cursor]:
    since = datetime.fromtimestamp(cursor.since, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    items, cursor_after = _changes(repo, "issues/comments", cursor, since=since)
    return [Comment.model_validate(each) for each in items], cursor_after


def _changes(repo: Repo, path: str, cursor: Cursor, **query: Any) -> tuple[list[Any], Cursor]:
    """A quiet repository answers 304, which costs none of the rate limit."""
    headers = {"If-None-Match": cursor.etag} if cursor.etag else {}
    first = repo.api.request(
        "GET", f"{repo.path}/{path}", headers=headers, sort="updated", direction="desc", per_page=100, **query
    )
    if first.status_code == HTTPStatus.NOT_MODIFIED:
        return [], cursor
    items = list(takewhile(lambda item: _updated(item) >= cursor.since, repo.api.items(first)))
    since = max([cursor.since, *(_updated(item) - OVERLAP_SECONDS for item in items)])
    return items, Cursor(since=since, etag=first.headers.get("etag", ""))


def _updated(item: dict[str, Any]) -> float:
    return datetime.fromisoformat(item["updated_at"]).timestamp()
