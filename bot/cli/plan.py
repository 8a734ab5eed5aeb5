"""`tddbot plan check`: whether a plan can be followed."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from bot.cli.checkout import clone_root, local_config, read_up_to
from bot.cli.main import USAGE_ERROR
from bot.cli.terminal import console, plain, show
from bot.rules.findings import UsageError
from bot.rules.plan.contract import Plan
from bot.rules.plan.problems import PLAN_INVALID
from bot.rules.plan.reading import MAX_PLAN_BYTES, read_plan
from bot.rules.verdict import Judgement, envelope

plan = App(name="plan", help="Work with plan files.")


@plan.command
def check(file: Path, /, *, as_json: Annotated[bool, Parameter(name="--json", negative="")] = False) -> None:
    """Validate a plan against this clone's tdd.toml, and list its cycles.

    Parameters
    ----------
    file
        The plan. It need not be committed.
    as_json
        Print one JSON envelope instead of text.
    """
    try:
        found = _read(file)
    except UsageError as error:
        judgement = Judgement(problem=error.finding)
        if as_json:
            print(json.dumps(envelope(judgement, None)))
        else:
            show(judgement)
        sys.exit(USAGE_ERROR)
    if as_json:
        print(json.dumps(_envelope(found)))
    else:
        console().print(plain(_listing(found)))


def _read(file: Path) -> Plan:
    root = clone_root()
    path = Path(os.path.relpath(file.parent.resolve() / file.name, root)).as_posix()
    try:
        raw = read_up_to(file, MAX_PLAN_BYTES)
    except OSError as error:
        message = f"{path}: {error.strerror}."
        raise UsageError(PLAN_INVALID.finding(message, fix="Make it readable.", path=path)) from None
    if raw is None:
        fix = "Give the plan's path from this folder."
        raise UsageError(PLAN_INVALID.finding(f"{file}: there is no such file.", fix=fix, path=path))
    return read_plan(path, raw, local_config(root))


def _next_step(found: Plan) -> str:
    return f"Commit it, and put this line in the pull request's description: Plan: `{found.path}`"


def _envelope(found: Plan) -> dict[str, Any]:
    told = envelope(Judgement(), {"plan": found.path, "of": len(found.cycles)})
    told["result"]["plan"] = found.model_dump()
    told["next_action"] |= {
        "verb": "confirm_cycle_applicable",
        "detail": _next_step(found),
        "terminal": False,
    }
    return told


def _listing(found: Plan) -> str:
    lines = []
    for cycle in found.cycles:
        lines.append(f"{cycle.n:>4}  {cycle.kind:<9} {', '.join(cycle.projects)}  {cycle.title}".rstrip())
        lines += [f"{'':16}{target}" for target in cycle.targets]
    if found.annotation_keys:
        lines.append(f"\nEach cycle needs the annotations: {', '.join(found.annotation_keys)}")
    return "\n".join([*lines, "", f"The plan is valid. {_next_step(found)}"])
