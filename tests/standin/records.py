"""The small things that GitHub remembers."""

import itertools
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

# Real ids no longer fit in 32 bits.
_ids = itertools.count(5_000_000_000)


def new_id():
    return next(_ids)


def timestamp(seconds=None):
    return datetime.fromtimestamp(seconds or time.time(), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def seconds_of(text):
    return datetime.fromisoformat(text).timestamp()


@dataclass(eq=False)
class Installation:
    account: str
    installer: str
    permissions: dict
    id: int = field(default_factory=new_id)
    created_at: str = field(default_factory=timestamp)


@dataclass(eq=False)
class Comment:
    conversation: object = field(repr=False)
    author: str
    body: str
    via_app: str | None = None
    id: int = field(default_factory=new_id)
    created_at: str = field(default_factory=timestamp)
    edited_at: str | None = None
    earlier_bodies: list = field(default_factory=list, repr=False)
    reaction_ids: dict = field(default_factory=dict)

    @property
    def updated_at(self):
        return self.edited_at or self.created_at

    @property
    def reactions(self):
        return list(self.reaction_ids)

    def reaction(self):
        """Wait for the App to react."""
        return self.conversation.github.wait_until(lambda: self.reactions, f"a reaction to {self.body!r}")[-1]

    def reply(self):
        """Wait for the App's first comment after this one."""

        def replies():
            return [comment for comment in self.conversation.bot_comments if comment.id > self.id]

        return self.conversation.github.wait_until(replies, f"a reply to {self.body!r}")[0]

    def edit(self, body, by=None):
        with self.conversation.github.changing():
            self.earlier_bodies.append(self.body)
            self.body = body
            # Times are whole seconds, and nobody edits as quickly as a test does.
            self.edited_at = timestamp(max(time.time(), seconds_of(self.created_at) + 1))
            changes = {"body": {"from": self.earlier_bodies[-1]}}
            self.conversation.announce_comment("edited", self, by or self.author, changes=changes)

    def delete(self, by=None):
        with self.conversation.github.changing():
            self.conversation.comments.remove(self)
            self.conversation.announce_comment("deleted", self, by or self.author)


@dataclass(eq=False)
class Call:
    """One line of the call log."""

    operation: str
    method: str
    path: str
    query: dict
    body: object
    repo: object = field(repr=False)
    status: int | None = None
    answered_at: float | None = None
    """By `time.perf_counter`."""


@dataclass(eq=False)
class Fault:
    """What the next calls of an operation meet in place of their answer."""

    operation: str
    response: object
    """None for a stall: the call waits for `release()` and is then answered as usual."""
    after: bool
    times: int
    when: object
    hits: int = 0
    released: bool = False

    def applies_to(self, call):
        return self.operation == call.operation and self.hits < self.times and self.when(call)

    def release(self):
        self.released = True
