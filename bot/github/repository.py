"""Reading one repository."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import quote

from bot.github.client import App, InstallationApi, Refused
from bot.github.payloads import Issue, PullRequest, Repository
from bot.rules.people import Role
from bot.rules.units import Home

_MAX_PUSHES = 1000


@dataclass(frozen=True)
class Repo:
    app: App
    home: Home

    @property
    def api(self) -> InstallationApi:
        return self.app.installed(self.home.installation, self.home.id)

    @property
    def path(self) -> str:
        return f"/repos/{self.home.name}"

    @property
    def url(self) -> str:
        return f"{self.app.web_url}/{self.home.name}"

    def describe(self) -> Repository:
        return self._ours(Repository.model_validate(self.api.get(self.path)))

    def pull(self, number: int) -> PullRequest:
        pull = PullRequest.model_validate(self.api.get(f"{self.path}/pulls/{number}"))
        self._ours(pull.base.repo)
        return pull

    def issue(self, number: int) -> Issue | None:
        """None if there is none, or the number is a pull request's."""
        try:
            issue = Issue.model_validate(self.api.get(f"{self.path}/issues/{number}"))
        except Refused as refusal:
            if refusal.not_found:
                return None
            raise
        return None if issue.pull_request else issue

    def file(self, path: str, commit: str | None = None) -> bytes | None:
        """With no commit, from the default branch, whatever that is called."""
        raw, at = {"Accept": "application/vnd.github.raw+json"}, {"ref": commit} if commit else {}
        try:
            return self.api.request("GET", f"{self.path}/contents/{quote(path)}", None, raw, **at).content
        except Refused as refusal:
            if refusal.not_found:
                return None
            raise

    def tree(self, commit: str) -> str:
        return str(self.api.get(f"{self.path}/commits/{commit}", per_page=1)["commit"]["tree"]["sha"])

    def merge_base(self, branch: str, head: str) -> str:
        # In full, since a tag of the same name would win.
        base = quote(f"refs/heads/{branch}")
        return str(
            self.api.get(f"{self.path}/compare/{base}...{head}", per_page=1)["merge_base_commit"]["sha"]
        )

    def role(self, login: str) -> Role:
        try:
            role: Role = self.api.get(f"{self.path}/collaborators/{quote(login, safe='')}/permission")[
                "permission"
            ]
        except Refused as refusal:
            if refusal.not_found:
                return "none"
            raise
        return role

    def admins(self) -> Iterator[str]:
        return (person["login"] for person in self.api.each(f"{self.path}/collaborators", permission="admin"))

    def pushers(self, pull: PullRequest, merge_base: str) -> set[str]:
        """From GitHub's record of the branch, since a commit can name anyone."""
        if pull.head.repo:
            try:
                return set(self._pushers_to(pull.head.repo.full_name, pull.head.ref, merge_base))
            except Refused as refusal:
                if not (pull.fork or refusal.not_found):
                    raise
        # With no record to read, as of a private or deleted fork, the commits and the webhooks must do.
        # A pull request's own list of them ends at 250.
        commits = self.api.each(f"{self.path}/compare/{merge_base}...{pull.head.sha}", "commits")
        return {
            login
            for commit in commits
            for side in ("author", "committer")
            if (login := _login(commit.get(side)))
        }

    def _pushers_to(self, name: str, branch: str, merge_base: str) -> Iterator[str]:
        for push in islice(self.api.each(f"/repos/{name}/activity", ref=f"refs/heads/{branch}"), _MAX_PUSHES):
            if push["after"] == merge_base:
                return
            if login := _login(push["actor"]):
                yield login
            if push["activity_type"] == "branch_creation":
                return

    def _ours(self, found: Repository) -> Repository:
        if found.id != self.home.id:
            raise Refused(404, "That name now belongs to another repository.", self.path)
        return found


def _login(user: dict[str, Any] | None) -> str | None:
    return user.get("login") if user else None
