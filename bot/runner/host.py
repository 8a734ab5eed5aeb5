"""Where a repository's code runs: straight on this machine, or in a job's sandbox."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal, Protocol

Side = Literal["base", "head"]

# Git sets these for its hooks, and they would point every git command at the user's checkout.
GIT_LOCATIONS = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    cwd: Path
    env: Mapping[str, str] = field(default_factory=dict)
    """Set on top of the host's `environment`."""
    writable: Sequence[Path] = ()
    readable: Sequence[Path] = ()


@dataclass(frozen=True)
class Launch:
    """A command as it is handed to the operating system."""

    argv: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    is_bubblewrap: bool = False


@dataclass(frozen=True)
class Installed:
    """A checkout with the project's dependencies in place, as in its `.venv`."""

    folder: Path
    untracked: Sequence[str]
    """What git does not hold but the tests may need, relative to the folder."""


class Host(Protocol):
    may_keep_processes: ClassVar[bool]
    """Between runs. A sandboxed one could plant links while its tree is being rewritten from outside."""

    @property
    def environment(self) -> Mapping[str, str]:
        """The variables that the repository's tests may see."""

    def installed(self, side: Side) -> Installed:
        """The dependencies of one side. It may install them when first asked, from any thread."""

    def confine(self, command: Command) -> Launch: ...

    def may_list(self, folder: Path) -> bool:
        """Whether the repository's code may learn what is in a folder, wherever its links lead."""


@dataclass(frozen=True)
class LocalHost:
    """The user's own machine, where both sides share what is installed for their checkout."""

    checkout: Installed
    may_keep_processes: ClassVar[bool] = True

    @property
    def environment(self) -> Mapping[str, str]:
        return {name: value for name, value in os.environ.items() if name not in GIT_LOCATIONS}

    def installed(self, side: Side) -> Installed:
        return self.checkout

    def confine(self, command: Command) -> Launch:
        return Launch(command.argv, command.cwd, {**self.environment, **command.env})

    def may_list(self, folder: Path) -> bool:
        return True
