"""The coding agents that a job can run. A new one is one class and one row here."""

from collections.abc import Mapping

from bot.rules.agent.problems import AGENT_UNUSABLE
from bot.rules.findings import CannotJudge
from bot.runner.agent.backends.any_model import Aider, Opencode, Pi
from bot.runner.agent.backends.base import Backend
from bot.runner.agent.backends.own_models import Claude, Codex, Gemini
from bot.runner.agent.backends.template import Template

BUILT_IN: dict[str, Backend] = {
    each.program: each for each in (Claude(), Codex(), Gemini(), Aider(), Opencode(), Pi())
}


def backend_named(name: str, commands: Mapping[str, str]) -> Backend:
    """A command of the same name takes a built-in backend's place."""
    if name not in commands and name not in BUILT_IN:
        known = ", ".join([*BUILT_IN, *commands])
        raise CannotJudge(AGENT_UNUSABLE.finding(f"There is no backend {name}. There are {known}."))
    try:
        return Template(commands[name]) if name in commands else BUILT_IN[name]
    except ValueError as error:
        raise CannotJudge(AGENT_UNUSABLE.finding(f"The command {name} cannot be read: {error}.")) from None
