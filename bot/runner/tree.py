"""A scratch checkout that can be switched, quickly, between variations of one commit."""

import glob
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Mapping
from pathlib import Path, PurePosixPath
from string import Template

from bot.runner.git import Overlay, Repository
from bot.runner.host import Host, Side
from bot.runner.leftovers import bring_along


class Tree:
    def __init__(
        self,
        repository: Repository,
        host: Host,
        side: Side,
        commit: str,
        known_paths: Collection[str],
        unwanted: Callable[[str], bool],
    ) -> None:
        self.known_paths = known_paths
        """Every file of either side."""
        self.repository, self.host, self.side, self.commit = repository, host, side, commit
        self.installed = host.installed(side)
        self.scratch = Path(tempfile.mkdtemp(prefix=f"{side}-", dir=repository.scratch)).resolve()
        """Holds the checkout, and whatever adapters keep between runs."""
        # Under the checkout's own name, since some projects are imported by it.
        self.folder = self.scratch / "checkout" / re.sub(r"[^\w.-]", "_", self.installed.folder.name)
        self.writable = (self.scratch, self.folder.parent, self.folder)
        """For every command. As mount points, none can be swapped for a link that `switch` would follow."""
        self.overlay: Overlay = {}
        self._index = repository.checkout(commit, self.folder)
        self._kept = ["__pycache__"]
        self._used = False
        self.vacate: Callable[[], None] = lambda: None
        """Ends whatever was left running in the folder, before that is rewritten."""
        for path in bring_along(self.installed, self.folder, unwanted):
            self.keep(path)

    def variables(self, declared: Mapping[str, str]) -> dict[str, str]:
        """A project's `env`, with each ${NAME} filled in."""
        return {
            name: Template(text).safe_substitute(self.host.environment) for name, text in declared.items()
        }

    def keep(self, path: str) -> None:
        """Spare an untracked path, such as a build folder, when the tree is switched."""
        self._kept.append("/" + re.sub(r"([*?\[\\ ])", r"\\\1", path))

    def read(self, path: str) -> bytes | None:
        """A file as it now stands, taken from git: the folder itself holds whatever tests left there."""
        entry = self.overlay.get(path, self.repository.files(self.commit).get(path))
        return entry if entry is None or isinstance(entry, bytes) else self.repository.blob(entry.blob)

    def switch(self, overlay: Overlay) -> None:
        """Make the folder the commit with this overlay, without a trace of the last run."""
        self.vacate()
        if self._used or overlay:
            tree = self.repository.overlaid(self.commit, overlay)
            self._git("read-tree", "--reset", "-u", tree)
            self._git("clean", "-ffdxq", *(f"--exclude={pattern}" for pattern in self._kept))
        for path in {*overlay, *self.overlay}:
            if overlay.get(path, ...) != self.overlay.get(path, ...):
                self._drop_bytecode(PurePosixPath(path))
        self.overlay, self._used = overlay, True

    def altered(self) -> list[str]:
        """The files that a command has changed, added or removed since the last switch."""
        listing = ("ls-files", "--modified", "--others", "--exclude-standard")
        return self.repository.paths(*listing, folder=self.folder, index=self._index)

    def remove(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _git(self, *args: str) -> str:
        return self.repository.text(*args, folder=self.folder, index=self._index)

    def _drop_bytecode(self, path: PurePosixPath) -> None:
        """Python trusts bytecode if the source has the same size and was written in the same second."""
        cache = self.folder / path.parent / "__pycache__"
        if cache.is_dir() and cache.resolve().is_relative_to(self.folder):
            for stale in cache.glob(f"{glob.escape(path.stem)}.*.pyc"):
                if not stale.is_dir():
                    stale.unlink()
