"""`/tdd run` and `/tdd hotfix`, and stopping a run."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import get_args

from bot.rules.agent import events
from bot.rules.agent.choosing import chosen, ladder_for, taken_as_done, task_in_words, task_of_cycle
from bot.rules.agent.commits import why_not_on
from bot.rules.agent.decide import park
from bot.rules.agent.deviate import with_deviate_defaults
from bot.rules.agent.fold import Driving
from bot.rules.agent.jobs import Phase
from bot.rules.agent.task import Task
from bot.rules.agent.tasks_file import read_tasks
from bot.rules.commands import Typed, plain
from bot.rules.config import Profile
from bot.rules.findings import CannotJudge
from bot.rules.options import Options, options_in
from bot.rules.plan.fold import Planning
from bot.rules.plan.reading import plan_path
from bot.rules.questions import Withdrawn
from bot.rules.referee import trials
from bot.rules.referee.events import Approved
from bot.rules.referee.request import Command, Refusal, Request, bounded, required

TASKS_FILE = "tasks.md"
DEVIATE_CONFIG = ".deviate/config.toml"
_HOTFIX = "/tdd hotfix WHAT IS WRONG"
MARGIN = "\u2502"
"""Starts each later line of a task that the App passes on, so that none is read as a command or a quote."""
_VALUED, _FLAGS = ("agent", "profile"), ("dry-run", "no-judge", "no-refactor")
_OF_RUN = (*_VALUED, "tasks", "done"), (*_FLAGS, "all", "stack")
_QUOTABLE_PATH = re.compile(r"[\w ./@+-]+")


def options_of(typed: Typed) -> Options:
    """A task in words may go on over lines, so `--task` comes last, and takes all that follows it."""
    text, *task = re.split(r"(?:^|\s)(?:--|[\u2013\u2014])task(?:=|\s+)", bounded(typed.text), maxsplit=1)
    try:
        if typed.name == "hotfix":
            found = options_in(text, _VALUED, _FLAGS)
        else:
            found = options_in(text if task else typed.line, *_OF_RUN)
    except ValueError as error:
        raise Refusal(str(error)) from None
    given, loose = dict(found.given), [found.text]
    for name in (name for name in (*_VALUED, "done") if name in given):
        given[name], *rest = given[name].split(maxsplit=1) or [""]
        loose += rest
    if task:
        given["task"] = task[0].replace(f"\n{MARGIN}", "\n").strip()
    return Options(" ".join(loose).strip(), given)


def path_in(options: Options) -> str | None:
    try:
        return plan_path(options.given["tasks"]) if "tasks" in options.given else None
    except ValueError:
        raise Refusal(
            "Give `--tasks` a path inside the repository, as in `--tasks specs/tasks.md`."
        ) from None


def _run(request: Request) -> list[str] | None:
    options = options_of(request.typed)
    if "task" in options.given:
        words = required(options.given["task"], "the task", "--task WORDS")
        return _start(request, options, [task_in_words(words, "tdd")])
    if "tasks" not in options.given and (run := request.state.part(Planning).run):
        done = {*run.reached.closed, *run.reached.skipped} if run.reached else set()
        tasks = [task_of_cycle(cycle, cycle.n in done) for cycle in run.plan.cycles]
        return _start(request, options, chosen(tasks, options, in_order=True))
    return _run_list(request, options)


def _run_list(request: Request, options: Options) -> list[str] | None:
    source = _source(request, options)
    try:
        listed = read_tasks(source, request.files.get(source))
    except CannotJudge as error:
        text = f"{error.finding.message} {error.finding.fix} Then comment `/tdd run` again."
        is_asked = any(each.text == text for each in request.state.open_questions)
        if "dry-run" in options.given or is_asked or request.state.part(Driving).drive:
            raise Refusal(text) from None
        park(request.turn, text)
        return None
    done = taken_as_done(listed, options) | {task.id for task in listed if task.is_done}
    done |= {task for path, task in request.state.part(Driving).done if path == source}
    tasks = [task.model_copy(update={"is_done": task.id in done}) for task in listed]
    wanted = chosen(tasks, options, in_order=False)
    return _start(request, options, wanted, source, [task.id for task in tasks if task.is_done])


def _hotfix(request: Request) -> list[str] | None:
    options = options_of(request.typed)
    words = required(options.given.get("task") or options.text, "what is wrong", _HOTFIX)
    return _start(request, options, [task_in_words(words, "hotfix")])


def _source(request: Request, options: Options) -> str:
    earlier = [drive.started.source for drive in request.state.part(Driving).drives[-1:]]
    found = [
        path
        for path, raw in request.files.items()
        if raw is not None and PurePosixPath(path).name == TASKS_FILE
    ]
    if path := path_in(options) or next(iter(earlier), None):
        return path
    if len(found) > 1:
        raise Refusal(f"There are several lists of tasks. Name one, as in `/tdd run --tasks {found[0]}`.")
    if not found:
        raise Refusal(
            f"This pull request has no plan and no {TASKS_FILE}. Give `--tasks PATH`, or `--task WORDS`."
        )
    return found[0]


def _start(
    request: Request, options: Options, tasks: list[Task], source: str | None = None, done: Sequence[str] = ()
) -> list[str] | None:
    given, driving = options.given, request.state.part(Driving)
    try:
        settings = with_deviate_defaults(request.pull.config.bot.agent, request.files.get(DEVIATE_CONFIG))
    except CannotJudge as error:
        raise Refusal(f"{error.finding.message} {error.finding.fix}") from None
    if (profile := plain(given.get("profile", settings.profile or "full"))) not in get_args(Profile):
        raise Refusal(f"There is no profile “{profile[:40]}”. Use full, fast or secure.")
    if "stack" in given and source is None:
        raise Refusal(f"`--stack` needs a {TASKS_FILE}.")
    if "stack" in given and not _QUOTABLE_PATH.fullmatch(source or ""):
        # It goes into a command that is given in this person's name.
        raise Refusal("For `--stack`, give the list of tasks a path of plain letters and digits.")
    here, later = (tasks[:1], tasks[1:]) if "stack" in given else (tasks, [])
    kept = "".join(
        f" --{name} {value}".rstrip() for name, value in given.items() if name not in ("tasks", "done")
    )
    started = events.RunStarted(
        by=request.said.actor,
        tasks=tuple(here),
        source=source,
        ladders={phase: ladder_for(settings, phase, given.get("agent")) for phase in get_args(Phase)},
        judge=profile != "fast" and "no-judge" not in given,
        refactor=profile == "full" and "no-refactor" not in given,
        stacked=later[0] if later else None,
        then=f'/tdd run{kept} --done {",".join([*done, here[0].id])} --tasks "{source}"' if later else "",
    )
    if "dry-run" in given:
        return ["Nothing was started. This is what would run.", *_described(request, started, tasks)]
    _require_own_branch(request)
    waiting = (number for number in driving.unstarted if request.state.questions[number].open)
    request.turn.record(
        *(Withdrawn(number=number, reason="a run has started") for number in waiting), started
    )
    if request.state.awaits_advance:
        request.turn.record(Approved(by=request.login, head=request.pull.head))
    if request.state.trial and request.state.trial.pull.draft:
        trials.abandon(request.turn)  # a draft's verdict rests on only some of its tests
    return None


def _require_own_branch(request: Request) -> None:
    if request.state.part(Driving).drive:
        raise Refusal("An agent is at work here already. `/tdd abandon REASON` stops it.")
    if paused := request.state.part(Planning).paused:
        raise Refusal(f"{paused.by} paused this. Comment `/tdd resume` first.")
    if reason := why_not_on(request.pull):
        raise Refusal(reason)


def _described(request: Request, started: events.RunStarted, tasks: Sequence[Task]) -> Iterator[str]:
    has_judge = started.judge and request.pull.config.bot.probes is not None
    for task in tasks:
        phases = {"direct": ["direct"], "pin": ["red"], "refactor": ["refactor"]}.get(
            task.mode, ["red", "green"]
        )
        phases += ["judge"] * (has_judge and task.mode not in ("pin", "refactor"))
        phases += ["refactor"] * (started.refactor and task.mode in ("tdd", "e2e"))
        yield f"{task.id} ({task.mode}) {task.title}: {', '.join(phases)}."
    yield " ".join(
        f"{phase.capitalize()}: `{'`, then `'.join(map(str, ladder))}`."
        for phase, ladder in started.ladders.items()
    )
    if started.judge and not has_judge:
        yield "There is no judge, since `[bot.probes]` is not in tdd.toml."


def abandon(request: Request) -> list[str] | None:
    """Stops the agent, if one is at work. Its commits stay, and are judged like any others."""
    drive = request.state.part(Driving).drive
    if drive is None:
        return None
    asked = [each for each in request.state.open_questions if each.asked.number in drive.questions]
    request.turn.record(
        *(Withdrawn(number=each.asked.number, reason="the agent was stopped") for each in asked)
    )
    request.turn.record(events.RunEnded(reason=f"{request.login} stopped it"))
    if request.state.running is not request.state.trial:
        trials.stop(request.turn)
    return ["The agent is stopped. Its commits stay on the branch."]


COMMANDS = (
    Command(
        "run",
        "/tdd run [TASK | --all]",
        "Has an agent do the next task, one task, or all.",
        _run,
        needs_person=True,
    ),
    Command(
        "hotfix", _HOTFIX, "Has an agent reproduce a fault in a test, and fix it.", _hotfix, needs_person=True
    ),
)
