"""`tddbot init`: find the projects, write the workflow that judges pull requests, and require its gate."""

import re
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from bot.cli.agents_file import AGENTS_PATH, with_section
from bot.cli.asking import agrees, ask
from bot.cli.checkout import clone_root, local_config, origin
from bot.cli.commands import Flag, stopping
from bot.cli.hosts import is_enterprise_server
from bot.cli.projects import offer_projects
from bot.cli.published import own_action
from bot.cli.workflow import (
    HOSTED,
    action_address,
    agent_workflow_text,
    runner_labels,
    standalone_workflow_text,
    workflow_text,
)
from bot.github.workflow_file import Workflow, server_address
from bot.rules.config import AGENT_WORKFLOW_PATH, CONFIG_PATH, WORKFLOW_PATH
from bot.rules.findings import UsageError

_stop = stopping("init")

_EFFECTS = {
    WORKFLOW_PATH: "pull requests will be judged",
    AGENT_WORKFLOW_PATH: "`/tdd run` will work",
    CONFIG_PATH: "those projects will be the ones that run",
}


def init(
    *,
    server: str | None = None,
    no_server: Flag = False,
    action: str | None = None,
    runs_on: Annotated[list[str] | None, Parameter(negative=(), json_list=False)] = None,
    force: Flag = False,
    projects: bool | None = None,
    agents: bool | None = None,
    agent: str | None = None,
    require: bool | None = None,
    app: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    merge_queue: Flag = False,
) -> None:
    """Find the projects, write the workflow that judges pull requests, and offer to require its gate.

    Parameters
    ----------
    server
        The public URL of your tddbot server.
    no_server
        Judge pull requests in the workflow alone, which a pull request can edit.
    action
        Your copy of tddbot on GitHub, as OWNER/REPO@SHA.
    runs_on
        The labels of your own runners, as in self-hosted,linux.
    force
        Replace a workflow file, or tddbot's ruleset, that differs.
    projects
        Declare the projects that are found in a new tdd.toml.
    agents
        Add a section to AGENTS.md that teaches coding agents the loop.
    agent
        Also write the workflow in which `/tdd run` drives this backend, such as claude or codex.
    require
        Require the gate by a ruleset, with your own token. The workflow must be on the default branch.
    app
        The number of the App that the gate must come from, if no pull request shows it.
    merge_queue
        Require a merge queue in place of up-to-date branches.
    """
    try:
        root = clone_root()
        path = root / WORKFLOW_PATH
        present = path.read_text("utf-8", "replace") if path.is_file() else ""
        is_about_more = agents or agent or projects or require or app or merge_queue
        is_described = server or no_server or action or runs_on or (force and not is_about_more)
        workflow, files = Workflow(present.encode()), {}
        if present and not is_described:
            fault = workflow.fault()
            state = f"{fault}. `tddbot init --force` writes it afresh" if fault else "is left as it is"
            print(f"{WORKFLOW_PATH} {state}.")
        else:
            files[WORKFLOW_PATH] = _workflow(workflow, server, no_server, action, runs_on)
            workflow = Workflow(files[WORKFLOW_PATH].encode())
        if agent is not None:
            files[AGENT_WORKFLOW_PATH] = _agent_workflow(root, workflow, agent)
        if declared := offer_projects(root, projects):
            files[CONFIG_PATH] = declared
        will_teach = agrees(agents, f"Teach coding agents the loop in {AGENTS_PATH}?")
        taught = with_section(root, bool(workflow.server)) if will_teach else None
        _write(root, files, force)
        if keys := re.findall(r"secrets\.(\w+)", files.get(AGENT_WORKFLOW_PATH, "")):
            print(f"Give the agent its key with `gh secret set NAME`. The workflow passes {', '.join(keys)}.")
        if taught:
            (root / AGENTS_PATH).write_bytes(taught)
            print(f"{AGENTS_PATH} holds tddbot's section.")
        is_required = require is not False and _offer_ruleset(workflow, require, app, merge_queue, force)
        if workflow.server and not is_required and (note := _note_on_the_app(root)):
            print(note)
    except UsageError as error:
        _stop(f"{error} {error.finding.fix}")
    except OSError as error:
        _stop(f"cannot use {error.filename}: {error.strerror}. Check that file.")
    except ValueError as error:
        _stop(str(error))


def _workflow(
    present: Workflow, server: str | None, no_server: bool, action: str | None, labels: list[str] | None
) -> str:
    """What is not given is taken from the workflow that is there."""
    if server and no_server:
        raise ValueError("--server and --no-server contradict each other. Leave one out.")
    where = origin()
    if not (server or no_server):
        server, no_server = present.server, present.is_standalone
    action = action or present.action
    if not action and where and (action := own_action(where.host)):
        print(f"The actions are those of this copy of tddbot, {action}. The server must run the same commit.")
    runs_on = runner_labels(labels) if labels else present.runs_on
    if not runs_on and where and is_enterprise_server(where.host):
        runs_on = ["self-hosted", "linux"]
        print("Enterprise Server has no hosted runners, so jobs ask for self-hosted,linux. See --runs-on.")
    if not sys.stdin.isatty():
        _require({"--server URL (or --no-server)": server or no_server, "--action OWNER/REPO@SHA": action})
    if not no_server:
        server = server or ask("Public URL of your tddbot server", server_address)
    action = action or ask("Your copy of tddbot on GitHub, as OWNER/REPO@SHA", action_address)
    runs_on = runs_on or HOSTED
    return workflow_text(server, action, runs_on) if server else standalone_workflow_text(action, runs_on)


def _agent_workflow(root: Path, workflow: Workflow, backend: str) -> str:
    """It names the same server, runners and copy of tddbot as the workflow that judges."""
    settings = local_config(root).bot.agent
    if backend not in settings.backends:
        known = ", ".join(settings.backends)
        raise ValueError(
            f"{backend!r} is no backend. Give one of {known}, or add it to [bot.agent.commands]."
        )
    if not workflow.server or not workflow.action:
        raise ValueError("an agent needs a server. Add --server URL and --action OWNER/REPO@SHA.")
    runs_on = workflow.runs_on or HOSTED
    return agent_workflow_text(workflow.server, workflow.action, backend, settings.env, runs_on)


def _offer_ruleset(
    workflow: Workflow, require: bool | None, app: int | None, queue: bool, force: bool
) -> bool:
    if not (require or (sys.stdin.isatty() and origin())):
        print("Once the workflow is on the default branch, `tddbot init --require` makes its check required.")
        return False
    # GitHub's client is slow to load.
    from bot.cli.requiring import Wish, offer_ruleset

    return offer_ruleset(workflow, Wish(require, app, queue, force))


def _note_on_the_app(root: Path) -> str | None:
    try:
        if local_config(root).bot.app:
            return None
    except UsageError as error:
        return f"Note: {error} {error.finding.fix}"
    return (
        "Note: `tddbot status` must know which App to believe. Require the check `tdd` in a ruleset with "
        f'your App as its source, or put app = "SLUG" under [bot] in {CONFIG_PATH}.'
    )


def _require(options: dict[str, object]) -> None:
    if missing := [option for option, value in options.items() if not value]:
        raise ValueError(f"there is no terminal to ask on. Add {' and '.join(missing)}.")


def _write(root: Path, files: dict[str, str], force: bool) -> None:
    """None is written if one is in the way."""
    # Text mode, so that a checkout with CRLF line ends counts as the same file.
    present = {name: (root / name).read_text("utf-8", "replace") for name in files if (root / name).exists()}
    for name, text in present.items():
        if text != files[name] and not force:
            raise ValueError(f"{name} exists and differs. Add --force to replace it.")
    for name, text in files.items():
        if present.get(name) == text:
            print(f"{name} is up to date.")
            continue
        try:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8", newline="\n")
        except OSError as error:
            raise ValueError(f"cannot write {name}: {error.strerror}. Check {error.filename}.") from None
        print(f"Wrote {name}. Commit it to the default branch, and {_EFFECTS[name]}.")
