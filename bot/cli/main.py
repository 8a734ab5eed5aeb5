"""The entry point. It imports nothing that `tddbot --help` can do without."""

import gc
import sys

USAGE_ERROR = 2
PURPOSE = "Prove that a change's tests failed before it, pass after it, and are intact."
COMMANDS = {
    "check": ("check:check", "Judge this clone's changes against a base."),
    "init": ("init:init", "Write the workflow that judges pull requests."),
    "plan": ("plan:plan", "Work with plan files."),
    "status": ("status:status", "Show the App's verdict on a pull request."),
    "doctor": ("doctor:doctor", "Check the set-up, and give each fault's fix."),
    "models": ("models:app", "List the models that can write and judge probes."),
    "serve": ("serve:serve", "Run the GitHub App."),
    "fleet": ("fleet:fleet", "List open pull requests and roadmaps, on the server."),
    "log": ("fleet:log", "Show a ledger as a timeline, on the server."),
    "metrics": ("metrics:metrics", "Sum up findings, canary and spend, on the server."),
    "probes": ("probes:app", "Add, list and show blind probes, on the server."),
    "ledger": ("ledger:app", "Verify, export, copy and purge the server's database."),
}
"""Where each one is in this package, and what it does."""


def main() -> None:
    if sys.argv[1:] in ([], ["--help"], ["-h"]):
        print(f"Usage: tddbot COMMAND\n\n{PURPOSE}\n")
        print(*(f"  {name:<9}{does}" for name, (_, does) in COMMANDS.items()), sep="\n")
        print("\n`tddbot COMMAND --help` lists its options, and `tddbot --version` gives the version.")
        return
    # Start-up and large reports make many objects, and little garbage.
    gc.set_threshold(100_000)
    from bot.cli.commands import run

    run()
