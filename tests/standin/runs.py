"""Workflow files, and their runs as real processes."""

import contextlib
import os
import re
import secrets
import signal
import subprocess
import sys
import threading
from pathlib import Path

import yaml

from tests.standin import oidc, shapes
from tests.standin.access import Grant
from tests.standin.records import new_id, timestamp

CANCEL_GRACE_SECONDS = 5
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


class Workflow:
    def __init__(self, path, text):
        try:
            parsed = yaml.safe_load(text)
        except yaml.YAMLError:
            parsed = None
        self._parsed = parsed if isinstance(parsed, dict) else {}
        self.path = path
        self.id = shapes.stable_id(path)
        self.name = self._parsed.get("name", path)

    @property
    def inputs(self):
        """None if the workflow cannot be dispatched."""
        # YAML 1.1 reads a bare `on` as true.
        triggers = self._parsed.get("on") or self._parsed.get(True) or {}
        if "workflow_dispatch" not in triggers:
            return None
        trigger = triggers["workflow_dispatch"] if isinstance(triggers, dict) else None
        return (trigger or {}).get("inputs", {})

    @property
    def permissions(self):
        job = next(iter(self._parsed.get("jobs", {}).values()), {})
        declared = job.get("permissions", self._parsed.get("permissions", {"contents": "read"}))
        return {name.replace("-", "_"): level for name, level in declared.items() if level != "none"}

    def variables(self, secrets):
        """The `env` of its last step, which is the action's. A missing secret is an empty text."""
        job = next(iter(self._parsed.get("jobs", {}).values()), {})
        declared = (job.get("steps") or [{}])[-1].get("env", {})
        return {
            name: re.sub(r"\$\{\{\s*secrets\.(\w+)\s*}}", lambda found: secrets.get(found[1], ""), str(value))
            for name, value in declared.items()
        }

    def title(self, inputs):
        template = self._parsed.get("run-name", self.name)
        return re.sub(r"\$\{\{\s*inputs\.(\w+)\s*}}", lambda found: inputs.get(found[1], ""), template)


def supervisor(run, secrets=None):
    """What the actions run, with their inputs. It knows the kind of a job by its id."""
    inputs = {"TDDBOT_JOB": run.job, "TDDBOT_SERVER": run.github.server_url, "TDDBOT_TOKEN": run.token}
    variables = run.workflow.variables(secrets or {})
    return [sys.executable, "-m", "bot.runner.job"], run.environment() | variables | inputs


def with_secrets(**secrets):
    """An executor for a repository with these secrets. A run gets only those that its workflow passes."""
    return lambda run: supervisor(run, secrets)


class Run:
    def __init__(self, repo, workflow, branch, inputs, actor):
        self.repo, self.github, self.workflow = repo, repo.github, workflow
        self.branch, self.head_sha = branch, repo.branches[branch]
        self.inputs, self.actor = inputs, actor
        self.id, self.check_run_id, self.number, self.attempt = new_id(), new_id(), len(repo.runs) + 1, 1
        self.display_title = workflow.title(inputs)
        self.status, self.conclusion = "queued", None
        self.created_at = self.updated_at = timestamp()
        self.folder = self.github.folder / "runs" / str(self.id)
        self.request_token = secrets.token_hex(16)
        self.token = None
        self.process = None
        self.cancel_requested = False

    def __repr__(self):
        return f"<run {self.display_title!r}: {self.conclusion or self.status}>"

    @property
    def job(self):
        return self.inputs["job"]

    @property
    def api_url(self):
        return f"{self.repo.api_url}/actions/runs/{self.id}"

    @property
    def html_url(self):
        return f"{self.repo.html_url}/actions/runs/{self.id}"

    @property
    def log(self):
        path = self.folder / "log"
        return path.read_text(errors="replace") if path.exists() else ""

    def environment(self):
        """What Actions gives every step."""
        identity = {
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"{self.github.origin}{oidc.ISSUER_PATH}/request?api-version=2.0",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": self.request_token,
        }
        return (identity if self.workflow.permissions.get("id_token") == "write" else {}) | {
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_SERVER_URL": self.github.origin,
            "GITHUB_API_URL": self.github.api_url,
            "GITHUB_REPOSITORY": self.repo.full_name,
            "GITHUB_RUN_ID": str(self.id),
            "GITHUB_RUN_ATTEMPT": str(self.attempt),
            "GITHUB_WORKSPACE": str(self.folder / "workspace"),
            "RUNNER_TEMP": str(self.folder / "temp"),
            "HOME": str(self.folder / "home"),
            "PATH": PATH,
        }

    def begin(self):
        """Mark the run as in progress and execute nothing, for a test that plays the job."""
        with self.github.changing():
            if self.status == "queued":
                for name in ("workspace", "temp", "home"):
                    (self.folder / name).mkdir(parents=True, exist_ok=True)
                grant = Grant("github-actions[bot]", self.workflow.permissions, repository_ids=[self.repo.id])
                self.token = self.github.tokens.issue(grant)
                self._become("in_progress")
        return self

    def start(self):
        """Execute the run, as `repo.executor` says."""
        with self.github.changing():
            assert self.status == "queued", f"{self} cannot start"
            command, environment = self.repo.executor(self.begin())
            with (self.folder / "log").open("wb") as log:
                self.process = subprocess.Popen(
                    command,
                    env=environment,
                    cwd=self.folder / "workspace",
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def finish(self, conclusion="success"):
        """End the run, whether or not it has reported."""
        with self.github.changing():
            if self.status != "completed":
                self._signal(signal.SIGKILL)
                self.github.tokens.revoke(self.token)
                self.conclusion = conclusion
                self._become("completed")

    def cancel(self):
        """Interrupt the job, and kill it if it does not stop."""
        with self.github.changing():
            self.cancel_requested = True
            if self.process is None:
                self.finish("cancelled")
            elif self.status != "completed":
                self._signal(signal.SIGINT)
                timer = threading.Timer(CANCEL_GRACE_SECONDS, self.finish, ["cancelled"])
                timer.daemon = True
                timer.start()

    def wait(self):
        """Wait for the run's conclusion."""
        return self.github.wait_until(lambda: self.conclusion, f"{self} to end")

    def oidc_token(self, **claims):
        return oidc.mint(self, self.github.server_url, **claims)

    def claim(self, **claims):
        """Claim the job as its supervisor would, with these claims changed. Returns the server's response."""
        return self.begin()._call("claim", b"", claims)

    def probes(self, **claims):
        """Ask for a probe job's Bundle. Returns the server's response."""
        return self._call("probes", b"", claims)

    def report(self, report, **claims):
        """Send a report of the job's kind, or raw bytes."""
        return self._call("report", report if isinstance(report, bytes) else report.model_dump_json(), claims)

    def announce(self, action):
        described = {
            "workflow_run": shapes.workflow_run(self),
            "workflow": shapes.workflow(self.repo, self.workflow),
        }
        self.repo.announce("workflow_run", self.actor, {"action": action, **described})

    def send(self, step, content, token):
        headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
            "Connection": "close",
        }
        url = f"{self.github.server_url}/jobs/{self.job}/{step}"
        return self.github.courier.client.post(url, content=content, headers=headers)

    def _call(self, step, content, claims):
        return self.send(step, content, self.oidc_token(**claims))

    def _become(self, status):
        self.status, self.updated_at = status, timestamp()
        self.announce(status)

    def _watch(self):
        failed = self.process.wait()
        self.finish("cancelled" if self.cancel_requested else "failure" if failed else "success")

    def _signal(self, number):
        if self.process:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, number)
