"""A job's folder on the runner, and gathering one order's evidence in it."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from bot.rules.findings import CannotJudge
from bot.rules.jobs import JobOrder, JobReport
from bot.runner.examine import examine
from bot.runner.git import Repository
from bot.runner.job.fetch import Remote
from bot.runner.job.log import log
from bot.runner.job.prepare import prepare, problem_of
from bot.runner.job.settings import setting
from bot.runner.job.variables import Variables

# The fields of a report that quote what the repository's code printed.
_QUOTING = {"message", "detail", "output", "unloaded"}


class Workspace:
    def __init__(self, environment: Mapping[str, str], folder: Path) -> None:
        self._environment, self._folder = environment, folder
        github, name = setting(environment, "GITHUB_SERVER_URL"), setting(environment, "GITHUB_REPOSITORY")
        token = setting(environment, "TDDBOT_TOKEN")
        self.remote = Remote(f"{github}/{name}.git", token, folder / "git", environment)

    @cached_property
    def repository(self) -> Repository:
        """What the remote has fetched."""
        return Repository(self.remote.git_dir, self._folder / "scratch")

    def examine(self, order: JobOrder) -> JobReport:
        """Whatever goes wrong comes back as a finding, so that the pull request hears of it."""
        variables = Variables()
        try:
            variables = Variables.granted(order, self._environment)
            host = prepare(self._environment, self.remote, order, variables)
            self._fetch_frozen(order)
            return _masked(examine(self.repository, order, host, log), variables)
        except Exception as error:
            return JobReport(outcome=problem_of(error, variables))

    def _fetch_frozen(self, order: JobOrder) -> None:
        """A force-push takes them off the branch. GitHub keeps them, but only for a while."""
        steering = order.plan.steering.values() if order.plan else ()
        for commit in {each.frozen.commit for each in steering if each.frozen}:
            with suppress(CannotJudge):
                if not self.repository.has(commit):
                    self.remote.fetch(commit)


@contextmanager
def workspace(environment: Mapping[str, str]) -> Iterator[Workspace]:
    parent = Path(setting(environment, "RUNNER_TEMP")).resolve()
    with tempfile.TemporaryDirectory(prefix="tddbot-", dir=parent, ignore_cleanup_errors=True) as folder:
        Path(folder, "scratch").mkdir()
        yield Workspace(environment, Path(folder))


def _masked(report: JobReport, variables: Variables) -> JobReport:
    """Without secrets, and without the lone surrogates that stand for bytes which are not UTF-8."""

    def mask(fields: dict[str, object]) -> dict[str, object]:
        return {
            name: variables.mask(value) if name in _QUOTING and isinstance(value, str) else value
            for name, value in fields.items()
        }

    text = json.dumps(report.model_dump(), ensure_ascii=False, default=list).encode(errors="replace")
    return JobReport.model_validate(json.loads(text, object_hook=mask))
