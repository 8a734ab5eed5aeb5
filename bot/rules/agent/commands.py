"""`/tdd run` and `/tdd hotfix`: choosing tasks and models."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import get_args

from bot.rules.agent import events
from bot.rules.agent.decide import park
from bot.rules.agent.deviate import with_deviate_defaults
from bot.rules.agent.fold import Driving
from bot.rules.agent.jobs import Phase
from bot.rules.agent.task import Task
from bot.rules.agent.tasks_file import read_tasks
from bot.rules.commands import Typed, plain
from bot.rules.config import Agent, Profile, suggest
from bot.rules.findings import CannotJudge
from bot.rules.model import digest
from bot.rules.model_names import AgentName
from bot.rules.options import Options, options_in
from bot.rules.plan.contract import Cycle
from bot.rules.plan.fold import Planning
from bot.rules.plan.reading import plan_path
from bot.rules.probes.criteria import criteria_in
from bot.rules.questions import Withdrawn
from bot.rules.referee import trials
from bot.rules.referee.request import Command, Refusal, Request, bounded, required

TASKS_FILE = "tasks.md"
DEVIATE_CONFIG = ".deviate/config.toml"
_HOTFIX = "/tdd hotfix WHAT IS WRONG"
_ONE_WORD = ("agent", "profile", "tasks", "done")
_FLAGS = ("all", "dry-run", "no-judge", "no-refactor", "stack")


def options_of(typed: Typed) -> Options:
    """A task in words may go on over lines, so `--task` comes last, and takes all that follows it."""
    text, *task = re.split(r"(?:^|\s)(?:--|[\u2013\u2014])task(?:=|\s+)", bounded(typed.text), maxsplit=1)
    try:
        found = options_in(text if task or typed.name == "hotfix" else typed.line, _ONE_WORD, _FLAGS)
    except ValueError as error:
        raise Refusal(str(error)) from None
    given, loose = dict(found.given), [found.text]
    for name in (name for name in _ONE_WORD if name in given and name != "tasks"):
        given[name], *rest = given[name].split(maxsplit=1) or [""]
        loose += rest
    return Options(" ".join(loose).strip(), given | ({"task": task[0].strip()} if task else {}))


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
        return _start(
            request, options, [_in_words(required(options.given["task"], "the task", "--task WORDS"), "tdd")]
        )
    if "tasks" not in options.given and (run := request.state.part(Planning).run):
        done = {*run.reached.closed, *run.reached.skipped} if run.reached else set()
        tasks = [_of_cycle(cycle, cycle.n in done) for cycle in run.plan.cycles]
        return _start(request, options, _chosen(tasks, options, in_order=True))
    source = _source(request, options)
    try:
        listed = read_tasks(source, request.files.get(source))
    except CannotJudge as error:
        text = f"{error.finding.message} {error.finding.fix} Then comment `/tdd run` again."
        if "dry-run" in options.given or any(each.text == text for each in request.state.open_questions):
            raise Refusal(text) from None
        park(request.turn, text)
        return None
    done_ids = {
        *options.given.get("done", "").upper().split(","),
        *(t for path, t in request.state.part(Driving).done if path == source),
    }
    tasks = [task.model_copy(update={"is_done": task.is_done or task.id in done_ids}) for task in listed]
    return _start(
        request, options, _chosen(tasks, options, in_order=False), source, [t.id for t in tasks if t.is_done]
    )


def _hotfix(request: Request) -> list[str] | None:
    options = options_of(request.typed)
    words = required(options.given.get("task") or options.text, "what is wrong", _HOTFIX)
    return _start(request, options, [_in_words(words, "hotfix")])


def _in_words(words: str, mode: str) -> Task:
    title, _, body = words.partition("\n")
    body = textwrap.dedent(body)
    values = {
        "id": f"{mode if mode == 'hotfix' else 'task'}-{digest(words)[:4]}",
        "title": title.strip()[:200],
    }
    return Task.model_validate(
        values | {"mode": mode, "text": body.strip(), "criteria": criteria_in(title, body)}
    )


def _of_cycle(cycle: Cycle, is_done: bool) -> Task:
    targets = "".join(f"\n- {target.native} (in the project {target.project})" for target in cycle.targets)
    return Task(
        id=f"cycle {cycle.n}",
        title=cycle.title or f"cycle {cycle.n}",
        mode=cycle.kind if cycle.kind in ("pin", "refactor") else "tdd",
        text=f"Its tests must have exactly these ids:{targets}" if targets else "",
        is_done=is_done,
        cycle=cycle.n,
        stubs=cycle.stub_expected,
    )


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


def _chosen(tasks: Sequence[Task], options: Options, *, in_order: bool) -> list[Task]:
    waiting = [task for task in tasks if not task.is_done]
    if not waiting:
        raise Refusal("Every task is done.")
    if not (name := " ".join(map(plain, options.text.split()))):
        return waiting if {"all", "stack"} & set(options.given) else waiting[:1]
    task = next((each for each in tasks if each.id.lower() in (name, f"cycle {name}")), None)
    if task is None or "all" in options.given:
        fix = (
            "Give a task or `--all`, not both."
            if task
            else suggest(name.upper(), [each.id for each in waiting])
        )
        raise Refusal(fix if task else f"There is no task “{name[:40]}”. {fix}")
    before = [
        each.id
        for each in waiting
        if each.id in task.depends_on or (in_order and each is waiting[0] and each is not task)
    ]
    if task.is_done or before:
        raise Refusal(
            f"{task.id} is done."
            if task.is_done
            else f"{task.id} waits for {', '.join(before)}. Use `--all`."
        )
    return [task]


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
    here, later = (tasks[:1], tasks[1:]) if "stack" in given else (tasks, [])
    kept = "".join(
        f" --{name} {value}".rstrip() for name, value in given.items() if name not in ("tasks", "done")
    )
    started = events.RunStarted(
        by=request.said.actor,
        tasks=tuple(here),
        source=source,
        ladders={phase: _ladder(settings, phase, given.get("agent")) for phase in get_args(Phase)},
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
    if request.state.trial and request.state.trial.pull.draft:
        trials.abandon(request.turn)  # a draft's verdict rests on only some of its tests
    return None


def _require_own_branch(request: Request) -> None:
    pull = request.pull
    if request.state.part(Driving).drive:
        raise Refusal("An agent is at work here already. `/tdd abandon REASON` stops it.")
    if paused := request.state.part(Planning).paused:
        raise Refusal(f"{paused.by} paused this. Comment `/tdd resume` first.")
    if pull.fork:
        raise Refusal(
            "An agent does not run on a fork, whose code could read its key. Use a branch of this repository."
        )
    if any(
        fnmatchcase(pull.head_branch, gated) for gated in (pull.default_branch, *pull.config.bot.branches)
    ):
        raise Refusal(f"The App never commits to `{pull.head_branch}`. Use a branch of its own.")


def _ladder(settings: Agent, phase: Phase, backend: str | None) -> tuple[AgentName, ...]:
    names = next(
        (names for name, names in settings.models.items() if name == phase),
        settings.models.get("default", ()),
    )
    listed = tuple(map(AgentName.parse, names))
    if backend is None and listed:
        return listed
    if backend is None:
        raise Refusal(
            f"No agent is set for {phase}. Add `--agent BACKEND`, or `models` under [bot.agent] in tdd.toml."
        )
    name, colon, model = backend.strip("`\"'“”.,").partition(":")
    try:
        wanted = AgentName.parse(name.lower() + colon + model)
    except ValueError:
        raise Refusal("Write the agent as in `--agent claude`, or `--agent codex:MODEL#high`.") from None
    if wanted.backend not in settings.backends:
        raise Refusal(f"There is no backend “{wanted.backend}”. {suggest(wanted.backend, settings.backends)}")
    return (
        (wanted,)
        if wanted.model
        else tuple(each for each in listed if each.backend == wanted.backend) or (wanted,)
    )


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
