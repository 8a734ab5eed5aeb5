"""Carrying out a comment's commands, and who may give them."""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from bot.rules.commands import Typed, commands_in, first_word
from bot.rules.effects import React, Reply
from bot.rules.people import WRITERS, Role, among, why_not_a_person
from bot.rules.pull import clearing
from bot.rules.referee.events import Heard, Pull
from bot.rules.referee.fold import Turn
from bot.rules.referee.request import Command, HeardOnPage, Refusal, Request
from bot.rules.signals import Said

MAX_COMMANDS = 10
MAX_REPLIES_TO_STRANGERS = 3
"""Refusals written to one bot or outsider on one pull request, so that neither can keep the App talking."""


@dataclass(frozen=True)
class Table:
    """The commands of one kind of conversation."""

    own: tuple[Command, ...]
    place: str = "pull request"
    pressed: tuple[Command, ...] = ()
    """Those that only a button gives."""
    hints: Mapping[str, str] = field(default_factory=dict)

    @property
    def commands(self) -> tuple[Command, ...]:
        return (*self.own, Command("help", "/tdd help", "Lists the commands.", self._help))

    def find(self, name: str, by_button: bool) -> Command | None:
        name = "help" if name in ("", "--help", "--h", "?") else name
        return next((each for each in (*self.commands, *self.pressed * by_button) if each.name == name), None)

    def commands_of(self, said: Said) -> list[Typed]:
        """Under our own names for them. A form gives one answer, whatever its words hold."""
        if said.on_page is not None:
            text = first_word(said.text)[1]
            return [Typed("answer", text.partition("\n")[0], text)]
        return [self._respelled(typed) for typed in commands_in(said.text)]

    def suggestion(self, name: str) -> str:
        meant = {command.name: command.usage for command in self.commands} | dict(self.hints)
        close = difflib.get_close_matches(name[:40], meant, n=1)
        hint = f"Did you mean `{meant[close[0]]}`?" if close else "`/tdd help` lists them."
        return f"There is no command “{name[:40]}”. {hint}"

    def _respelled(self, typed: Typed) -> Typed:
        word, line = first_word(typed.line)
        meant = next((each for each in self.own if f"{typed.name} {word}" in each.spellings), None)
        return replace(typed, name=meant.name, line=line, text=first_word(typed.text)[1]) if meant else typed

    def _help(self, request: Request) -> list[str]:
        listed = (f"`{command.usage}` {command.meaning}" for command in self.commands)
        return ["Start a line of a new comment with one of these.", *listed]


def role_of(said: Said, pull: Pull, roles: Mapping[str, Role]) -> Role:
    # The permission API does not speak for Apps, but one that pushed to this repository can write to it.
    if said.actor.bot and not pull.fork and among(said.actor.login, pull.pushers):
        return "write"
    return roles.get(said.actor.login, "none")


def hear(
    turn: Turn,
    pull: Pull,
    said: Said,
    role: Role,
    files: Mapping[str, bytes | None],
    between: Callable[[], None],
    table: Table,
) -> None:
    """Carry out a comment's commands, once, and answer them together. Each sees what the last one led to."""
    if said.id in turn.state.heard:
        return
    requests = [Request(turn, pull, said, typed, role, files) for typed in table.commands_of(said)]
    requests = [request for request in requests if not clearing.is_for_another_bot(request)]
    paragraphs, refused = _carry_out(requests, between, table)
    earlier = sum(heard.refused for heard in turn.state.heard.values() if heard.by == said.actor.login)
    turn.record(Heard(said=said.id, by=said.actor.login, refused=refused))
    if said.on_page is not None:
        refusal = tuple(paragraphs) if refused else ()
        turn.record(HeardOnPage(said=said.id, by=said.actor.login, question=said.on_page, refusal=refusal))
        return
    if refused and (said.actor.bot or role not in WRITERS) and earlier >= MAX_REPLIES_TO_STRANGERS:
        return
    if said.comment and requests:
        turn.effects.append(React(comment=said.comment, understood=not refused, in_review=said.in_review))
    if paragraphs:
        turn.effects.append(Reply(said=said.id, to=said.actor, paragraphs=tuple(dict.fromkeys(paragraphs))))


def _carry_out(requests: list[Request], between: Callable[[], None], table: Table) -> tuple[list[str], bool]:
    if len(requests) > MAX_COMMANDS:
        return [f"That is more than {MAX_COMMANDS} commands, so none was run. Use several comments."], True
    paragraphs, refused = [], False
    for request in requests:
        try:
            paragraphs += _admit(request, table).run(request) or []
        except Refusal as refusal:
            paragraphs += refusal.args
            refused = True
        between()
    return paragraphs, refused


def _admit(request: Request, table: Table) -> Command:
    typed, pull = request.typed, request.pull
    command = table.find(typed.name, request.by_button)
    if (
        command
        and command.needs_person
        and (why := why_not_a_person(request.said.actor, pull.config.bot.agents))
    ):
        raise Refusal(f"Only a person can {command.name}, and {why}.")
    if request.role not in WRITERS:
        raise Refusal("Commands need write access to this repository. Ask a maintainer to give this one.")
    if typed.under_quote:
        raise Refusal(
            "That command is part of the quote above it. Comment again with an empty line between them."
        )
    if command is None:
        raise Refusal(table.suggestion(typed.name))
    # The agent that did the work may hold the token of someone who opened or pushed to it.
    is_attested = not request.said.in_review or (
        command.name == "answer" and not pull.involves(request.login)
    )
    if command.needs_person and not is_attested:
        raise Refusal(f"{clearing.UNATTESTED} Post it as a new comment in this conversation.")
    if command.options is not None and (
        extra := [word for word in typed.words if word not in command.options]
    ):
        raise Refusal(f"I don't know “{extra[0][:40]}” here. Put `{command.usage}` on a line of its own.")
    if not pull.open and command.name not in ("help", "log", "metrics", "progress"):
        raise Refusal(f"This {table.place} is closed. Reopen it first.")
    _require_same_head(request.said, pull.head)
    return command


def _require_same_head(said: Said, head: str) -> None:
    if said.head in (None, head):
        return
    if said.on_page is not None:
        raise Refusal(f"Commit {head[:7]} came after the page that you read. Read it, then answer again.")
    raise Refusal(f"That check is on an older commit. Use the one on {head[:7]}.")
