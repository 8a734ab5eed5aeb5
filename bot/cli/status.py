"""`tddbot status`: the App's verdict on a pull request, read from GitHub."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Annotated, Any

from cyclopts import Parameter, validators

from bot.cli.checkout import git
from bot.cli.commands import Flag
from bot.cli.status_text import show_status
from bot.cli.terminal import plain
from bot.cli.which_pull import find_pull
from bot.github.client import BadProxy, GitHubError, RateLimited, Refused, Unavailable
from bot.github.gate import Gate
from bot.github.unheard import has_unheard_command
from bot.rules.findings import CannotJudge, UsageError
from bot.rules.problems import CONFIG_INVALID, INTERNAL_ERROR
from bot.rules.status_problems import GITHUB_UNAVAILABLE, NO_ACCESS, NO_ENVELOPE
from bot.rules.verdict import Judgement, envelope

PASSED, STOPPED, USAGE_ERROR, NOT_JUDGED = 0, 1, 2, 3
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 1.0, 15.0
POLL = "await_baseline"

Envelope = dict[str, Any]


def status(
    pull: str | None = None,
    /,
    *,
    wait: Flag = False,
    wait_for_answer: Flag = False,
    timeout: Annotated[float, Parameter(validator=validators.Number(gt=0, lte=604_800))] = 1800,
    app: str | None = None,
    as_json: Annotated[bool, Parameter(name="--json", negative="")] = False,
) -> None:
    """Show the App's verdict on a pull request, read from GitHub with your own token.

    Parameters
    ----------
    pull
        A number or a URL. Defaults to the open pull request of the current branch.
    wait
        Wait until the head has been judged.
    wait_for_answer
        Wait for that, and also until no question is open.
    timeout
        Stop waiting after this many seconds.
    app
        The App's id or slug, if no ruleset or branch protection names it. Defaults to TDDBOT_APP_ID.
    as_json
        Print one JSON envelope instead of text.
    """
    try:
        with _explained():
            told = _watch(pull, app, timeout if wait or wait_for_answer else 0, wait_for_answer)
        code = _exit_code(told)
    except CannotJudge as error:
        told = envelope(Judgement(problem=error.finding), None)
        code = USAGE_ERROR if isinstance(error, UsageError) else NOT_JUDGED
    if as_json:
        print(json.dumps(told))
    else:
        show_status(told)
    sys.exit(code)


def fetch_envelope(pull: str | None) -> Envelope:
    """The App's own envelope for the present head. Raises CannotJudge, or UsageError, where there is none."""
    with _explained():
        told = _Watched(pull, None).read(None)
    if told["next_action"]["verb"] == POLL:
        fix = "Run tddbot status --wait, and try again."
        raise CannotJudge(NO_ENVELOPE.finding(f"There is no verdict yet. {_awaited(told, False)}", fix=fix))
    return told


class _Watched(Gate):
    def __init__(self, pull: str | None, app: str | None) -> None:
        super().__init__(*find_pull(pull), app or os.environ.get("TDDBOT_APP_ID"))

    def read(self, local: str | None) -> Envelope:
        head = self.pull.head.sha
        if local and self.is_behind(local):
            return self._pending(local, f"GitHub does not yet show {local[:7]} as the pull request's head.")
        if not (told := self.envelope()):
            return self._pending(
                head, f"App {self.app} has not yet written the check {self.name} for {head[:7]}."
            )
        heard = told["run"].get("heard") if self.pull.state == "open" else None
        if heard is not None and has_unheard_command(self._api, self.pull, heard):
            return self._pending(head, "The App has yet to read the latest command.")
        return told

    def _pending(self, head: str, detail: str) -> Envelope:
        told = envelope(Judgement(), {"pull": self.pull.number, "head": head, "questions": [], "answers": []})
        told["result"]["verdict"] = "unfinished"
        told["next_action"] |= {"verb": POLL, "detail": detail, "terminal": False}
        return told


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except CannotJudge:
        raise
    except BadProxy as error:
        raise UsageError(GITHUB_UNAVAILABLE.finding("The proxy cannot be used.", fix=str(error))) from None
    except GitHubError as error:
        if _is_final(error):
            raise UsageError(NO_ACCESS.finding(f"GitHub refused {error}")) from None
        raise CannotJudge(GITHUB_UNAVAILABLE.finding(str(error))) from None
    except Exception as error:
        raise CannotJudge(INTERNAL_ERROR.finding(f"tddbot stopped on {error!r}."[:500])) from None


def _is_final(error: GitHubError) -> bool:
    """The App gets over a 401 with a new token, but a person's stays bad."""
    return isinstance(error, Refused) or (
        isinstance(error, Unavailable) and error.status == HTTPStatus.UNAUTHORIZED
    )


def _watch(pull: str | None, app: str | None, seconds: float, for_answer: bool) -> Envelope:
    """When time runs out, the last envelope stands, and its verb still says to wait."""
    deadline, pause = time.monotonic() + seconds, FIRST_PAUSE_SECONDS
    local, gate, said = git("rev-parse", "--verify", "HEAD"), None, None
    while True:
        try:
            if gate:
                gate.refresh()
            gate = gate or _Watched(pull, app)
            told = gate.read(local)
        except (Unavailable, RateLimited) as error:
            rest = error.seconds if isinstance(error, RateLimited) else pause
            if _is_final(error) or time.monotonic() + rest >= deadline:
                raise
            reason = str(error)
        else:
            rest = min(pause, deadline - time.monotonic())
            if rest <= 0 or gate.pull.state != "open" or not (reason := _awaited(told, for_answer)):
                _note_other_head(gate, local, told)
                return told
        if reason != said:
            print(plain(f"Waiting. {(said := reason)}"), file=sys.stderr, flush=True)
        time.sleep(rest)
        pause = min(pause * 1.5, LONGEST_PAUSE_SECONDS)


def _awaited(told: Envelope, for_answer: bool) -> str:
    if told["next_action"]["verb"] == POLL:
        return str(told["next_action"]["detail"])
    questions = told["run"]["questions"] if for_answer else []
    return " ".join(f"{each['id']} has no answer yet." for each in questions)


def _note_other_head(gate: Gate, local: str, told: Envelope) -> None:
    head = told["run"]["head"]
    if head != local and git("branch", "--show-current") == gate.pull.head.ref:
        print(f"Note: this is about {head[:7]}, and your HEAD is {local[:7]}. Push or pull.", file=sys.stderr)


def _exit_code(told: Envelope) -> int:
    verdict, findings = told["result"]["verdict"], told["result"]["findings"]
    if verdict == "error":
        return USAGE_ERROR if findings and findings[0]["code"] == CONFIG_INVALID.name else NOT_JUDGED
    return PASSED if verdict == "pass" else STOPPED
