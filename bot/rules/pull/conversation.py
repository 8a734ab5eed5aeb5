"""The commands of a pull request."""

from collections.abc import Callable
from dataclasses import replace

from bot.rules.agent import commands as agent
from bot.rules.effects import Present, Report
from bot.rules.plan import commands as plan
from bot.rules.plan.fold import Planning
from bot.rules.probes import commands as probes
from bot.rules.pull import clearing
from bot.rules.pull.hearing import Table
from bot.rules.pull.standing import standing
from bot.rules.referee import trials
from bot.rules.referee.events import Approved
from bot.rules.referee.request import Command, Refusal, Request, ask, required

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
    Command(
        "doctor",
        "/tdd doctor",
        "Checks the set-up, and gives each fault's fix.",
        _present("doctor"),
        options=(),
    ),
)
TABLE = Table(
    COMMANDS,
    pressed=(Command("confirm", "Confirm", "", clearing.confirm, needs_person=True),),
    hints={
        "retry": "/tdd advance --retry",
        "accept": "/answer accept WHY",
        "reject": "/answer reject WHY",
        "cycle": "/tdd skip REASON",
    },
)
