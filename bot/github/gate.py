"""Reading the gate with a person's own token. Only the App's own check run is believed."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import quote

from pydantic import BaseModel

from bot.github.client import Api
from bot.github.payloads import Base, PullRequest, Repository
from bot.github.place import Place, unless_missing
from bot.rules.config import Config
from bot.rules.findings import CannotJudge, UsageError
from bot.rules.referee.events import GATE, Pull
from bot.rules.status_problems import APP_UNKNOWN, NO_ENVELOPE
from bot.rules.verdict import Verdict

ACTIONS_APP = "github-actions"


class _Run(BaseModel):
    pull: int
    head: str


class _Result(BaseModel):
    verdict: Verdict


class _Envelope(BaseModel):
    envelope_version: Literal[1]
    run: _Run
    result: _Result


def with_parent(api: Api, name: str) -> list[Repository]:
    """The repository by its present name, and the one that it is a fork of. Empty if it cannot be seen."""
    with unless_missing():
        found = api.get(f"/repos/{name}")
        return [Repository.model_validate(each) for each in (found, found.get("parent")) if each]
    return []


def pull_numbered(api: Api, repository: str, number: int) -> PullRequest | None:
    with unless_missing():
        return PullRequest.model_validate(api.get(f"/repos/{repository}/pulls/{number}"))
    return None


def pulls_from(api: Api, head: Repository, branch: str, bases: Sequence[str]) -> list[PullRequest]:
    label = f"{head.full_name.partition('/')[0]}:{branch}"
    listed = (each for base in bases for each in api.each(f"/repos/{base}/pulls", state="open", head=label))
    pulls = map(PullRequest.model_validate, listed)
    # GitHub ignores a filter that it cannot resolve.
    return [
        pull for pull in pulls if pull.head.repo and (pull.head.repo.id, pull.head.ref) == (head.id, branch)
    ]


class Gate:
    """One pull request's. `app` is an id or a slug, for where no rule of the repository names the App."""

    def __init__(self, api: Api, pull: PullRequest, app: str | None) -> None:
        self.pull = pull
        self._api, self._given = api, app
        self._place = Place(api, pull.base.repo.full_name)
        self._path = self._place.path
        self.name, self.app = self._identify(pull.base)

    def refresh(self) -> None:
        pull = PullRequest.model_validate(self._api.get(f"{self._path}/pulls/{self.pull.number}"))
        if pull.base != self.pull.base:
            self.name, self.app = self._identify(pull.base)
        self.pull = pull

    def is_behind(self, commit: str | None) -> bool:
        """Whether this commit has been pushed to the branch, and the pull request has yet to follow."""
        head = self.pull.head
        if commit and commit != head.sha and head.repo and self.pull.state == "open":
            with unless_missing():
                ref = self._api.get(f"/repos/{head.repo.full_name}/git/ref/heads/{quote(head.ref)}")
                return bool(ref["object"]["sha"] == commit)
        return False

    def envelope(self) -> dict[str, Any] | None:
        """None while the App has yet to write one."""
        told = self._newest()
        if told and (other := told["run"]["pull"]) != self.pull.number:
            sharing = pull_numbered(self._api, self.pull.base.repo.full_name, other)
            if sharing and sharing.state == "open" and sharing.head.sha == self.pull.head.sha:
                message = f"Pull request {other} has the same head, and the check shows its verdict."
                fix = f"Push a commit of this one's own, or run tddbot status {other}."
                raise CannotJudge(NO_ENVELOPE.finding(message, fix=fix))
            told = None
        if not told and self.pull.state != "open":
            message = f"Pull request {self.pull.number} was closed with no verdict."
            raise CannotJudge(NO_ENVELOPE.finding(message, fix="Reopen it."))
        return told

    def _newest(self) -> dict[str, Any] | None:
        head = self.pull.head.sha
        path = f"{self._path}/commits/{head}/check-runs"
        runs = self._api.each(path, "check_runs", check_name=self.name, filter="all")
        ours = (run for run in runs if run["name"] == self.name and self._made(run["app"] or {}))
        newest = max(ours, key=lambda run: int(run["id"]), default=None)
        if not newest or newest["conclusion"] == "cancelled":
            return None
        if newest["app"].get("slug") == ACTIONS_APP:
            message = "The App named is GitHub Actions, as which any workflow can write a check."
            fix = "Name your tddbot App instead. With no server, use tddbot check."
            raise UsageError(APP_UNKNOWN.finding(message, fix=fix))
        fenced = re.search(r"^```json\n(.*)\n```", newest["output"]["text"] or "", re.M)
        with suppress(ValueError, RecursionError):
            told: dict[str, Any] = json.loads(fenced[1] if fenced else "")
            if _Envelope.model_validate(told).run.head == head:
                return told
        message = f"The check {self.name} of App {self.app} holds no envelope for {head[:7]}."
        raise CannotJudge(NO_ENVELOPE.finding(message))

    def _made(self, app: dict[str, Any]) -> bool:
        return self.app == str(app.get("id" if self.app.isdecimal() else "slug"))

    def _identify(self, into: Base) -> tuple[str, str]:
        base, default, config = into.ref, into.repo.default_branch, self._config()
        pinned = self._pinned(base) or (self._pinned(default) if default != base else set())
        if len(pinned) > 1:
            message = f"The repository's rules require {GATE} from {len(pinned)} different Apps."
            raise UsageError(APP_UNKNOWN.finding(message, fix="Make them all name your tddbot App."))
        if not (app := next(iter(pinned), None) or self._given or config.bot.app):
            message = f"Nothing in {into.repo.full_name} says which App's check to believe."
            raise UsageError(APP_UNKNOWN.finding(message))
        name = Pull.model_construct(config=config, base_branch=base, default_branch=default).check_name
        return name, app.strip().lower().removesuffix("[bot]")

    def _config(self) -> Config:
        """The default branch's. If it is invalid, the App's check says so."""
        with suppress(UsageError):
            return self._place.config()
        return Config()

    def _pinned(self, branch: str) -> set[str]:
        return set(map(str, self._place.requirement(branch).apps))
