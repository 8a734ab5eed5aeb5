"""The one folder that holds a probe, and everything that its run can write. It is emptied after each run."""

import copy
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from bot.runner.adapters.base import Suite
from bot.runner.change.files import Change
from bot.runner.git import Repository
from bot.runner.host import Host, Side
from bot.runner.lab import Bench

_REMOVAL_PAUSES = (0, 0.2, 1)


class Room:
    def __init__(self, change: Change) -> None:
        self._change = change
        # Always at one path, since compilers' caches go by the paths of what they built.
        self._folder = change.repository.scratch / "room"
        self.home = self._folder / "home"
        """For a host that gives each run a home of its own."""
        self.object_stores: tuple[Path, ...] = ()

    @contextmanager
    def bench(self, suite: Suite, host: Host, side: Side) -> Iterator[Bench]:
        """A new checkout, with a store of its own for the git objects that overlays make."""
        change = copy.copy(self._change)
        try:
            change.repository = Repository(change.repository.git_dir, self._folder)
            self.object_stores = change.repository.object_stores
            with closing(Bench(change, [suite], host, side)) as bench:
                yield bench
        finally:
            remove(self._folder)

    def save_builds(self, bench: Bench, shelf: Path) -> None:
        """Only from a run that held no probe."""
        shelf.mkdir()
        for folder in self._builds(bench):
            if folder.is_dir() and not folder.is_symlink():
                folder.rename(shelf / folder.name)

    def restore_builds(self, bench: Bench, shelf: Path) -> None:
        for folder in self._builds(bench):
            if (shelf / folder.name).is_dir():
                shutil.copytree(shelf / folder.name, folder, symlinks=True)

    def _builds(self, bench: Bench) -> list[Path]:
        names = (name for adapter in bench.adapters.values() for name in adapter.build_folders)
        return [self.home, *(bench.tree.scratch / name for name in names)]


def remove(folder: Path) -> None:
    """Whatever modes and depth the code has given it. A process that was just killed may write once more."""
    for pause in _REMOVAL_PAUSES:
        time.sleep(pause)
        if subprocess.run(["rm", "-rf", "--", folder], capture_output=True).returncode == 0:
            return
        subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True)
    raise OSError(f"{folder} cannot be removed")
