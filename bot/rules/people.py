"""Who is speaking, and whether that is a person."""

from collections.abc import Iterable
from typing import Literal

from bot.rules.model import Model

Role = Literal["admin", "write", "read", "none"]
WRITERS = ("admin", "write")

KNOWN_AGENTS = (
    "chatgpt-codex-connector[bot]",
    "claude[bot]",
    "copilot",
    "copilot-swe-agent[bot]",
    "cursor[bot]",
    "devin-ai-integration[bot]",
    "google-labs-jules[bot]",
    "openai-code-agent[bot]",
    "opencode-agent[bot]",
    "openhands-ai[bot]",
)


class Actor(Model):
    login: str
    bot: bool = False
    via_app: bool = False
    """An App acted with this user's token."""


def bare(login: str) -> str:
    return login.strip().removeprefix("@")


def among(login: str, logins: Iterable[str]) -> bool:
    return bare(login).lower() in {bare(each).lower() for each in logins}


def is_agent(login: str, listed: Iterable[str]) -> bool:
    """`listed` is `[bot] agents`, where an App may be named without its suffix."""
    return among(login, KNOWN_AGENTS) or among(login, listed) or among(login.removesuffix("[bot]"), listed)


def why_not_a_person(actor: Actor, agents: Iterable[str]) -> str | None:
    if actor.bot or actor.login.endswith("[bot]"):
        return f"{actor.login} is a bot"
    if actor.via_app:
        return f"an App wrote that comment for {actor.login}"
    return f"{actor.login} is listed as an agent" if is_agent(actor.login, agents) else None
