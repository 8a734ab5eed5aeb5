"""Small repositories, and a job's host over them."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from bot.rules.config import Project, parse_config
from bot.rules.jobs import JobOrder
from bot.runner import process
from bot.runner.git import Repository
from bot.runner.host import Command
from bot.runner.job.host import SandboxHost
from bot.runner.job.sandbox import Sandbox
from bot.runner.job.variables import Variables

Files = Mapping[str, str]
ANY_PROJECT = Project(root=".", adapter="junit")


def git(folder: Path, *arguments: str) -> str:
    settings = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "commit.gpgSign=false"]
    return subprocess.check_output(["git", *settings, *arguments], cwd=folder, text=True).strip()


def write(folder: Path, files: Files) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def commit(folder: Path, files: Files) -> str:
    git(write(folder, files), "init", "--quiet", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message=Change")
    return git(folder, "rev-parse", "HEAD")


def order_for(base: str, head: str, toml: str = "", *, fork: bool = False) -> JobOrder:
    return JobOrder(pull=1, base=base, head=head, config=parse_config(toml.encode()), fork=fork, draft=False)


def host_for(
    folder: Path,
    base: Files,
    head: Files | None = None,
    *,
    toml: str = "",
    variables: Files | None = None,
    fork: bool = False,
) -> SandboxHost:
    clone, work = folder / "clone", write(folder / "work", {})
    order = order_for(commit(clone, base), commit(clone, head or {}), toml, fork=fork)
    environment = {**os.environ, **(variables or {})}
    repository = Repository(clone / ".git", write(work / "scratch", {}))
    return SandboxHost(
        Sandbox.open(environment, work),
        repository,
        order,
        Variables.granted(order, environment),
        "shop",
        [ANY_PROJECT],
    )


def shell(host: SandboxHost, script: str, cwd: Path | None = None, **options) -> process.Finished:
    """Run a script as a test would be run."""
    command = Command(["sh", "-ec", script], cwd or host.installed("head").folder, **options)
    return process.run(host.confine(command), 300)


def output(host: SandboxHost, script: str, cwd: Path | None = None, **options) -> str:
    finished = shell(host, script, cwd, **options)
    assert finished.exit_code == 0, finished.output
    return finished.output.strip()
