"""A job's folder on the runner, and gathering one order's evidence in it."""

import json
import tempfile
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from bot.rules.evidence import Evidence
from bot.rules.findings import CannotJudge, Finding
from bot.rules.job_problems import JOB_CRASHED
from bot.rules.jobs import JobOrder
from bot.runner.gather import gather
from bot.runner.git import Repository
from bot.runner.job.fetch import Remote
from bot.runner.job.host import SandboxHost
from bot.runner.job.log import log
from bot.runner.job.sandbox import Sandbox
from bot.runner.job.settings import setting
from bot.runner.job.variables import Variables
from bot.runner.suites import find_suites

# The fields of a report that quote what the repository's code printed.
_QUOTING = {"message", "detail", "output"}
_TRACEBACK_CHARACTERS = 4000


class Workspace:
    def __init__(self, environment: Mapping[str, str], folder: Path) -> None:
        self._environment, self._folder = environment, folder
        github, name = setting(environment, "GITHUB_SERVER_URL"), setting(environment, "GITHUB_REPOSITORY")
        token = setting(environment, "TDDBOT_TOKEN")
        self._name = name.rpartition("/")[2]
        self.remote = Remote(f"{github}/{name}.git", token, folder / "git", environment)

    @cached_property
    def repository(self) -> Repository:
        """What the remote has fetched."""
        return Repository(self.remote.git_dir, self._folder / "scratch")

    def examine(self, order: JobOrder) -> Evidence | Finding:
        """Whatever goes wrong comes back as a finding, so that the pull request hears of it."""
        variables = Variables()
        try:
            variables = Variables.granted(order, self._environment)
            return _masked(self._gather(order, variables), variables)
        except CannotJudge as error:
            problem = error.finding
        except Exception as error:
            trace = variables.mask(traceback.format_exc())[-_TRACEBACK_CHARACTERS:]
            problem = JOB_CRASHED.finding(f"The runner stopped on {type(error).__name__}.", detail=trace)
        return _masked(problem, variables)

    def _gather(self, order: JobOrder, variables: Variables) -> Evidence:
        sandbox = Sandbox.open(self._environment, self._folder)
        log(f"Fetching {order.base[:7]} and {order.head[:7]}")
        self.remote.fetch(order.base, order.head)
        # A fork could name any private repository that the token reads, and print it from a test.
        self.remote.fetch_submodules([order.base, order.head], with_token=not order.fork)
        projects = [
            suite.project for suite in find_suites(self.repository, order.base, order.head, order.config)
        ]
        host = SandboxHost(sandbox, self.repository, order, variables, self._name, projects)
        return gather(
            self.repository, order.base, order.head, order.config, host, draft=order.draft, progress=log
        )


@contextmanager
def workspace(environment: Mapping[str, str]) -> Iterator[Workspace]:
    parent = Path(setting(environment, "RUNNER_TEMP")).resolve()
    with tempfile.TemporaryDirectory(prefix="tddbot-", dir=parent, ignore_cleanup_errors=True) as folder:
        Path(folder, "scratch").mkdir()
        yield Workspace(environment, Path(folder))


def _masked(outcome: Evidence | Finding, variables: Variables) -> Evidence | Finding:
    """Without secrets, and without the lone surrogates that stand for bytes which are not UTF-8."""

    def mask(fields: dict[str, object]) -> dict[str, object]:
        return {
            name: variables.mask(value) if name in _QUOTING and isinstance(value, str) else value
            for name, value in fields.items()
        }

    text = json.dumps(outcome.model_dump(), ensure_ascii=False, default=list).encode(errors="replace")
    return type(outcome).model_validate(json.loads(text, object_hook=mask))
