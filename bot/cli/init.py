"""`tddbot init`: write the workflow that judges pull requests."""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from bot.cli.agents_file import AGENTS_PATH, with_section
from bot.cli.checkout import clone_root, local_config
from bot.cli.main import Flag, stopping
from bot.cli.workflow import (
    action_address,
    agent_workflow_text,
    server_address,
    standalone_workflow_text,
    workflow_text,
)
from bot.rules.config import AGENT_WORKFLOW_PATH, CONFIG_PATH, WORKFLOW_PATH
from bot.rules.findings import UsageError

_stop = stopping("init")

_EFFECTS = {WORKFLOW_PATH: "pull requests will be judged", AGENT_WORKFLOW_PATH: "`/tdd run` will work"}


def init(
    *,
    server: str | None = None,
    no_server: Flag = False,
    action: str | None = None,
    force: Flag = False,
    agents: bool | None = None,
    agent: str | None = None,
) -> None:
    """Write the workflow that judges pull requests.

    Parameters
    ----------
    server
        The public URL of your tddbot server.
    no_server
        Judge pull requests in the workflow alone, which a pull request can edit.
    action
        Your copy of tddbot on GitHub, as OWNER/REPO@SHA.
    force
        Replace a workflow file that differs.
    agents
        Add a section to AGENTS.md that teaches coding agents the loop.
    agent
        Also write the workflow in which `/tdd run` drives this backend, such as claude or codex.
    """
    try:
        root = clone_root()
        path = root / WORKFLOW_PATH
        only_adds = (agents or agent) and not (server or no_server or action) and path.is_file()
        text = path.read_text("utf-8", "replace") if only_adds else _workflow(server, no_server, action)
        workflows = {WORKFLOW_PATH: text}
        if agent is not None:
            workflows[AGENT_WORKFLOW_PATH] = _agent_workflow(root, text, agent)
        has_server = "workflow_dispatch" in text
        if agents is None and sys.stdin.isatty():
            agents = _ask(f"Teach coding agents the loop in {AGENTS_PATH}? [y/N]", _yes_or_no) == "y"
        taught = with_section(root, has_server) if agents else None
        _write(root, workflows, force)
        if keys := re.findall(r"secrets\.(\w+)", workflows.get(AGENT_WORKFLOW_PATH, "")):
            print(f"Give the agent its key with `gh secret set NAME`. The workflow passes {', '.join(keys)}.")
        if taught:
            (root / AGENTS_PATH).write_bytes(taught)
            print(f"{AGENTS_PATH} holds tddbot's section.")
        if has_server and (note := _note_on_the_app(root)):
            print(note)
    except UsageError as error:
        _stop(f"{error} {error.finding.fix}")
    except OSError as error:
        _stop(f"cannot use {error.filename}: {error.strerror}. Check that file.")
    except ValueError as error:
        _stop(str(error))


def _workflow(server: str | None, no_server: bool, action: str | None) -> str:
    if server and no_server:
        raise ValueError("--server and --no-server contradict each other. Leave one out.")
    if not sys.stdin.isatty():
        _require({"--server URL (or --no-server)": server or no_server, "--action OWNER/REPO@SHA": action})
    if not no_server:
        server = server or _ask("Public URL of your tddbot server", server_address)
    action = action or _ask("Your copy of tddbot on GitHub, as OWNER/REPO@SHA", action_address)
    return workflow_text(server, action) if server else standalone_workflow_text(action)


def _agent_workflow(root: Path, workflow: str, backend: str) -> str:
    """It names the same server and copy of tddbot as the workflow that judges."""
    settings = local_config(root).bot.agent
    if backend not in settings.backends:
        known = ", ".join(settings.backends)
        raise ValueError(
            f"{backend!r} is no backend. Give one of {known}, or add it to [bot.agent.commands]."
        )
    server = re.search(r"""^ +server: ["']?([^"'\s]+)""", workflow, re.MULTILINE)
    action = re.search(r"""uses: ["']?(\S+/actions/check@\w+)""", workflow)
    if not server or not action:
        raise ValueError("an agent needs a server. Add --server URL and --action OWNER/REPO@SHA.")
    return agent_workflow_text(server[1], action[1], backend, settings.env)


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


def _yes_or_no(answer: str) -> str:
    if answer.lower() not in ("y", "yes", "n", "no", ""):
        raise ValueError("Type y or n.")
    return answer[:1].lower()


def _require(options: dict[str, object]) -> None:
    if missing := [option for option, value in options.items() if not value]:
        raise ValueError(f"there is no terminal to ask on. Add {' and '.join(missing)}.")


def _ask(question: str, check: Callable[[str], str]) -> str:
    while True:
        try:
            return check(input(f"{question}: ").strip())
        except ValueError as error:
            print(error, file=sys.stderr)
        except EOFError:
            raise ValueError("no answer was given, so nothing was written.") from None


def _write(root: Path, workflows: dict[str, str], force: bool) -> None:
    """None is written if one is in the way."""
    # Text mode, so that a checkout with CRLF line ends counts as the same file.
    present = {
        name: (root / name).read_text("utf-8", "replace") for name in workflows if (root / name).exists()
    }
    for name, text in present.items():
        if text != workflows[name] and not force:
            raise ValueError(f"{name} exists and differs. Add --force to replace it.")
    for name, text in workflows.items():
        if present.get(name) == text:
            print(f"{name} is up to date.")
            continue
        try:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8", newline="\n")
        except OSError as error:
            raise ValueError(f"cannot write {name}: {error.strerror}. Check {error.filename}.") from None
        print(f"Wrote {name}. Commit it to the default branch, and {_EFFECTS[name]}.")
