"""What Actions and the action's inputs tell a job."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

_NEEDS_IDENTITY = "Add `id-token: write` to the job's permissions."
_FIXES = {
    "TDDBOT_JOB": "Give the action its `job` input, or run it on `pull_request`.",
    "TDDBOT_SERVER": "Give the action its `server` input.",
    "TDDBOT_TOKEN": "Leave the action's `token` input out, or give it a token that reads the repository.",
    "ACTIONS_ID_TOKEN_REQUEST_URL": _NEEDS_IDENTITY,
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN": _NEEDS_IDENTITY,
}
_NOT_IN_ACTIONS = "Run this in GitHub Actions. On your own machine, use `tddbot check`."


class BadSetting(Exception):
    """The job cannot even begin."""


def setting(environment: Mapping[str, str], name: str) -> str:
    if not environment.get(name):
        raise BadSetting(f"{name} is not set. {_FIXES.get(name, _NOT_IN_ACTIONS)}")
    return environment[name]


@dataclass(frozen=True)
class Dispatch:
    """The job that a server started this run for, and how the run proves who it is."""

    job: str
    server: str
    identity_url: str
    identity_token: str = field(repr=False)

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> Self:
        job, server = setting(environment, "TDDBOT_JOB"), setting(environment, "TDDBOT_SERVER")
        if not server.startswith(("https://", "http://")):
            raise BadSetting(f"{server!r} is not a URL. Set the action's `server` input to https://HOST.")
        return cls(
            job=job,
            server=server.rstrip("/"),
            identity_url=setting(environment, "ACTIONS_ID_TOKEN_REQUEST_URL"),
            identity_token=setting(environment, "ACTIONS_ID_TOKEN_REQUEST_TOKEN"),
        )
