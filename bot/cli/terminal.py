"""A judgement as a person reads it in a terminal."""

import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from bot.rules.findings import Finding
from bot.rules.plan.phases import PHASES_IN_WORDS
from bot.rules.plan.progress import Progress
from bot.rules.verdict import Judgement

MAX_SHOWN = 30
RECALLED = "Nothing has changed since these trees were tested. --retry tests them again."

HEADLINES = {
    "pass": ("green", "Pass."),
    "fail": ("red", "Fail."),
    "ask": ("yellow", "Stopped: add the missing proof, or ask a maintainer to decide."),
    "unfinished": ("yellow", "Unfinished."),
    "error": ("red", "Could not judge."),
}
_MARKS = {"held": ("green", "ok"), "broken": ("red", "FAIL"), "open": ("yellow", "open")}
_COLOURS = {"fail": "red", "ask": "yellow", "note": "cyan"}
_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@contextmanager
def progress_on_stderr() -> Iterator[Callable[[str], None]]:
    if sys.stderr.isatty():
        with Console(stderr=True).status("Reading the change") as status:
            yield lambda step: status.console.print(step) if step == RECALLED else status.update(Text(step))
    else:
        yield lambda step: print(step, file=sys.stderr, flush=True)


def console() -> Console:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    return Console(highlight=False, markup=False, emoji=False, soft_wrap=True)


def plain(text: str) -> str:
    """A repository's words cannot move the cursor or recolour the screen."""
    return _CONTROLS.sub("", text)


def show(judgement: Judgement) -> None:
    out = console()
    for proof in judgement.proofs:
        colour, mark = _MARKS.get(proof.status, ("dim", "-"))
        out.print(
            Text.assemble((f"{mark:>4}", colour), f"  {proof.proof:<10} {proof.summary or proof.status}")
        )
    findings = judgement.shown()
    for finding in findings[:MAX_SHOWN]:
        out.print(described(finding))
    if len(findings) > MAX_SHOWN:
        out.print(f"\n{len(findings) - MAX_SHOWN:,} more findings are left out. --json has them all.")
    colour, headline = HEADLINES[judgement.verdict()]
    out.print(f"\n{headline}", style=f"bold {colour}")


def show_cycles(progress: Progress) -> None:
    out = console()
    for row in progress.rows:
        is_current = row is progress.current
        state = PHASES_IN_WORDS[row.phase] if is_current or row.is_done or row.seen.attempts else "to come"
        about = row.cycle.title or ", ".join(target.native for target in row.cycle.targets)
        mark = ">" if is_current else ""
        line = f"{mark:>4}  cycle {row.cycle.n:<4} {row.cycle.kind:<9} {state:<26} {plain(about)}"
        out.print(line.rstrip(), style="bold" if is_current else "dim" if row.is_done else None)
    out.print()


def described(finding: Finding) -> Text:
    place = ":".join(str(part) for part in (finding.path, finding.line) if part)
    detail = textwrap.indent(plain(finding.detail).strip("\n"), "    ") + "\n" if finding.detail else ""
    return Text.assemble(
        (f"\n{finding.severity} {finding.code}", f"bold {_COLOURS[finding.severity]}"),
        f"  {plain(place)}".rstrip(),
        f"\n  {plain(finding.message)}\n",
        (detail, "dim"),
        f"  Fix: {plain(finding.fix)}",
    )
