"""`tddbot check`: the referee, on a local clone."""

import json
import signal
import sys
import tempfile
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from bot.cli.local import judge_locally
from bot.cli.terminal import progress_on_stderr, show
from bot.rules.findings import CannotJudge, UsageError
from bot.rules.verdict import Judgement, envelope
from bot.runner.clone import Clone

PASSED, STOPPED, USAGE_ERROR, NOT_JUDGED = 0, 1, 2, 3


def check(
    *,
    base: str | None = None,
    head: str | None = None,
    as_json: Annotated[bool, Parameter(name="--json", negative="")] = False,
) -> None:
    """Judge this clone's changes against a base. The checkout is left as it is.

    Parameters
    ----------
    base
        The branch that the change is for. Defaults to the default branch.
    head
        The change. Defaults to HEAD with any uncommitted work.
    as_json
        Print one JSON envelope instead of text.
    """
    # So that the scratch trees and the tests' processes are cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    run = None
    try:
        with tempfile.TemporaryDirectory(prefix="tddbot-", ignore_cleanup_errors=True) as scratch:
            clone = Clone(Path.cwd(), Path(scratch).resolve())
            target = clone.commit(base or clone.default_branch())
            tip = clone.commit(head) if head else clone.with_uncommitted_work()
            run = {"base": clone.merge_base(target, tip), "head": tip}
            with progress_on_stderr() as progress:
                judgement = judge_locally(clone, target, run["base"], tip, progress)
        code = PASSED if judgement.verdict() == "pass" else STOPPED
    except CannotJudge as error:
        judgement = Judgement(problem=error.finding)
        code = USAGE_ERROR if isinstance(error, UsageError) else NOT_JUDGED
    if as_json:
        print(json.dumps(envelope(judgement, run)))
    else:
        show(judgement)
    sys.exit(code)
