"""How a repository is set up, read with whichever token is at hand."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from bot.github.client import Api, Refused
from bot.rules.config import CONFIG_PATH, WORKFLOW_PATH, Config, parse_config
from bot.rules.referee.events import GATE

_LATEST_PULLS = 10


@contextmanager
def unless_missing() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        if not refusal.not_found:
            raise


@dataclass
class Requirement:
    """What a branch's rulesets and protection say of the gate. Only admins set those."""

    is_required: bool = False
    apps: set[int] = field(default_factory=set)
    """Those from which it must come."""
    up_to_date: bool | None = False
    """None if only branch protection could say, which shows that to admins alone."""
    merge_queue: bool = False


@dataclass(frozen=True)
class Place:
    api: Api
    name: str

    @property
    def path(self) -> str:
        return f"/repos/{self.name}"

    @cached_property
    def described(self) -> dict[str, Any]:
        return dict(self.api.get(self.path))

    @property
    def default_branch(self) -> str:
        return str(self.described["default_branch"])

    def file(self, path: str, **ref: str) -> bytes | None:
        """With no `ref`, from the default branch."""
        raw = {"Accept": "application/vnd.github.raw+json"}
        with unless_missing():
            return self.api.request("GET", f"{self.path}/contents/{path}", None, raw, **ref).content
        return None

    def config(self) -> Config:
        """Raises UsageError."""
        return parse_config(self.file(CONFIG_PATH))

    def is_workflow_enabled(self) -> bool:
        found = self.api.get(f"{self.path}/actions/workflows/{PurePosixPath(WORKFLOW_PATH).name}")
        return bool(found["state"] == "active")

    def workflow_of_run(self, run: int) -> bytes | None:
        """None once GitHub has deleted the run."""
        with unless_missing():
            return self.file(WORKFLOW_PATH, ref=self.api.get(f"{self.path}/actions/runs/{run}")["head_sha"])
        return None

    def requirement(self, branch: str) -> Requirement:
        found, required = Requirement(), []
        # A private repository on the free plan has no rulesets, and says so with a 403.
        with suppress(Refused):
            for rule in self.api.each(f"{self.path}/rules/branches/{quote(branch)}"):
                parameters = rule.get("parameters", {})
                required += (checks := parameters.get("required_status_checks", []))
                found.merge_queue |= rule["type"] == "merge_queue"
                if checks and parameters["strict_required_status_checks_policy"]:
                    found.up_to_date = True
        with unless_missing():
            protection = self.api.get(f"{self.path}/branches/{quote(branch)}").get("protection") or {}
            required += (checks := (protection.get("required_status_checks") or {}).get("checks", []))
            if checks and not found.up_to_date:
                found.up_to_date = None
        ids = [
            each.get("integration_id") or each.get("app_id") for each in required if each["context"] == GATE
        ]
        found.is_required, found.apps = bool(ids), {one for one in ids if one and one > 0}
        return found

    def apps_with_gates(self) -> dict[int, str]:
        """The slug, by its id, of each App that has written the gate on one of the latest pull requests."""
        pulls = self.api.each(f"{self.path}/pulls", state="all", sort="updated", direction="desc")
        paths = (
            f"{self.path}/commits/{pull['head']['sha']}/check-runs" for pull in islice(pulls, _LATEST_PULLS)
        )
        runs = (run for path in paths for run in self.api.each(path, "check_runs", check_name=GATE))
        return {run["app"]["id"]: run["app"].get("slug", "") for run in runs if run["app"]}
