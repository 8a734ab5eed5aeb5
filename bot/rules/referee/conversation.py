"""The commands of a pull request, and who may give them."""

import difflib

from bot.rules.commands import Typed, commands_in
from bot.rules.effects import Address, React, Reply
from bot.rules.people import WRITERS, Role, among, why_not_a_person
from bot.rules.questions import Asked
from bot.rules.referee import clearing, trials
from bot.rules.referee.events import Approved, Heard, Pull
from bot.rules.referee.fold import Turn
from bot.rules.referee.request import Command, Refusal, Request, required
from bot.rules.referee.standing import standing
from bot.rules.signals import Said

MAX_COMMANDS = 10
MAX_OPEN_QUESTIONS = 10
MAX_REPLIES_TO_STRANGERS = 3
"""Refusals written to one bot or outsider on one pull request, so that neither can keep the App talking."""
_ASK_USAGE = "/tdd ask QUESTION"


def _advance(request: Request) -> list[str] | None:
    state, head = request.state, request.pull.head
    if state.awaits_approval:
        _require_head_seen(request)
        request.turn.record(Approved(by=request.login, head=head))
    if "--retry" in request.typed.words or (state.trial and state.trial.stalled):
        trials.abandon(request.turn)
    elif state.trial and state.trial.judgement:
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
    text = required(request.typed.text, "your question", _ASK_USAGE)
    waiting = request.state.open_questions
    if same := next((each for each in waiting if each.asked.text == text), None):
        raise Refusal(f"That is {same.label}, which is still open.")
    if len(waiting) >= MAX_OPEN_QUESTIONS:
        raise Refusal(f"{len(waiting)} questions are open already. Wait for an answer.")
    number = len(request.state.questions) + 1
    request.turn.record(Asked(number=number, text=text, by=request.login))
    request.turn.effects.append(Address(question=number))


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
    Command("help", "/tdd help", "Lists the commands.", _help),
)
_TYPED = {command.name: command for command in COMMANDS}
_TYPED |= dict.fromkeys(("", "--help", "--h", "?"), _TYPED["help"])
_PRESSED = _TYPED | {"confirm": Command("confirm", "Confirm", "", clearing.confirm, needs_person=True)}


def hear(turn: Turn, pull: Pull, said: Said, role: Role) -> None:
    """Carry out a comment's commands, once, and answer them together."""
    if said.id in turn.state.heard:
        return
    # The permission API does not speak for Apps, but one that pushed to this repository can write to it.
    if said.actor.bot and not pull.fork and among(said.actor.login, pull.pushers):
        role = "write"
    requests = [Request(turn, pull, said, typed, role) for typed in commands_in(said.text)]
    paragraphs, refused = _carry_out(requests)
    earlier = sum(heard.refused for heard in turn.state.heard.values() if heard.by == said.actor.login)
    turn.record(Heard(said=said.id, by=said.actor.login, refused=refused))
    if refused and (said.actor.bot or role not in WRITERS) and earlier >= MAX_REPLIES_TO_STRANGERS:
        return
    if said.comment and requests:
        turn.effects.append(React(comment=said.comment, understood=not refused, in_review=said.in_review))
    if paragraphs:
        turn.effects.append(Reply(said=said.id, to=said.actor, paragraphs=tuple(dict.fromkeys(paragraphs))))


def _carry_out(requests: list[Request]) -> tuple[list[str], bool]:
    if len(requests) > MAX_COMMANDS:
        return [f"That is more than {MAX_COMMANDS} commands, so none was run. Use several comments."], True
    paragraphs, refused = [], False
    for request in requests:
        try:
            paragraphs += _admit(request).run(request) or []
        except Refusal as refusal:
            paragraphs.append(str(refusal))
            refused = True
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
    if command.needs_person and request.said.in_review:
        raise Refusal(
            "That did not count, because GitHub does not say whether a person or an App wrote a review."
            " Post it as a new comment in this conversation."
        )
    if command.options is not None and (
        extra := [word for word in typed.words if word not in command.options]
    ):
        raise Refusal(f"I don't know “{extra[0][:40]}” here. Put `{command.usage}` on a line of its own.")
    if not pull.open and command.name != "help":
        raise Refusal("This pull request is closed. Reopen it first.")
    if request.said.head not in (None, pull.head):
        raise Refusal(f"That check is on an older commit. Use the one on {pull.head[:7]}.")
    return command


def _suggestion(typed: Typed) -> str:
    meant = {command.name: command.usage for command in COMMANDS}
    meant |= {"retry": "/tdd advance --retry", "accept": "/answer accept WHY", "reject": "/answer reject WHY"}
    close = difflib.get_close_matches(typed.name[:40], meant, n=1)
    hint = f"Did you mean `{meant[close[0]]}`?" if close else "`/tdd help` lists them."
    return f"There is no command “{typed.name[:40]}”. {hint}"
