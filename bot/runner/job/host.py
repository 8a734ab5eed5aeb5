"""The `Host` of a job: everything is installed and run in the sandbox."""

import shlex
import threading
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import ClassVar

from bot.rules.config import Project
from bot.rules.findings import CannotJudge
from bot.rules.job_problems import INSTALL_FAILED
from bot.rules.jobs import JobOrder
from bot.runner import process
from bot.runner.git import SUBMODULE, Entry, Repository
from bot.runner.host import Command, Installed, Launch, Side
from bot.runner.job.install.plan import installs_alike, plan
from bot.runner.job.install.steps import Root, Step
from bot.runner.job.log import log
from bot.runner.job.sandbox import Sandbox
from bot.runner.job.variables import Variables
from bot.runner.leftovers import NEVER_COMMITTED

_TAIL_CHARACTERS = 4000
_SIDES: tuple[Side, ...] = ("base", "head")


class SandboxHost:
    may_keep_processes: ClassVar[bool] = False

    def __init__(
        self,
        sandbox: Sandbox,
        repository: Repository,
        order: JobOrder,
        variables: Variables,
        name: str,
        projects: Collection[Project],
    ) -> None:
        """`name` is the repository's own, which its checkouts take."""
        self._name = name
        self._projects = projects
        self.sandbox = sandbox
        self.repository = repository
        self._order = order
        self._variables = variables
        self._outcomes: dict[Side, Installed | CannotJudge] = {}
        # One lock for both sides, because they share the home and the package managers.
        self._installing = threading.Lock()

    @property
    def environment(self) -> Mapping[str, str]:
        return {**self.sandbox.environment, **self._variables.tests}

    def installed(self, side: Side) -> Installed:
        if side == "base" and self._base_shares_head:
            side = "head"
        if side not in self._outcomes:
            with self._installing:
                if side not in self._outcomes:
                    self._outcomes[side] = self._install(side)
        outcome = self._outcomes[side]
        if isinstance(outcome, CannotJudge):
            raise outcome
        return outcome

    def confine(self, command: Command, *, sealed: bool = False) -> Launch:
        readable = [*command.readable, *self.repository.object_stores, *map(self._folder, _SIDES)]
        env = {**self._variables.tests, **command.env}
        return self.sandbox.launch(replace(command, env=env, readable=readable), sealed=sealed)

    def may_list(self, folder: Path) -> bool:
        return any(folder.resolve().is_relative_to(self._folder(side)) for side in _SIDES)

    @cached_property
    def _base_shares_head(self) -> bool:
        base, head = (self.repository.files(commit) for commit in (self._order.base, self._order.head))
        submodules = _submodules(head)
        if _submodules(base) != submodules or not installs_alike(base, head, self._order.config):
            return False
        # What was built from the head's source would hide what the base did.
        left = (PurePosixPath(path) for path in self.installed("head").untracked if path not in submodules)
        return all(any(map(path.match, NEVER_COMMITTED)) for path in left)

    def _folder(self, side: Side) -> Path:
        return self.sandbox.work / "installed" / side / self._name

    def _install(self, side: Side) -> Installed | CannotJudge:
        commit = self._order.base if side == "base" else self._order.head
        folder, config = self._folder(side), self._order.config
        deadline = time.monotonic() + config.bot.timeout
        try:
            self._check_out(commit, folder)
            files = self.repository.files(commit)
            for cwd, step in plan(
                Root(folder, folder, self.sandbox.tools), self._projects, config.bot.install
            ):
                self._run(step, cwd, side, deadline)
            # The install step could have made one a link, or put it behind one, to anywhere on the runner.
            submodules = [path for path in _submodules(files) if (folder / path).resolve() == folder / path]
            return Installed(folder, [*self.repository.untracked(folder, commit), *submodules])
        except CannotJudge as failure:
            return failure

    def _check_out(self, commit: str, folder: Path) -> None:
        files = self.repository.files(commit)
        self.repository.checkout(commit, folder)
        for path, submodule in _submodules(files).items():
            if (folder / path).resolve() == folder / path:
                with suppress(CannotJudge):  # it could not be fetched, as the log has said
                    self._check_out(submodule, folder / path)

    def _run(self, step: Step, cwd: Path, side: Side, deadline: float) -> None:
        command = Command(
            step.argv,
            cwd,
            env={**step.env, **self._variables.install},
            writable=[self._folder(side), self.sandbox.tools],
            readable=self.repository.object_stores,
        )
        shown = shlex.join(step.argv)
        log(f"Installing the {side}: {shown}")
        finished = process.run(self.sandbox.launch(command), max(deadline - time.monotonic(), 0.001))
        if finished.exit_code == 0 and not finished.stopped:
            return
        if step.otherwise and not finished.stopped:
            for other in step.otherwise:
                self._run(other, cwd, side, deadline)
            return

        cause, fix = {
            "timeout": ("did not end in time", "Raise `timeout` under [bot] in tdd.toml."),
            "flood": ("wrote more output than the limit", "Make the install step print less."),
            None: (f"exited with {finished.exit_code}", None),
        }[finished.stopped]
        # Masked first, so that the cut cannot leave half of a secret showing.
        tail = self._variables.mask(finished.output)[-_TAIL_CHARACTERS:]
        message = f"Installing the {side} failed: {shown[:300]} {cause}."
        raise CannotJudge(INSTALL_FAILED.finding(message, fix=fix, detail=tail))


def _submodules(files: Mapping[str, Entry]) -> dict[str, str]:
    """The commit of each, by its folder."""
    return {f"{path}/": entry.blob for path, entry in files.items() if entry.mode == SUBMODULE}
