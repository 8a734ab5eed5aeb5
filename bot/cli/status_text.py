"""The App's envelope as a person reads it in a terminal."""

from typing import Any

from bot.cli.terminal import HEADLINES, console, described, plain
from bot.rules.findings import Finding


def show_status(told: dict[str, Any]) -> None:
    out, run, result, action = console(), told["run"] or {}, told["result"], told["next_action"]
    if run:
        out.print(f"Pull request {run['pull']} at {run['head'][:7]}")
    if run.get("phase"):
        out.print(
            plain(f"{run['plan']}: cycle {run['cycle']} of {run['of']} ({run['kind']}), {run['phase']}")
        )
    for found in result["findings"]:
        # A newer server may send more fields.
        known = {name: value for name, value in found.items() if name in Finding.model_fields}
        out.print(described(Finding.model_validate(known)))
    if left_out := result.get("findings_left_out"):
        out.print(f"\n{left_out:,} more findings are left out.")
    for answer in reversed(run.get("answers", [])):
        words = ": ".join(filter(None, (answer["choice"], answer["words"])))
        out.print(plain(f"\n{answer['id']}: {answer['question']}\n  {answer['by']} answered: {words}"))
    for question in run.get("questions", []):
        out.print(plain(f"\n{question['id']} is open: {question['text']}"))
    colour, headline = HEADLINES[result["verdict"]]
    out.print(f"\n{headline}", style=f"bold {colour}")
    if run:
        out.print(plain(f"Next ({action['verb']}): {action['detail']}"))
