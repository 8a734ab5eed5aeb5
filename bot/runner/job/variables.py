"""The workflow's variables that `tdd.toml` lets into the sandbox."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from bot.rules.findings import CannotJudge
from bot.rules.job_problems import VARIABLE_REFUSED
from bot.rules.jobs import JobOrder
from bot.runner.job.log import log

_JOB_CREDENTIALS = ("TDDBOT_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "ACTIONS_RUNTIME_TOKEN")
_SHORTEST_SECRET = 8
_URL_PASSWORD = re.compile(r"://(?:[^/:@\s]*:)?([^/@\s]+)@")


@dataclass(frozen=True)
class Variables:
    tests: Mapping[str, str] = field(default_factory=dict)
    install: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def granted(cls, order: JobOrder, variables: Mapping[str, str]) -> Self:
        if order.fork:
            return cls()
        return cls(pick(order.config.bot.env, variables), pick(order.config.bot.install_env, variables))

    def mask(self, text: str) -> str:
        """Actions masks secrets in its own log, but not in what the App quotes on the pull request."""
        for secret in secrets_in([*self.tests.values(), *self.install.values()]):
            text = text.replace(secret, "***")
        return text


def secrets_in(values: Iterable[str]) -> list[str]:
    """Longest first. Output may hold just one line of a key, or just the password of a URL."""
    parts = {part for value in values for part in (*value.splitlines(), *_URL_PASSWORD.findall(value))}
    return sorted((part for part in parts if len(part) >= _SHORTEST_SECRET), key=len, reverse=True)


def pick(names: Iterable[str], variables: Mapping[str, str]) -> dict[str, str]:
    credentials = [variables[name] for name in _JOB_CREDENTIALS if variables.get(name)]
    picked = {}
    for name in names:
        if name not in variables:
            log(f"tdd.toml names the variable {name}, but the workflow does not set it.")
        elif any(credential in variables[name] for credential in credentials):
            raise CannotJudge(VARIABLE_REFUSED.finding(f"The variable {name} holds one of the job's tokens."))
        else:
            picked[name] = variables[name]
    return picked
