"""Writing check runs."""

from http import HTTPStatus
from typing import Any, Literal, Self

from bot.github.client import Rank, Refused
from bot.github.repository import Repo
from bot.rules.model import Model, digest

MAX_ANNOTATIONS = 50

Conclusion = Literal["success", "failure", "action_required", "neutral", "cancelled"]
_PASSING = ("success", "neutral")


class Annotation(Model):
    path: str
    start_line: int
    end_line: int
    annotation_level: Literal["notice", "warning", "failure"]
    title: str
    message: str


class Button(Model):
    label: str
    description: str
    identifier: str


class Check(Model):
    name: str
    conclusion: Conclusion | None
    title: str
    summary: str
    text: str = ""
    url: str
    annotations: tuple[Annotation, ...] = ()
    buttons: tuple[Button, ...] = ()

    @property
    def digest(self) -> str:
        return digest(self.model_dump_json())

    @property
    def passes(self) -> bool:
        return self.conclusion in _PASSING


class ShownCheck(Model):
    """With no id, a write was begun and its outcome is unknown."""

    id: int | None = None
    digest: str | None = None
    completed: bool = False
    passes: bool = False
    annotated: bool = False

    @classmethod
    def of(cls, run: dict[str, Any]) -> Self:
        return cls(
            id=run["id"],
            digest=run["external_id"],
            completed=run["status"] == "completed",
            passes=run["conclusion"] in _PASSING,
            annotated=bool(run["output"]["annotations_count"]),
        )


def find(repo: Repo, head: str, name: str) -> ShownCheck | None:
    path = f"{repo.path}/commits/{head}/check-runs"
    runs = repo.api.each(path, "check_runs", check_name=name, app_id=repo.app.id, filter="all")
    newest = max(runs, key=lambda run: int(run["id"]), default=None)
    return ShownCheck.of(newest) if newest else None


def write(repo: Repo, head: str, check: Check, shown: ShownCheck | None, rank: Rank) -> ShownCheck:
    try:
        return _write(repo, head, check, shown, rank)
    except Refused as refusal:
        if refusal.status != HTTPStatus.UNPROCESSABLE_ENTITY or not check.annotations:
            raise
    # Their paths and lines come from a repository's own code, and must not cost it the verdict.
    plain = _write(repo, head, check.model_copy(update={"annotations": ()}), shown, rank)
    return plain.model_copy(update={"digest": check.digest})


def _write(repo: Repo, head: str, check: Check, shown: ShownCheck | None, rank: Rank) -> ShownCheck:
    output: dict[str, Any] = {"title": check.title, "summary": check.summary, "text": check.text}
    body = {
        "name": check.name,
        "external_id": check.digest,
        "details_url": check.url,
        "output": output | {"annotations": [each.model_dump() for each in check.annotations]},
        "actions": [each.model_dump() for each in check.buttons],
        **(
            {"status": "completed", "conclusion": check.conclusion}
            if check.conclusion
            else {"status": "in_progress"}
        ),
    }
    # Annotations can only be added to, and a run that has ended is not meant to start again. A new run
    # of the same name takes the old one's place.
    if shown and not shown.annotated and (check.conclusion or not shown.completed):
        try:
            return _written(
                repo.api.write("PATCH", f"{repo.path}/check-runs/{shown.id}", body, rank).json(), check
            )
        except Refused as refusal:
            if not refusal.not_found:
                raise
    return _written(
        repo.api.write("POST", f"{repo.path}/check-runs", body | {"head_sha": head}, rank).json(), check
    )


def _written(run: dict[str, Any], check: Check) -> ShownCheck:
    return ShownCheck(
        id=run["id"],
        digest=check.digest,
        completed=bool(check.conclusion),
        passes=check.passes,
        annotated=bool(check.annotations),
    )
