"""`tddbot check --history`: what the gate would have cost, had it been there."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rich.text import Text

from bot.cli.local import LocalReferee
from bot.cli.terminal import console, plain
from bot.rules.findings import CannotJudge, UsageError
from bot.rules.verdict import Judgement


class Merged(NamedTuple):
    commit: str
    title: str
    judgement: Judgement

    @property
    def codes(self) -> list[str]:
        """What stood in its way."""
        standing = [self.judgement.problem, *self.judgement.blocking(), self.judgement.unfinished]
        return list(dict.fromkeys(finding.code for finding in standing if finding))


def judge_history(referee: LocalReferee, count: int, progress: Callable[[str], None]) -> Iterator[Merged]:
    """Each commit of the branch's own line, be it a merge or a squash, against the one before it."""
    options = ("--first-parent", "--min-parents=1", f"--max-count={count}", "--no-commit-header")
    rows = referee.clone.repository.text("rev-list", *options, "--format=%H %P%x00%s", referee.target).split(
        "\n"
    )
    for number, row in enumerate(filter(None, rows), 1):
        commits, _, title = row.partition("\0")
        commit, parent = commits.split()[:2]
        progress(f"Judging {commit[:7]}, {number} of {len(rows)}")
        try:
            judgement = referee.judge(parent, commit, lambda _: None)
        except UsageError:
            raise
        except CannotJudge as error:
            judgement = Judgement(problem=error.finding)
        yield Merged(commit, title, judgement)


def tally(history: list[Merged]) -> dict[str, Any]:
    stopped = [one for one in history if one.judgement.verdict() not in ("pass", "error")]
    return {
        "judged": len(history),
        "stopped": len(stopped),
        "not_judged": sum(one.judgement.verdict() == "error" for one in history),
        "stopped_by": dict(Counter(code for one in stopped for code in one.codes).most_common()),
        "changes": [
            {"commit": one.commit, "title": one.title, "verdict": one.judgement.verdict(), "codes": one.codes}
            for one in history
        ],
    }


def show_history(history: list[Merged]) -> None:
    out, totals = console(), tally(history)
    for one in history:
        verdict = one.judgement.verdict()
        label = (f"{verdict:<12}", "green" if verdict == "pass" else "yellow")
        out.print(
            Text.assemble(
                f"{one.commit[:7]}  ",
                label,
                plain(one.title)[:60],
                (f"  {' '.join(one.codes)}".rstrip(), "bold"),
            )
        )
    out.print(f"\n{totals['stopped']} of {totals['judged']} changes would have been stopped.", style="bold")
    for code, times in totals["stopped_by"].items():
        out.print(f"{times:>4}  {code}")
    if totals["not_judged"]:
        out.print(f"{totals['not_judged']} could not be judged with the dependencies that are installed now.")
    if any(one.codes for one in history):
        out.print("To see why: tddbot check --base COMMIT^ --head COMMIT")
