"""A git repository that is only read: new objects and indexes go to a scratch folder."""

import os
import shutil
import subprocess
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from bot.rules.findings import CannotJudge
from bot.rules.problems import GIT_FAILED
from bot.runner.host import GIT_LOCATIONS

SUBMODULE = "160000"
SYMLINK = "120000"

# The user's settings for their own checkout must not act on a scratch one.
_SETTINGS = (
    "color.grep=false",
    "color.ui=false",
    "core.bare=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.safecrlf=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.untrackedCache=false",
    "submodule.recurse=false",
)
_IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "tddbot"), ("EMAIL", "tddbot@localhost"))
}


class Entry(NamedTuple):
    mode: str
    blob: str


Overlay = Mapping[str, Entry | bytes | None]
"""Files to put in place of a commit's own. None removes one."""


class Repository:
    def __init__(self, git_dir: Path, scratch: Path) -> None:
        self.git_dir = git_dir
        self.scratch = scratch
        self._new_objects = scratch / "objects"
        self._env = {name: value for name, value in os.environ.items() if name not in GIT_LOCATIONS}
        self._env |= {"GIT_DIR": str(git_dir), "GIT_OPTIONAL_LOCKS": "0", **_IDENTITY}
        (self._new_objects / "info").mkdir(parents=True, exist_ok=True)
        self._common = Path(self.text("rev-parse", "--path-format=absolute", "--git-common-dir"))
        (self._new_objects / "info/alternates").write_bytes(bytes(self._common / "objects") + b"\n")
        self._env["GIT_OBJECT_DIRECTORY"] = str(self._new_objects)
        self._files: dict[str, dict[str, Entry]] = {}
        self._blobs: dict[str, bytes] = {}

    @property
    def object_stores(self) -> tuple[Path, Path]:
        return self._new_objects, self._common / "objects"

    def git(
        self,
        *args: str,
        stdin: bytes = b"",
        folder: Path | None = None,
        index: Path | None = None,
        allowed: int = 0,
    ) -> bytes:
        """`folder` is the work tree. Its own .git is never read, since its code may have written there."""
        env = self._env | {"GIT_WORK_TREE": str(folder or self.scratch)}
        env["GIT_INDEX_FILE"] = str(index or self.scratch / "no-index")
        argv = ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), *args]
        done = subprocess.run(argv, input=stdin, cwd=folder or self.scratch, env=env, capture_output=True)
        if done.returncode not in (0, allowed):
            said = done.stderr.decode(errors="replace").strip()
            raise CannotJudge(GIT_FAILED.finding(f"git {args[0]} failed: {said}"))
        return done.stdout

    def text(
        self, *args: str, stdin: bytes = b"", folder: Path | None = None, index: Path | None = None
    ) -> str:
        return os.fsdecode(self.git(*args, stdin=stdin, folder=folder, index=index)).removesuffix("\n")

    def paths(self, *args: str, folder: Path | None = None, index: Path | None = None) -> list[str]:
        return self.text(args[0], "-z", *args[1:], folder=folder, index=index).split("\0")[:-1]

    def new_index(self, tree: str | None = None) -> Path:
        index = self.scratch / f"index-{uuid.uuid4().hex}"
        if tree:
            self.git("read-tree", tree, index=index)
        return index

    def has(self, commit: str) -> bool:
        return bool(self.git("rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}", allowed=1))

    def files(self, commit: str) -> dict[str, Entry]:
        if commit not in self._files:
            rows = (row.partition("\t") for row in self.paths("ls-tree", "-r", "--full-tree", commit))
            self._files[commit] = {path: Entry(*facts.split()[::2]) for facts, _, path in rows}
        return self._files[commit]

    def load(self, blobs: Iterable[str]) -> None:
        """Fetch many blobs with one process, ahead of `read`."""
        if not (wanted := list(set(blobs) - self._blobs.keys())):
            return
        output, position = self.git("cat-file", "--batch", stdin="\n".join(wanted).encode()), 0
        for blob in wanted:
            start = output.index(b"\n", position) + 1
            header = output[position:start].split()
            size = int(header[2]) if len(header) == 3 else -1  # a submodule's commit is "missing"
            self._blobs[blob], position = output[start : start + size], start + size + 1

    def read(self, commit: str, path: str) -> bytes | None:
        entry = self.files(commit).get(path)
        return self.blob(entry.blob) if entry else None

    def blob(self, blob: str) -> bytes:
        self.load([blob])
        return self._blobs[blob]

    def overlaid(self, commit: str, overlay: Overlay) -> str:
        """The id of a commit's tree with some files replaced."""
        if not overlay:
            return commit
        rows = []
        # Removals go first, so that a file can take the place of a folder.
        for path, entry in sorted(overlay.items(), key=lambda item: item[1] is not None):
            if isinstance(entry, bytes):
                mode = self.files(commit).get(path, Entry("100644", "")).mode
                entry = Entry(mode, self.text("hash-object", "-w", "--stdin", stdin=entry))
            mode, blob = entry or ("0", "0" * len(commit))
            rows.append(f"{mode} {blob}\t{path}\0")
        index = self.new_index(commit)
        self.git("update-index", "-z", "--index-info", stdin=os.fsencode("".join(rows)), index=index)
        tree = self.text("write-tree", "--missing-ok", index=index)
        index.unlink()
        return tree

    def checkout(self, commit: str, folder: Path) -> Path:
        """Write a commit's files into a new folder, and return the index that tracks them."""
        folder.mkdir(parents=True, exist_ok=True)
        index = self.new_index()
        self.git("read-tree", "--reset", "-u", commit, folder=folder, index=index)
        self._lend_history(commit, folder / ".git", index)
        return index

    def _lend_history(self, commit: str, git_dir: Path, index: Path) -> None:
        """Builds read their version from tags, and some tests call git."""
        (git_dir / "refs").mkdir(parents=True)
        (git_dir / "objects/info").mkdir(parents=True)
        (git_dir / "objects/info/alternates").write_text(f"{self._new_objects}\n")
        (git_dir / "HEAD").write_text(f"{commit}\n")
        tags = self.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        (git_dir / "packed-refs").write_bytes(tags)
        shutil.copy(index, git_dir / "index")
        if (self._common / "shallow").exists():
            shutil.copy(self._common / "shallow", git_dir)

    def untracked(self, folder: Path, commit: str) -> list[str]:
        """What a checkout holds beyond its commit. A wholly untracked folder is one entry, ending in /."""
        return self.paths("ls-files", "--others", "--directory", folder=folder, index=self.new_index(commit))
