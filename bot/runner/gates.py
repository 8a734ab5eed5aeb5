"""The commands that `tdd.toml` puts around a suite: leases, health, lint, types and artifacts."""

import fcntl
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bot.rules.config import Artifact
from bot.rules.evidence import FailedGate
from bot.rules.findings import CannotJudge
from bot.rules.model import digest
from bot.rules.patterns import matches
from bot.rules.problems import UNHEALTHY
from bot.runner import process
from bot.runner.adapters.base import Suite
from bot.runner.change.files import Change
from bot.runner.dependents import touched_artifacts
from bot.runner.git import Overlay
from bot.runner.host import Command
from bot.runner.process import Finished
from bot.runner.tree import Tree

_KEPT_CHARACTERS = 3000


@contextmanager
def leases(suites: list[Suite]) -> Iterator[None]:
    """Taken in one order by everyone, so that no two checks wait for each other."""
    with ExitStack() as held:
        for name in sorted({suite.project.lease for suite in suites if suite.project.lease}):
            path = Path(tempfile.gettempdir(), f"tddbot-lease-{digest(name)}")
            lock = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o644)
            held.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


class Gates:
    def __init__(self, change: Change, suites: list[Suite], tree: Tree, overlay: Overlay) -> None:
        self._change, self._tree, self._overlay = change, tree, overlay
        self._projects = [
            suite for suite in suites if suite.name == suite.owner and (tree.folder / suite.root).is_dir()
        ]

    def require_health(self) -> None:
        for suite in self._projects:
            command = suite.project.health_command
            if command and (finished := self._run(command, suite.root, suite.project.env)).exit_code != 0:
                message = f"The health_command of {suite.name} failed: {command}"
                raise CannotJudge(UNHEALTHY.finding(message, detail=finished.output[-_KEPT_CHARACTERS:]))

    def failures(self) -> Iterator[FailedGate]:
        for suite in (suite for suite in self._projects if suite.project.in_close_sweep):
            for command in (*suite.project.lint, *suite.project.typecheck):
                if (finished := self._run(command, suite.root, suite.project.env)).exit_code != 0:
                    output = finished.output[-_KEPT_CHARACTERS:]
                    yield FailedGate(kind="check", name=suite.name, command=command, output=output)
        names = [suite.name for suite in self._projects]
        for name, artifact in touched_artifacts(self._change.config, names, self._change.paths).items():
            if (staleness := self._staleness(artifact)) is not None:
                yield FailedGate(
                    kind="artifact",
                    name=name,
                    command=artifact.regenerate or "",
                    path=artifact.path,
                    output=staleness,
                )

    def unverified(self, name: str, commands: Iterable[str]) -> Iterator[FailedGate]:
        for command in commands:
            if (finished := self._run(command, "", {})).exit_code != 0:
                output = finished.output[-_KEPT_CHARACTERS:]
                yield FailedGate(kind="check", name=name, command=command, output=output)

    def _staleness(self, artifact: Artifact) -> str | None:
        if not (command := artifact.check or artifact.regenerate):
            return None
        finished = self._run(command, "", {})
        if finished.exit_code != 0:
            return finished.output[-_KEPT_CHARACTERS:]
        rewritten = [] if artifact.check else [p for p in self._tree.altered() if matches(p, [artifact.path])]
        return "\n".join(rewritten[:20]) or None

    def _run(self, command: str, root: str, declared: Mapping[str, str]) -> Finished:
        tree = self._tree
        tree.switch(self._overlay)
        homes = (tree.installed.folder / folder for folder in (root, ""))
        programs = [str(home / folder) for home in homes for folder in (".venv/bin", "node_modules/.bin")]
        path = os.pathsep.join([*programs, tree.host.environment.get("PATH", "")])
        # Ahead of any installed copy of the project, which would be the checkout's and not this tree's.
        sources = os.pathsep.join(str(tree.folder / root / folder) for folder in ("", "src"))
        env = {
            "PATH": path,
            "PYTHONPATH": sources,
            "PYTHONDONTWRITEBYTECODE": "1",
            **tree.variables(declared),
        }
        launch = tree.host.confine(Command(["sh", "-c", command], tree.folder / root, env, tree.writable))
        return process.run(launch, self._change.config.bot.timeout)
