"""Reading an agent's work tree from outside. Git never runs in it, and no link in it is followed."""

import os
import stat
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bot.runner.git import Repository
from bot.runner.leftovers import NEVER_COMMITTED

MAX_READ_BYTES = 200_000_000
"""Of files that were written to, which may yet prove to be as they were."""
_NEVER_TAKEN = (*NEVER_COMMITTED, "*.pyc")
_CACHE_MARKS = {"pyvenv.cfg", "CACHEDIR.TAG"}


class Stamp(NamedTuple):
    """No write leaves this as it was, since nobody can set the time of a change."""

    mode: int
    inode: int = 0
    size: int = 0
    changed: int = 0


class WorkTree:
    def __init__(self, repository: Repository, commit: str, folder: Path, droppings: Collection[str]) -> None:
        """Made once the install step has ended, so that what it left is no part of a patch."""
        self.repository, self.commit, self._folder = repository, commit, folder
        self._droppings = (*_NEVER_TAKEN, *droppings)
        files = repository.files(commit)
        self._tracked = {*files, *(str(above) for path in files for above in PurePosixPath(path).parents)}
        self._before = self.now = self._scan()

    def look_again(self) -> None:
        self.now = self._scan()

    def is_written(self, path: str) -> bool:
        return self._before.get(path) != self.now.get(path)

    def written(self) -> list[str]:
        """What was made, written to or removed, unless git would ignore it."""
        files = self.repository.files(self.commit)
        paths = {path for path in (*self._before, *self.now) if self.is_written(path)}
        new = {path for path in paths if path not in files and path in self.now}
        return sorted((paths & files.keys()) | (new - self._ignored(new)))

    def read(self, path: str, limit: int = MAX_READ_BYTES) -> bytes:
        """Nothing, for what is not a plain file."""
        stamp = self.now.get(path)
        if stamp is None or not stat.S_ISREG(stamp.mode):
            return b""
        with os.fdopen(
            os.open(self._folder / path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb"
        ) as file:
            # The sandbox's last processes die a moment after it ends, and could swap a folder for a link.
            if _stamp(os.fstat(file.fileno())) != stamp:
                raise OSError(f"{path} was still being changed")
            return file.read(min(limit, stamp.size))

    def tree_with(self, paths: Collection[str]) -> str:
        """The commit's tree, with these files as they now are. Line ends follow the commit's attributes."""
        index = self.repository.new_index(self.commit)
        gone = [path for path in paths if path not in self.now]
        attributes = [path for path in paths if path in self.now and _name(path) == ".gitattributes"]
        others = set(paths).difference(gone, attributes)
        for flag, group in (("--force-remove", gone), ("--replace", others), ("--replace", attributes)):
            with tempfile.TemporaryDirectory(dir=self.repository.scratch) as copy:
                self._copy((path for path in group if path in self.now), Path(copy))
                arguments = ("update-index", "--add", flag, "-z", "--stdin")
                self.repository.git(*arguments, stdin=_listing(group), folder=Path(copy), index=index)
        return self.repository.text("write-tree", "--missing-ok", index=index)

    def _ignored(self, paths: Collection[str]) -> set[str]:
        rules = {str(above / ".gitignore") for path in paths for above in PurePosixPath(path).parents}
        with tempfile.TemporaryDirectory(dir=self.repository.scratch) as copy:
            self._copy(rules & self.now.keys(), Path(copy))
            # With its ./ in front, a name that starts with a colon is only a name.
            asked = _listing(f"./{path}" for path in paths)
            arguments = ("check-ignore", "--no-index", "-z", "--stdin")
            found = self.repository.git(*arguments, stdin=asked, folder=Path(copy), allowed=1)
        return {path.removeprefix("./") for path in os.fsdecode(found).split("\0")}

    def _copy(self, paths: Iterable[str], folder: Path) -> None:
        for path in paths:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(self.read(path))
            (folder / path).chmod(0o755 if self.now[path].mode & stat.S_IXUSR else 0o644)

    def _scan(self) -> dict[str, Stamp]:
        stamps = {}
        for top, folders, files, descriptor in os.fwalk(self._folder, onerror=_raise):
            above = PurePosixPath(top).relative_to(self._folder)
            names = [*folders, *files]
            folders.clear()
            if str(above) not in self._tracked and not _CACHE_MARKS.isdisjoint(files):
                continue
            for name in names:
                path = str(above / name)
                if path == ".git" or (path not in self._tracked and self._is_dropping(path)):
                    continue
                facts = os.stat(name, dir_fd=descriptor, follow_symlinks=False)
                if name == ".git":
                    stamps[path] = Stamp(stat.S_IFDIR)
                elif stat.S_ISDIR(facts.st_mode):
                    folders.append(name)
                else:
                    stamps[path] = _stamp(facts)
        return stamps

    def _is_dropping(self, path: str) -> bool:
        return any(map(PurePosixPath("/", path).match, self._droppings))


def _stamp(facts: os.stat_result) -> Stamp:
    return Stamp(facts.st_mode, facts.st_ino, facts.st_size, facts.st_ctime_ns)


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _listing(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


def _raise(error: OSError) -> None:
    """The files of a folder that cannot be listed would look as if they were removed."""
    raise error
