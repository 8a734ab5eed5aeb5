"""Running a command under bubblewrap."""

import os
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bot.rules.findings import CannotJudge
from bot.rules.job_problems import NO_SANDBOX
from bot.runner import process
from bot.runner.host import Command, Launch
from bot.runner.job.toolchains import Toolchains, find_toolchains

_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"),
    *("--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp"),
)
_TRIAL_SECONDS = 60


@dataclass(frozen=True)
class Sandbox:
    bwrap: str
    toolchains: Toolchains
    work: Path
    """The job's folder. The sandbox sees only the parts of it that a command names."""

    @classmethod
    def open(cls, variables: Mapping[str, str], work: Path, programs: Collection[str] = ()) -> Self:
        """Raises CannotJudge unless a command really runs in it."""
        bwrap = shutil.which("bwrap", path=variables.get("PATH"))
        if not bwrap:
            raise CannotJudge(NO_SANDBOX.finding("bubblewrap is not installed on the runner."))
        sandbox = cls(bwrap, find_toolchains(variables, programs), work.resolve())
        sandbox.home.mkdir()
        sandbox.tools.mkdir()
        sandbox._lend_rust()
        trial = process.run(sandbox.launch(Command(["/bin/sh", "-c", ":"], sandbox.home)), _TRIAL_SECONDS)
        if trial.exit_code != 0:
            message = "bubblewrap cannot make a sandbox on the runner."
            raise CannotJudge(NO_SANDBOX.finding(message, detail=trial.output))
        return sandbox

    @property
    def home(self) -> Path:
        """Lasts for the job, so that tests find what the install step downloaded."""
        return self.work / "home"

    @property
    def tools(self) -> Path:
        """Package managers that the runner lacks. Its `bin` leads PATH."""
        return self.work / "tools"

    @property
    def environment(self) -> dict[str, str]:
        inherited = self.toolchains.variables
        path = f"{self.tools / 'bin'}{os.pathsep}{inherited['PATH']}"
        own = {"PATH": path, "HOME": str(self.home), "RUSTUP_HOME": str(self.tools / "rustup"), "CI": "true"}
        return {"LANG": "C.UTF-8", **inherited, **own}

    def launch(self, command: Command, *, sealed: bool = False) -> Launch:
        """A sealed command has no network, and cannot write to the job's home."""
        # Others share the network, for registries and for the workflow's services.
        argv = [self.bwrap, *_ISOLATION, *([] if sealed else ["--share-net"])]
        for path in self.toolchains.readable:
            # /lib stays a link into /usr, so that what is covered there is covered under both names.
            is_alias = path.parent == path.parent.parent and path.resolve() == Path("/usr", path.name)
            argv += (
                ["--symlink", f"usr{path}", str(path)] if is_alias else ["--ro-bind", str(path), str(path)]
            )
        for path in self.toolchains.hidden:
            argv += ["--tmpfs", str(path)] if path.is_dir() else ["--dev-bind", os.devnull, str(path)]
        argv += self._mounts(command, sealed)

        # bubblewrap itself runs outside, so it must not load libraries that the repository chose.
        # The other variables stay out of argv, which every user of the machine can read.
        variables = {**self.environment, **command.env}
        for name in [name for name in variables if name.startswith("LD_")]:
            argv += ["--setenv", name, variables.pop(name)]
        return Launch(
            [*argv, "--chdir", str(command.cwd), "--", *command.argv],
            Path("/"),
            variables,
            is_bubblewrap=True,
        )

    def _lend_rust(self) -> None:
        """A rustup home of its own lets the install step add the toolchain that a project pins."""
        rustup = self.tools / "rustup"
        # Rustup makes these when it first runs, which may be when it can no longer write here.
        for folder in ("toolchains", "update-hashes"):
            (rustup / folder).mkdir(parents=True)
        for part in self.toolchains.rust:
            if part.is_file():
                shutil.copy(part, rustup)
            else:
                (rustup / "toolchains" / part.name).symlink_to(part)

    def _mounts(self, command: Command, sealed: bool) -> list[str]:
        modes = dict.fromkeys((self.tools, *command.readable), "--ro-bind-try")
        modes[self.home] = "--ro-bind" if sealed else "--bind"
        modes |= dict.fromkeys(command.writable, "--bind")
        arguments = []
        # Sorted, a folder comes before what is inside it, and so the narrower rule wins.
        for path in sorted(modes):
            if path.is_relative_to(self.work) and path.resolve() != path:
                # Sandboxed code may have made the link, and bubblewrap would follow it out here.
                continue
            arguments += [modes[path], str(path), str(path)]
        return arguments
