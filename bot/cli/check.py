"""`tddbot check`: the referee, on a local clone."""

import json
import signal
import sys
import tempfile
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter, validators

from bot.cli.commands import AsJson, Flag
from bot.cli.history import judge_history, show_history, tally
from bot.cli.local import LocalReferee
from bot.cli.planned import Planned
from bot.cli.terminal import progress_on_stderr, show, show_cycles
from bot.rules.findings import CannotJudge, UsageError
from bot.rules.plan.problems import PLAN_INVALID
from bot.rules.problems import INTERNAL_ERROR, NO_CHANGE
from bot.rules.verdict import Judgement, envelope
from bot.runner.clone import Clone

PASSED, STOPPED, USAGE_ERROR, NOT_JUDGED = 0, 1, 2, 3


def check(
    *,
    base: str | None = None,
    head: str | None = None,
    plan: Path | None = None,
    pull: str | None = None,
    history: Annotated[int | None, Parameter(validator=validators.Number(gt=0, lte=10_000))] = None,
    retry: Flag = False,
    as_json: AsJson = False,
) -> None:
    """Judge this clone's changes against a base. The checkout is left as it is.

    Parameters
    ----------
    base
        The branch that the change is for. Defaults to the default branch.
    head
        The change. Defaults to HEAD with any uncommitted work.
    plan
        A plan to follow. The phase and the next step are those that a push would get.
    pull
        With --plan, a pull request whose skips, annotations and other commands count too.
    history
        Judge this many changes already merged into the base instead, and count how many would have stopped.
    retry
        Run the tests even if these very trees have been tested already.
    as_json
        Print one JSON envelope instead of text.
    """
    # So that the scratch trees and the tests' processes are cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with tempfile.TemporaryDirectory(prefix="tddbot-", ignore_cleanup_errors=True) as scratch:
            if (pull and not plan) or (plan and history):
                raise UsageError(
                    PLAN_INVALID.finding(
                        "--pull needs --plan, and --history takes neither.", fix="Correct the options."
                    )
                )
            clone = Clone(Path.cwd(), Path(scratch).resolve())
            target = clone.commit(base or (head if history else None) or clone.default_branch())
            referee = LocalReferee(clone, target, retry)
            code = (
                _history(referee, history, as_json)
                if history
                else _change(referee, head, Planned.of(clone, plan, pull) if plan else None, as_json)
            )
    except CannotJudge as error:
        _tell(Judgement(problem=error.finding), None, as_json)
        code = USAGE_ERROR if isinstance(error, UsageError) else NOT_JUDGED
    except Exception as error:
        _tell(Judgement(problem=INTERNAL_ERROR.finding(f"tddbot stopped on {error!r}."[:500])), None, as_json)
        code = NOT_JUDGED
    sys.exit(code)


def _change(referee: LocalReferee, head: str | None, planned: Planned | None, as_json: bool) -> int:
    clone = referee.clone
    tip = clone.commit(head) if head else clone.with_uncommitted_work(referee.trusted_config.ignore)
    if (base := clone.merge_base(referee.target, tip)) == tip and not planned:
        raise CannotJudge(NO_CHANGE.finding("There is nothing to judge: the base already holds the head."))
    run = {"base": base, "head": tip}
    with progress_on_stderr() as progress:
        followed = planned.follow(referee, base, tip, progress) if planned else None
        judgement = followed.judgement if followed else referee.judge(base, tip, progress)
    if followed and not as_json:
        show_cycles(followed)
    _tell(judgement, run | followed.for_agents() if followed else run, as_json)
    return PASSED if judgement.verdict() == "pass" else STOPPED


def _history(referee: LocalReferee, count: int, as_json: bool) -> int:
    with progress_on_stderr() as progress:
        merged = list(judge_history(referee, count, progress))
    if as_json:
        run = {"base": referee.target}
        print(
            json.dumps(
                {"ok": True, "envelope_version": 1, "run": run, "result": tally(merged), "next_action": None}
            )
        )
    else:
        show_history(merged)
    return PASSED


def _tell(judgement: Judgement, run: dict[str, Any] | None, as_json: bool) -> None:
    if as_json:
        print(json.dumps(envelope(judgement, run)))
    else:
        show(judgement)
