"""A probe job. Once it holds the probes, it says nothing but their statuses."""

import os
import resource
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager

from bot.rules.findings import CannotJudge
from bot.rules.job_problems import NO_SANDBOX, PROBES_CRASHED
from bot.rules.jobs import JobOrder
from bot.rules.probes.jobs import Bundle, ProbeOrder, ProbeReport
from bot.runner import process
from bot.runner.change.files import Change
from bot.runner.host import Command
from bot.runner.job.fetch import Remote
from bot.runner.job.host import SandboxHost
from bot.runner.job.log import log
from bot.runner.job.prepare import prepare, problem_of
from bot.runner.job.variables import Variables
from bot.runner.probes.relay import offering
from bot.runner.probes.room import Room, remove
from bot.runner.probes.run import run_bundle
from bot.runner.probes.seal import SealedHost
from bot.runner.suites import find_suites

_TRIAL_SECONDS = 60


def run_probes(
    environment: Mapping[str, str], remote: Remote, order: ProbeOrder, fetch_bundle: Callable[[], bytes]
) -> ProbeReport:
    """Raises only what `fetch_bundle` does."""
    job = JobOrder(**dict(order), draft=False)
    variables = Variables()
    with ExitStack() as opened:
        try:
            variables = Variables.granted(job, environment)
            change, host, room = _seal(prepare(environment, remote, job, variables), order, opened)
        except Exception as error:
            return ProbeReport(outcome=problem_of(error, variables))
        log("Running the probes. Their output is not shown.")
        body = fetch_bundle()
        with _silence():
            try:
                return ProbeReport(outcome=run_bundle(change, host, Bundle.model_validate_json(body), room))
            except BaseException:  # an interruption's traceback would show the error that it interrupted
                return ProbeReport(outcome=PROBES_CRASHED.finding(PROBES_CRASHED.meaning))


def _seal(installer: SandboxHost, order: ProbeOrder, opened: ExitStack) -> tuple[Change, SealedHost, Room]:
    repository = installer.repository
    suites = find_suites(repository, order.base, order.head, order.config)
    change = Change(repository, order.base, order.head, suites, order.config)
    ports = order.config.bot.probes.ports if order.config.bot.probes else ()
    room, sockets = Room(change), repository.scratch / "ports"
    host = SealedHost(installer, room, sockets if ports else None)
    opened.enter_context(offering(ports, sockets))

    # A sandbox that does not start would look like probes that fail.
    trial = process.run(host.confine(Command(["/bin/sh", "-c", ":"], room.home)), _TRIAL_SECONDS)
    remove(room.home)
    if trial.exit_code != 0:
        message = "bubblewrap cannot make a sandbox with no network on the runner."
        fix = "Name only ports from 1024 up in `ports` under [bot.probes]." if ports else None
        raise CannotJudge(NO_SANDBOX.finding(message, fix=fix, detail=trial.output))
    return change, host, room


@contextmanager
def _silence() -> Iterator[None]:
    """Threads and native libraries write past `log`, and a core dump would be kept outside the job."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with ExitStack() as undo:
        # A cancelled job still empties the room.
        undo.callback(
            signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
        )
        nowhere = os.open(os.devnull, os.O_WRONLY)
        undo.callback(os.close, nowhere)
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
            saved = os.dup(stream.fileno())
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, stream.fileno())
            undo.callback(stream.flush)
            os.dup2(nowhere, stream.fileno())
        yield
