"""What every kind of job begins with, and what it reports if it cannot go on."""

import traceback
from collections.abc import Collection, Mapping

from bot.rules.findings import CannotJudge, Finding
from bot.rules.job_problems import JOB_CRASHED
from bot.rules.jobs import JobOrder
from bot.runner.git import Repository
from bot.runner.job.fetch import Remote
from bot.runner.job.host import SandboxHost
from bot.runner.job.log import log
from bot.runner.job.sandbox import Sandbox
from bot.runner.job.settings import setting
from bot.runner.job.variables import Variables
from bot.runner.suites import find_suites

_TRACEBACK_CHARACTERS = 4000


def prepare(
    environment: Mapping[str, str],
    remote: Remote,
    order: JobOrder,
    variables: Variables,
    programs: Collection[str] = (),
) -> SandboxHost:
    """Fetch the order's commits, and open a sandbox beside them. It installs each side when first asked."""
    folder = remote.git_dir.parent
    sandbox = Sandbox.open(environment, folder, programs)
    log(f"Fetching {order.base[:7]} and {order.head[:7]}")
    remote.fetch(order.base, order.head)
    # A fork could name any private repository that the token reads, and print it from a test.
    remote.fetch_submodules([order.base, order.head], with_token=not order.fork)
    repository = Repository(remote.git_dir, folder / "scratch")
    projects = [suite.project for suite in find_suites(repository, order.base, order.head, order.config)]
    name = setting(environment, "GITHUB_REPOSITORY").rpartition("/")[2]
    return SandboxHost(sandbox, repository, order, variables, name, projects)


def problem_of(error: Exception, variables: Variables) -> Finding:
    """Without secrets, and without the lone surrogates that stand for bytes which are not UTF-8."""
    if isinstance(error, CannotJudge):
        problem = error.finding
    else:
        trace = variables.mask("".join(traceback.format_exception(error)))[-_TRACEBACK_CHARACTERS:]
        problem = JOB_CRASHED.finding(f"The runner stopped on {type(error).__name__}.", detail=trace)
    quoting = {"message": problem.message, "detail": problem.detail}
    masked = {
        name: variables.mask(text).encode(errors="replace").decode() for name, text in quoting.items() if text
    }
    return problem.model_copy(update=masked)
