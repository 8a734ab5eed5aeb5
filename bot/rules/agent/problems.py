"""Reasons that no attempt of an agent could succeed."""

from bot.rules.config import AGENT_WORKFLOW_PATH
from bot.rules.findings import Code

AGENT_KEY_MISSING = Code(
    "agent_key_missing",
    "fail",
    "The agent's job has no key for its model's vendor.",
    f"Add the key as a repository secret, and pass it under `env` on the last step of {AGENT_WORKFLOW_PATH}.",
)
AGENT_NOT_INSTALLED = Code(
    "agent_not_installed",
    "fail",
    "The agent's program is not on the runner's PATH.",
    f"Install it in a step of {AGENT_WORKFLOW_PATH}, before the action's.",
)
AGENT_UNUSABLE = Code(
    "agent_unusable",
    "fail",
    "The backend is unknown, or its command cannot be read.",
    "Correct `models` or `commands` under [bot.agent] in tdd.toml.",
)
AGENT_RULES_TOO_LONG = Code(
    "agent_rules_too_long",
    "fail",
    "The repository's rules and additions to the prompt are over the size limit.",
    "Shorten them on the default branch, and move details to files that the agent can open.",
)
