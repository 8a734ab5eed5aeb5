"""`tddbot init`: write the workflow that judges pull requests."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from bot.cli.main import USAGE_ERROR
from bot.cli.workflow import action_address, server_address, standalone_workflow_text, workflow_text
from bot.rules.config import WORKFLOW_PATH
from bot.rules.problems import NOT_A_REPOSITORY

Flag = Annotated[bool, Parameter(negative=())]


def init(
    *, server: str | None = None, no_server: Flag = False, action: str | None = None, force: Flag = False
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
    """
    try:
        path = _clone_root() / WORKFLOW_PATH
        if server and no_server:
            raise ValueError("--server and --no-server contradict each other. Leave one out.")
        if not sys.stdin.isatty():
            _require(
                {"--server URL (or --no-server)": server or no_server, "--action OWNER/REPO@SHA": action}
            )
        if not no_server:
            server = server or _ask("Public URL of your tddbot server", server_address)
        action = action or _ask("Your copy of tddbot on GitHub, as OWNER/REPO@SHA", action_address)
        text = workflow_text(server, action) if server else standalone_workflow_text(action)
        print(_write(path, text, force))
    except ValueError as error:
        print(f"tddbot init: {error}", file=sys.stderr)
        sys.exit(USAGE_ERROR)


def _clone_root() -> Path:
    try:
        found = subprocess.run(["git", "rev-parse", "--show-toplevel"], capture_output=True, text=True)
    except FileNotFoundError:
        raise ValueError("git is not on PATH. Install it and run this again.") from None
    if found.returncode:
        raise ValueError(f"{NOT_A_REPOSITORY.meaning} {NOT_A_REPOSITORY.fix}")
    return Path(found.stdout.removesuffix("\n"))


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


def _write(path: Path, text: str, force: bool) -> str:
    try:
        # Text mode, so that a checkout with CRLF line ends counts as the same file.
        present = path.read_text(encoding="utf-8", errors="replace") if path.exists() else None
        if present == text:
            return f"{WORKFLOW_PATH} is up to date."
        if present is not None and not force:
            raise ValueError(f"{WORKFLOW_PATH} exists and differs. Add --force to replace it.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise ValueError(f"cannot write {WORKFLOW_PATH}: {error.strerror}. Check {error.filename}.") from None
    return f"Wrote {WORKFLOW_PATH}. Commit it to the default branch, and pull requests will be judged."
