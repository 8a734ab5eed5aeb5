"""From a webhook to signals. A payload is read only for which unit to look at, and for what people said."""

import hmac
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypedDict
from urllib.parse import parse_qs

from msgspec import Raw
from msgspec.json import Decoder

from bot.github import buttons
from bot.github.payloads import Comment, RepositoryName, Run, User, Writing
from bot.rules.commands import may_hold_commands
from bot.rules.pull.description import named_in
from bot.rules.signals import (
    BranchMoved,
    Dequeued,
    Enqueued,
    Installed,
    Look,
    Mail,
    Poll,
    Pushed,
    Said,
    Sweep,
    Tampered,
)
from bot.rules.units import APP, Home, Unit

MAX_WEBHOOK_BYTES = 25 * 1024 * 1024
_QUEUED_PULL = re.compile(r"/pr-(\d+)-[0-9a-f]+$")


class _Repository(TypedDict, total=False):
    id: Any
    full_name: Any
    default_branch: Any


class _Pull(TypedDict, total=False):
    number: Any
    body: Any


_PARTS, _ANY_PART = Decoder(dict[str, Raw]), Decoder()
_BULKY_PARTS: dict[str, Decoder[Any]] = {
    "repository": Decoder(_Repository | None),
    "pull_request": Decoder(_Pull | None),
}
"""These are nine tenths of a payload. Only the fields named above are decoded."""


class Malformed(Exception):
    pass


@dataclass(frozen=True)
class Delivery:
    guid: str
    event: str
    payload: Any
    at: float
    app_id: int

    @property
    def repository(self) -> int:
        return int(self.payload["repository"]["id"])

    @property
    def sender(self) -> User:
        return User.model_validate(self.payload["sender"])

    @property
    def pull(self) -> Unit:
        about = self.payload.get("pull_request") or self.payload.get("issue") or self.payload
        return Unit.pull(self.repository, int(about["number"]))


@dataclass(frozen=True)
class News:
    mail: list[Mail]
    home: Home | None = None


def is_signed(secret: str, body: bytes, signature: str) -> bool:
    expected = "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()
    return hmac.compare_digest(expected.encode(), signature.encode())


def payload_of(body: bytes) -> Any:
    """A webhook's content type is a setting: JSON, or a form with the JSON in one field."""
    parts = _PARTS.decode(parse_qs(body.decode())["payload"][0] if body.startswith(b"payload=") else body)
    return {name: _BULKY_PARTS.get(name, _ANY_PART).decode(part) for name, part in parts.items()}


def read(delivery: Delivery) -> News:
    try:
        reader = reader_of(delivery.event, delivery.payload.get("action"))
        mail = [
            Mail(each.unit, each.signal, each.key or delivery.guid)
            for each in (reader(delivery) if reader else ())
        ]
        if not mail or delivery.payload.get("repository") is None:
            return News(mail)
        repository = RepositoryName.model_validate(delivery.payload["repository"])
        return News(
            mail, Home(repository.id, int(delivery.payload["installation"]["id"]), repository.full_name)
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Malformed(f"This is not GitHub's {delivery.event} payload ({type(error).__name__}).") from None


def reader_of(event: str, action: str | None) -> Callable[[Delivery], Iterator[Mail]] | None:
    return _READERS.get((event, action))


def _pull_changed(delivery: Delivery) -> Iterator[Mail]:
    changes, name = delivery.payload.get("changes", {}), delivery.payload["repository"]["full_name"]
    bodies = (
        (changes["body"].get("from"), delivery.payload["pull_request"].get("body"))
        if "body" in changes
        else ()
    )
    if (
        delivery.payload["action"] != "edited"
        or "base" in changes
        or len({named_in(b, name) for b in bodies}) > 1
    ):
        yield Mail(delivery.pull, Look())


def _pull_pushed(delivery: Delivery) -> Iterator[Mail]:
    yield Mail(delivery.pull, Pushed(login=delivery.sender.login))


def _comment(delivery: Delivery) -> Iterator[Mail]:
    unit, comment = delivery.pull, Comment.model_validate(delivery.payload["comment"])
    unit = unit if "pull_request" in delivery.payload["issue"] else replace(unit, kind="issue")
    created = delivery.payload["action"] == "created"
    if comment.is_by_app(delivery.app_id):
        if not created and delivery.sender.login != comment.actor.login:
            yield Mail(unit, Tampered(comment=comment.id))
    elif may_hold_commands(comment.body or ""):
        if created:
            yield Mail(unit, comment.said(delivery.at))
        elif comment.looks_unedited:
            # An edit within the second leaves no trace in the API, so it takes the sweep's key for it.
            yield Mail(unit, Poll(), comment.key)


def _issue_changed(delivery: Delivery) -> Iterator[Mail]:
    yield Mail(replace(delivery.pull, kind="issue"), Look())


def _review(delivery: Delivery) -> Iterator[Mail]:
    in_thread = delivery.event == "pull_request_review_comment"
    review = Writing.model_validate(delivery.payload["comment" if in_thread else "review"])
    if may_hold_commands(review.body or ""):
        # Only a thread's comments take reactions.
        where = {"id": f"{delivery.event} {review.id}", "comment": review.id if in_thread else None}
        said = review.said(delivery.at).model_copy(update={**where, "in_review": True})
        yield Mail(delivery.pull, said, said.id)


def _button(delivery: Delivery) -> Iterator[Mail]:
    if found := buttons.pressed(delivery.payload["requested_action"]["identifier"]):
        yield Mail(Unit.pull(delivery.repository, found[0]), _pressed(delivery, found[1]))


def _rerun(delivery: Delivery) -> Iterator[Mail]:
    # The payload names no pull request from a fork, so the repository passes it on by its commit.
    yield Mail(Unit(delivery.repository, "repository"), _pressed(delivery, "/tdd advance --retry"))


def _pressed(delivery: Delivery, command: str) -> Said:
    head = delivery.payload[delivery.event]["head_sha"]
    return Said(
        id=f"button {delivery.guid}", actor=delivery.sender.actor, text=command, at=delivery.at, head=head
    )


def _run_ended(delivery: Delivery) -> Iterator[Mail]:
    if unit := Unit.of_job(delivery.repository, Run.model_validate(delivery.payload["workflow_run"]).job):
        yield Mail(unit, Poll())


def _push(delivery: Delivery) -> Iterator[Mail]:
    push = delivery.payload
    branch = push["ref"].removeprefix("refs/heads/")
    moved = BranchMoved(
        branch=branch,
        default=branch == push["repository"].get("default_branch", branch),
        by_one_new_commit=[each.get("distinct") for each in push.get("commits", ())] == [True]
        and not push.get("forced"),
    )
    if branch != push["ref"] and (moved.default or not moved.by_one_new_commit):
        yield Mail(Unit(delivery.repository, "repository"), moved)


def _merge_group(delivery: Delivery) -> Iterator[Mail]:
    group = delivery.payload["merge_group"]
    unit, member = (
        Unit(delivery.repository, "group", group["head_sha"][:16]),
        _QUEUED_PULL.search(group["head_ref"]),
    )
    if delivery.payload["action"] == "destroyed":
        yield Mail(unit, Dequeued())
    else:
        branch = group["base_ref"].removeprefix("refs/heads/")
        number = int(member[1]) if member else 0
        yield Mail(
            unit, Enqueued(member=number, head=group["head_sha"], base=group["base_sha"], base_branch=branch)
        )


def _installed(delivery: Delivery) -> Iterator[Mail]:
    unit = Unit.installation(int(delivery.payload["installation"]["id"]))
    yield Mail(unit, Installed(by=delivery.sender.login))


def _installation_changed(delivery: Delivery) -> Iterator[Mail]:
    yield Mail(APP, Sweep())


_READERS = {
    (event, action or None): reader
    for event, actions, reader in (
        ("pull_request", "opened reopened closed edited ready_for_review converted_to_draft", _pull_changed),
        ("pull_request", "synchronize", _pull_pushed),
        ("issue_comment", "created edited deleted", _comment),
        ("issues", "edited closed reopened", _issue_changed),
        ("pull_request_review", "submitted", _review),
        ("pull_request_review_comment", "created", _review),
        ("check_run", "requested_action", _button),
        ("check_run", "rerequested", _rerun),
        ("check_suite", "rerequested", _rerun),
        ("workflow_run", "completed", _run_ended),
        ("push", "", _push),
        ("merge_group", "checks_requested destroyed", _merge_group),
        ("installation", "created", _installed),
        ("installation", "deleted suspend unsuspend", _installation_changed),
        ("installation_repositories", "added removed", _installation_changed),
    )
    for action in actions.split(" ")
}
