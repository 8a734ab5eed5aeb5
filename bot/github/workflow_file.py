"""Reading a workflow file that its owner may have edited, and what would stop it from working."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import yaml

from bot.rules.jobs import JOB_INPUT
from bot.rules.referee.events import GATE

MAX_WORKFLOW_BYTES = 100_000
# No `$` or braces: Actions evaluates `${{ }}` inside any string, however it is quoted.
_ADDRESS = re.compile(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:[1-9]\d{0,4})?(/[\w.~%/-]*)?", re.ASCII)
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}


def server_address(url: str) -> str:
    """One that a workflow can name. Raises ValueError, with the fix."""
    if not _ADDRESS.fullmatch(url):
        raise ValueError(
            f"{url!r} is not a server's address. Give the whole address, with no user name or query,"
            " as in https://tddbot.example.com."
        )
    parts = urlsplit(url)
    if parts.scheme == "http" and parts.hostname not in _LOOPBACK:
        raise ValueError(f"{url!r} would carry a job's identity token unencrypted. Use https://.")
    return url.rstrip("/")


class Workflow:
    """What cannot be read as a workflow has no triggers and no steps."""

    def __init__(self, text: bytes) -> None:
        try:
            # This loader keeps `on` as text, and expands no merge keys.
            parsed = yaml.load(text, yaml.BaseLoader) if len(text) <= MAX_WORKFLOW_BYTES else None
        except (yaml.YAMLError, RecursionError):
            parsed = None
        self._top = _table(parsed)
        self._tables = list(_tables_in(self._top))

    def step(self, action: str) -> dict[str, Any]:
        """The first that uses one of tddbot's actions."""
        uses = (each for each in self._tables if isinstance(each.get("uses"), str))
        return next((each for each in uses if f"/actions/{action}@" in f"{each['uses']}@"), {})

    @property
    def action(self) -> str | None:
        return self.step("check").get("uses")

    @property
    def server(self) -> str | None:
        address = _table(self.step("check").get("with")).get("server")
        return address.rstrip("/") if isinstance(address, str) else None

    @property
    def is_standalone(self) -> bool:
        return bool(self.action) and not self.server

    @property
    def runs_on(self) -> object:
        return self._job.get("runs-on")

    @property
    def _job(self) -> dict[str, Any]:
        step = self.step("check")
        jobs = (job for job in self._tables if isinstance(job.get("steps"), list))
        return next((job for job in jobs if any(each is step for each in job["steps"])), {})

    def fault(self) -> str | None:
        triggers = [on] if isinstance(on := self._top.get("on", []), str) else on
        if not self.action:
            return "is not a workflow that uses tddbot's `actions/check`"
        return self._fault_with_a_server(triggers) if self.server else self._fault_alone(triggers)

    def _fault_alone(self, triggers: Any) -> str | None:
        if "pull_request" not in triggers:
            return "names no server, and no pull request starts it"
        key = next((key for key, job in _table(self._top.get("jobs")).items() if job is self._job), None)
        return None if self._job.get("name", key) == GATE else f"has a job that is not named `{GATE}`"

    def _fault_with_a_server(self, triggers: Any) -> str | None:
        if JOB_INPUT not in _table(_table(_table(triggers).get("workflow_dispatch")).get("inputs")):
            return f"has no `workflow_dispatch` trigger with the input `{JOB_INPUT}`"
        granted = self._job.get("permissions", self._top.get("permissions"))
        if granted != "write-all" and _table(granted).get("id-token") != "write":
            return "lacks `id-token: write`, with which a run claims its job"
        if JOB_INPUT not in (given := self.step("check")["with"]):
            return f"does not pass `{JOB_INPUT}` to the action"
        can_fetch = granted == "write-all" or _table(granted).get("contents") in ("read", "write")
        if not can_fetch and "token" not in given:
            return "lacks `contents: read`, with which a run fetches the code"
        title = self._top.get("run-name")
        if not isinstance(title, str) or "".join(title.split()) != f"tddbot${{{{inputs.{JOB_INPUT}}}}}":
            return "has lost the `run-name` by which the App finds its runs"
        return None


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _tables_in(top: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each once, however many aliases it has."""
    found: list[Any] = [top]
    met = {id(top)}
    for each in found:
        for child in each.values() if isinstance(each, dict) else each:
            if not isinstance(child, str) and id(child) not in met:
                met.add(id(child))
                found.append(child)
    return (each for each in found if isinstance(each, dict))
