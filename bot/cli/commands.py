"""Parsing the command line. A command loads when it is called, and so pays only for its own imports."""

import sys
from collections.abc import Callable
from typing import Annotated, NoReturn

from cyclopts import App, CycloptsError, Parameter

from bot.cli.main import COMMANDS, PURPOSE, USAGE_ERROR

Flag = Annotated[bool, Parameter(negative=())]
AsJson = Annotated[bool, Parameter(name="--json", negative=())]

app = App(name="tddbot", help=PURPOSE)
for name, (place, does) in COMMANDS.items():
    app.command(f"bot.cli.{place}", name=name, help=does)


def stopping(command: str) -> Callable[[str], NoReturn]:
    """How that command refuses what it cannot do."""

    def stop(message: str) -> NoReturn:
        print(f"tddbot {command}: {message}", file=sys.stderr)
        sys.exit(USAGE_ERROR)

    return stop


def run() -> None:
    try:
        app(exit_on_error=False)
    except CycloptsError:
        sys.exit(USAGE_ERROR)
