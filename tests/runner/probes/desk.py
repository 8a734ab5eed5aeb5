"""A loopback server that speaks the job protocol, and the real supervisor doing a probe job for it."""

import json
from dataclasses import dataclass, field

from bot.rules.config import parse_config
from bot.rules.probes.jobs import Bundle, Probe, ProbeOrder, ProbeReport
from tests.runner.job.clones import commit
from tests.runner.job.supervising import supervise

NO_INSTALL = '[bot]\ninstall = ""\n'


def bundle_of(probes, admitted=True):
    """Each probe is a path and a text."""
    numbered = enumerate(probes.items())
    return Bundle(probes=[Probe(id=f"{n:08x}", path=p, text=t, admitted=admitted) for n, (p, t) in numbered])


@dataclass
class Job:
    """What a job has said."""

    calls: list[str] = field(default_factory=list)
    sent: bytes = b""
    log: str = ""
    exit_code: int | None = None

    @property
    def outcome(self):
        return ProbeReport.model_validate_json(self.sent).outcome

    @property
    def statuses(self):
        return [" ".join((*run.base, "|", *run.head)).strip("| ") for run in self.outcome.runs]


def probe_job(folder, base, head, bundle, toml=NO_INSTALL, variables=None):
    """`bundle` is a Bundle, or a function that gives the status and the body to send in its place."""
    clone, job = folder / "github/acme/shop.git", Job()
    commits = {"base": commit(clone, base), "head": commit(clone, head)}
    order = ProbeOrder(pull=1, config=parse_config(toml.encode()), fork=False, **commits)

    def answer(path, body):
        if path.startswith("/identity"):
            return 200, json.dumps({"value": "token"}).encode()
        job.calls.append(verb := path.removeprefix("/jobs/probe-1/"))
        if verb == "probes":
            return bundle() if callable(bundle) else (200, bundle.model_dump_json().encode())
        job.sent = body
        return 200, order.model_dump_json().encode() if verb == "claim" else b"{}"

    done = supervise(folder, "probe-1", answer, variables, ("HOME", "RUNNER_TEMP", "TMPDIR"))
    job.log, job.exit_code = done.stdout, done.returncode
    return job
