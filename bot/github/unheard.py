"""Whether the App's envelope is older than a command that was just given."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from bot.github.client import Api
from bot.github.payloads import Comment, PullRequest
from bot.rules.commands import commands_in

PATIENCE = timedelta(minutes=1)
"""The envelope never lists a command whose webhook was lost, or that came from a stranger."""


def has_unheard_command(api: Api, pull: PullRequest, heard: Collection[str]) -> bool:
    since = (datetime.now(UTC) - PATIENCE).strftime("%Y-%m-%dT%H:%M:%SZ")
    listed = api.each(f"/repos/{pull.base.repo.full_name}/issues/{pull.number}/comments", since=since)
    comments = map(Comment.model_validate, listed)
    commands = [each for each in comments if each.looks_unedited and commands_in(each.body or "")]
    return bool(commands) and commands[-1].key not in heard
