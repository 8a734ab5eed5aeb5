"""The commands of a pull request, and who may give them."""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import replace

from bot.rules.agent import commands as agent
from bot.rules.commands import Typed, commands_in, first_word
from bot.rules.effects import Present, React, Reply, Report
from bot.rules.people import WRITERS, Role, among, why_not_a_person
from bot.rules.plan import commands as plan
from bot.rules.plan.fold import Planning
from bot.rules.probes import commands as probes
from bot.rules.pull import clearing
from bot.rules.pull.standing import standing
from bot.rules.referee import trials
from bot.rules.referee.events import Approved, Heard, Pull
from bot.rules.referee.fold import Turn
from bot.rules.referee.request import Command, Refusal, Request, ask, required
from bot.rules.signals import Said

MAX_COMMANDS = 10
MAX_REPLIES_TO_STRANGERS = 3
"""Refusals written to one bot or outsider on one pull request, so that neither can keep the App talking."""
_ASK_USAGE = "/tdd ask QUESTION"


def _advance(request: Request) -> list[str] | None:
    state, head = request.state, request.pull.head
    if paused := state.part(Planning).paused:
        raise Refusal(f"{paused.by} paused this. A person comments `/tdd resume`.")
    if state.awaits_approval:
        _require_head_seen(request)
        request.turn.record(Approved(by=request.login, head=head))
    elif state.awaits_advance:
        request.turn.record(Approved(by=request.login, head=head))
    has_moved = any([plan.close_finished_cycle(request), probes.renew(request)])
    if "--retry" in request.typed.words or (state.trial and state.trial.stalled):
        trials.abandon(request.turn)
    elif state.trial and state.trial.judgement and not has_moved:
        return [*_status(request), "To run the tests again, comment `/tdd advance --retry`."]
    return None


def _trust(request: Request) -> list[str] | None:
    if not request.pull.outsider or None in request.state.approved:
        return ["This pull request's commits are already tested without approval."]
    request.turn.record(Approved(by=request.login, head=None))
    return None


def _require_head_seen(request: Request) -> None:
    if not request.came_after(request.state.head_seen_at):
        head = request.pull.head[:7]
        raise Refusal(f"Commit {head} may have come after you wrote that. Read it, then comment again.")


def _status(request: Request) -> list[str]:
    now = standing(request.state, request.pull)
    return [f"Commit {request.pull.head[:7]}: {now.headline}. {now.next_step}"]


def _ask(request: Request) -> None:
    ask(request, required(request.typed.text, "your question", _ASK_USAGE))


def _abandon(request: Request) -> list[str]:
    return agent.abandon(request) or plan.abandon(request)


def _present(report: Report) -> Callable[[Request], None]:
    return lambda request: request.turn.effects.append(Present(said=request.said.id, report=report))


def _help(request: Request) -> list[str]:
    return [
        "Start a line of a new comment with one of these.",
        *(f"`{c.usage}` {c.meaning}" for c in COMMANDS),
    ]


COMMANDS = (
    Command(
        "advance",
        "/tdd advance [--retry]",
        "Judges the newest commit. With `--retry`, runs its tests again.",
        _advance,
        options=("--retry",),
    ),
    Command("status", "/tdd status", "Gives the verdict and the next step.", _status, options=()),
    Command("ask", _ASK_USAGE, "Parks the pull request until a person answers.", _ask),
    Command(
        "answer",
        "/answer [Q2] WORDS",
        "Answers a question. For a finding, start with `accept` or `reject`.",
        clearing.answer,
        needs_person=True,
    ),
    Command(
        "waive",
        clearing.WAIVE_USAGE,
        "Clears the findings with that code.",
        clearing.waive,
        needs_person=True,
    ),
    Command(
        "override",
        clearing.OVERRIDE_USAGE,
        "Lets this commit through whatever its verdict. For admins.",
        clearing.override,
        needs_person=True,
    ),
    Command(
        "trust",
        "/tdd trust",
        "Tests every commit of this fork's pull request without approval.",
        _trust,
        needs_person=True,
        options=(),
    ),
    *(replace(each, run=_abandon) if each.name == "abandon" else each for each in plan.COMMANDS),
    *agent.COMMANDS,
    *probes.COMMANDS,
    Command(
        "progress", "/tdd progress", "Lists the plan's cycles.", _present("progress"), options=("--json",)
    ),
    Command(
        "log", "/tdd log", "Gives the friction log.", _present("log"), options=(), spellings=("log render",)
    ),
    Command(
        "metrics",
        "/tdd metrics",
        "Gives the figures of this pull request, its repository and each implementer.",
        _present("metrics"),
        options=(),
    ),
    Command("help", "/tdd help", "Lists the commands.", _help),
)
_TYPED = {command.name: command for command in COMMANDS}
_TYPED |= dict.fromkeys(("", "--help", "--h", "?"), _TYPED["help"])
_SPELLED = {spelling: command.name for command in COMMANDS for spelling in command.spellings}
_PRESSED = _TYPED | {"confirm": Command("confirm", "Confirm", "", clearing.confirm, needs_person=True)}


def commands_of(said: Said) -> list[Typed]:
    """Under our own names for them."""
    return [_respelled(typed) for typed in commands_in(said.text)]


def _respelled(typed: Typed) -> Typed:
    word, line = first_word(typed.line)
    name = _SPELLED.get(f"{typed.name} {word}")
    return replace(typed, name=name, line=line, text=first_word(typed.text)[1]) if name else typed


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
) -> None:
    """Carry out a comment's commands, once, and answer them together. Each sees what the last one led to."""
    if said.id in turn.state.heard:
        return
    requests = [Request(turn, pull, said, typed, role, files) for typed in commands_of(said)]
    requests = [request for request in requests if not clearing.is_for_another_bot(request)]
    paragraphs, refused = _carry_out(requests, between)
    earlier = sum(heard.refused for heard in turn.state.heard.values() if heard.by == said.actor.login)
    turn.record(Heard(said=said.id, by=said.actor.login, refused=refused))
    if refused and (said.actor.bot or role not in WRITERS) and earlier >= MAX_REPLIES_TO_STRANGERS:
        return
    if said.comment and requests:
        turn.effects.append(React(comment=said.comment, understood=not refused, in_review=said.in_review))
    if paragraphs:
        turn.effects.append(Reply(said=said.id, to=said.actor, paragraphs=tuple(dict.fromkeys(paragraphs))))


def _carry_out(requests: list[Request], between: Callable[[], None]) -> tuple[list[str], bool]:
    if len(requests) > MAX_COMMANDS:
        return [f"That is more than {MAX_COMMANDS} commands, so none was run. Use several comments."], True
    paragraphs, refused = [], False
    for request in requests:
        try:
            paragraphs += _admit(request).run(request) or []
        except Refusal as refusal:
            paragraphs.append(str(refusal))
            refused = True
        between()
    return paragraphs, refused


def _admit(request: Request) -> Command:
    typed, pull = request.typed, request.pull
    command = (_PRESSED if request.by_button else _TYPED).get(typed.name)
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
        raise Refusal(_suggestion(typed))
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
        raise Refusal("This pull request is closed. Reopen it first.")
    if request.said.head not in (None, pull.head):
        raise Refusal(f"That check is on an older commit. Use the one on {pull.head[:7]}.")
    return command


def _suggestion(typed: Typed) -> str:
    meant = {command.name: command.usage for command in COMMANDS}
    meant |= {"retry": "/tdd advance --retry", "accept": "/answer accept WHY", "reject": "/answer reject WHY"}
    meant |= {"cycle": "/tdd skip REASON"}
    close = difflib.get_close_matches(typed.name[:40], meant, n=1)
    hint = f"Did you mean `{meant[close[0]]}`?" if close else "`/tdd help` lists them."
    return f"There is no command “{typed.name[:40]}”. {hint}"
