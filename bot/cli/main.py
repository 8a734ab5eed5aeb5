"""The entry point. Commands load when they are called, so that each pays only for its own imports."""

import sys
from collections.abc import Callable
from typing import Annotated, NoReturn

from cyclopts import App, CycloptsError, Parameter

USAGE_ERROR = 2
Flag = Annotated[bool, Parameter(negative=())]
AsJson = Annotated[bool, Parameter(name="--json", negative=())]

app = App(name="tddbot", help="Prove that a change's tests failed before it, pass after it, and are intact.")
app.command("bot.cli.check:check", name="check", help="Judge this clone's changes against a base.")
app.command("bot.cli.init:init", name="init", help="Write the workflow that judges pull requests.")
app.command("bot.cli.plan:plan", name="plan", help="Work with plan files.")
app.command("bot.cli.status:status", name="status", help="Show the App's verdict on a pull request.")
app.command("bot.cli.models:app", name="models", help="List the models that can write and judge probes.")
app.command("bot.cli.probes:app", name="probes", help="Add, list and show blind probes, on the server.")
app.command("bot.cli.fleet:fleet", name="fleet", help="List the open pull requests, on the server.")
app.command("bot.cli.fleet:log", name="log", help="Show a pull request's ledger, on the server.")
app.command("bot.cli.metrics:metrics", name="metrics", help="Sum up findings, canary and spend, on the server.")
app.command("bot.cli.ledger:app", name="ledger", help="Verify, export, copy and purge the server's database.")
app.command("bot.cli.doctor:doctor", name="doctor", help="Check the set-up, and give each fault's fix.")
app.command("bot.cli.serve:serve", name="serve", help="Run the GitHub App.")


def stopping(command: str) -> Callable[[str], NoReturn]:
    """How that command refuses what it cannot do."""

    def stop(message: str) -> NoReturn:
        print(f"tddbot {command}: {message}", file=sys.stderr)
        sys.exit(USAGE_ERROR)

    return stop


def main() -> None:
    try:
        app(exit_on_error=False)
    except CycloptsError:
        sys.exit(USAGE_ERROR)
