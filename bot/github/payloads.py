"""The few fields of GitHub's JSON that the App reads."""

import re
from datetime import datetime

from pydantic import AliasChoices, BaseModel, Field

from bot.rules.people import Actor
from bot.rules.signals import Said
from bot.rules.units import Summary, Unit


class Identified(BaseModel):
    id: int


class User(BaseModel):
    login: str = "ghost"
    type: str = "User"

    @property
    def actor(self) -> Actor:
        return Actor(login=self.login, bot=self.type != "User")


class RepositoryName(Identified):
    full_name: str


class Repository(RepositoryName):
    default_branch: str
    visibility: str = "private"
    archived: bool = False
    has_issues: bool = True


class Head(BaseModel):
    ref: str
    sha: str
    repo: RepositoryName | None
    """None once a fork has been deleted."""


class Base(BaseModel):
    ref: str
    repo: Repository


class PullRequest(BaseModel):
    number: int
    state: str
    draft: bool = False
    title: str = ""
    body: str | None = None
    user: User | None
    assignees: list[User] | None = None
    merged_at: str | None = None
    merge_commit_sha: str | None = None
    head: Head
    base: Base

    @property
    def summary(self) -> Summary:
        return Summary(self.head.sha, self.base.ref, self.draft, self.state == "open")

    @property
    def fork(self) -> bool:
        return self.head.repo is None or self.head.repo.id != self.base.repo.id


class Issue(BaseModel):
    title: str
    body: str | None = None
    user: User | None = None
    state: str = "open"
    pull_request: object = None


class Writing(Identified):
    """What comments and reviews have in common."""

    body: str | None = None
    user: User | None
    performed_via_github_app: Identified | None = None
    created_at: datetime | None = Field(None, validation_alias=AliasChoices("created_at", "submitted_at"))

    @property
    def actor(self) -> Actor:
        actor = (self.user or User()).actor
        return actor.model_copy(update={"via_app": self.performed_via_github_app is not None})

    @property
    def key(self) -> str:
        return f"comment {self.id}"

    def said(self, received_at: float) -> Said:
        # GitHub's times are whole seconds, so this is the latest moment at which it can have been written.
        at = min(received_at, self.created_at.timestamp() + 1) if self.created_at else received_at
        return Said(id=self.key, actor=self.actor, text=self.body or "", at=at, comment=self.id)


class Comment(Writing):
    html_url: str = ""
    updated_at: datetime | None = None

    @property
    def looks_unedited(self) -> bool:
        return self.updated_at == self.created_at

    def unit(self, repository: int) -> Unit | None:
        found = re.search(r"/(pull|issue)s?/(\d+)(#[^/]*)?$", self.html_url)
        return Unit(repository, found[1], found[2]) if found else None

    def is_by_app(self, app_id: int) -> bool:
        return self.actor.bot and self.performed_via_github_app == Identified(id=app_id)


class Run(Identified):
    display_title: str = ""
    status: str | None = None
    conclusion: str | None = None
    actor: User | None = None
    created_at: datetime | None = None

    @property
    def job(self) -> str:
        return self.display_title.removeprefix("tddbot ")
