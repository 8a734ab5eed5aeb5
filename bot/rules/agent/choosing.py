"""The tasks and the models that a command asks for."""

import textwrap
from collections.abc import Sequence

from bot.rules.agent.jobs import Phase
from bot.rules.agent.task import Mode, Task
from bot.rules.commands import plain
from bot.rules.config import Agent, suggest
from bot.rules.model import digest
from bot.rules.model_names import AgentName
from bot.rules.options import Options
from bot.rules.plan.contract import Cycle
from bot.rules.probes.criteria import criteria_in
from bot.rules.referee.request import Refusal

MAX_TITLE_CHARACTERS = 200


def task_in_words(words: str, mode: Mode) -> Task:
    line, _, body = words.partition("\n")
    title, body = line.strip()[:MAX_TITLE_CHARACTERS], textwrap.dedent(body)
    return Task(
        id=f"{mode if mode == 'hotfix' else 'task'}-{digest(words)[:4]}",
        title=title,
        mode=mode,
        text=(body if title == line.strip() else f"{line}\n{body}").strip(),
        criteria=criteria_in(line, body),
    )


def task_of_cycle(cycle: Cycle, is_done: bool) -> Task:
    targets = "".join(f"\n- {target.native} (in the project {target.project})" for target in cycle.targets)
    return Task(
        id=f"cycle {cycle.n}",
        title=cycle.title or (cycle.targets[0].native if cycle.targets else "Refactor"),
        mode=cycle.kind if cycle.kind in ("pin", "refactor") else "tdd",
        text=f"Its tests must have exactly these ids:{targets}" if targets else "",
        is_done=is_done,
        cycle=cycle.n,
        stubs=cycle.stub_expected,
    )


def chosen(tasks: Sequence[Task], options: Options, *, in_order: bool) -> list[Task]:
    waiting = [task for task in tasks if not task.is_done]
    if not waiting:
        raise Refusal("Every task is done.")
    if not (name := " ".join(map(plain, options.text.split()))):
        return waiting if {"all", "stack"} & set(options.given) else waiting[:1]
    task = next((each for each in tasks if each.id.lower() in (name, f"cycle {name}")), None)
    if task is None:
        raise _unknown(name, waiting)
    if "all" in options.given:
        raise Refusal("Give a task or `--all`, not both.")
    if task.is_done:
        raise Refusal(f"{task.id} is done.")
    earlier = waiting[: waiting.index(task)] if in_order else []
    if before := [each.id for each in waiting if each.id in task.depends_on or each in earlier]:
        raise Refusal(f"{task.id} waits for {', '.join(before)}. Use `--all`.")
    return [task]


def taken_as_done(tasks: Sequence[Task], options: Options) -> set[str]:
    ids = {plain(name).upper() for name in options.given.get("done", "").split(",") if name}
    if unknown := ids.difference(task.id for task in tasks):
        raise _unknown(min(unknown), tasks)
    return ids


def _unknown(name: str, tasks: Sequence[Task]) -> Refusal:
    return Refusal(f"There is no task “{name[:40]}”. {suggest(name.upper(), [each.id for each in tasks])}")


def ladder_for(settings: Agent, phase: Phase, backend: str | None) -> tuple[AgentName, ...]:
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
