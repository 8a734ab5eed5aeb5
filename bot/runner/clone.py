"""The user's own clone: its refs, its uncommitted work and its ignored files."""

import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from bot.rules.findings import CannotJudge, UsageError
from bot.rules.problems import NO_MERGE_BASE, NOT_A_REPOSITORY, UNKNOWN_REF
from bot.runner.git import SUBMODULE, Repository
from bot.runner.host import Installed
from bot.runner.leftovers import NEVER_COMMITTED


class Clone:
    def __init__(self, inside: Path, scratch: Path) -> None:
        if not shutil.which("git"):
            raise UsageError(NOT_A_REPOSITORY.finding("git is not on PATH.", fix="Install git."))
        argv = ["git", "rev-parse", "--absolute-git-dir", "--show-toplevel"]
        done = subprocess.run(argv, cwd=inside, capture_output=True, text=True, errors="surrogateescape")
        if done.returncode:
            message = f"{inside} is not inside a git clone."
            raise UsageError(NOT_A_REPOSITORY.finding(message, detail=done.stderr.strip()))
        git_dir, folder = done.stdout.splitlines()
        self.folder = Path(folder)
        self.repository = Repository(Path(git_dir), scratch)
        # A copy, so that git can skip unchanged files without writing to the user's index.
        self._index = self.repository.new_index()
        if (index := Path(git_dir, "index")).exists():
            shutil.copy2(index, self._index)

    def _find(self, ref: str) -> str | None:
        try:
            return self.repository.text("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        except CannotJudge:
            return None

    def commit(self, ref: str) -> str:
        if found := self._find(ref):
            return found
        if ref == "HEAD":
            raise UsageError(UNKNOWN_REF.finding("This clone has no commit yet.", fix="Make a first commit."))
        fix = f"Did you mean origin/{ref}?" if self._find(f"origin/{ref}") else None
        raise UsageError(UNKNOWN_REF.finding(f"{ref!r} names no commit in this clone.", fix=fix))

    def default_branch(self) -> str:
        declared = self.repository.text(
            "for-each-ref", "--format=%(symref:short)", "refs/remotes/origin/HEAD"
        )
        usual = [prefix + name for name in ("main", "master", "trunk") for prefix in ("origin/", "")]
        if found := next((ref for ref in [*declared.split(), *usual] if self._find(ref)), None):
            return found
        self.commit("HEAD")
        raise UsageError(UNKNOWN_REF.finding("The default branch is not known.", fix="Name it with --base."))

    def merge_base(self, base: str, head: str) -> str:
        try:
            return self.repository.text("merge-base", base, head)
        except CannotJudge:
            raise UsageError(NO_MERGE_BASE.finding("The base and the head share no commit.")) from None

    def with_uncommitted_work(self, ignored: Iterable[str]) -> str:
        """HEAD, or a scratch commit on top of it that holds the work tree."""
        head, repository = self.commit("HEAD"), self.repository
        index = repository.new_index()
        if self._index.exists():
            shutil.copy2(self._index, index)
        unwanted = [f"--exclude={name}" for name in (*NEVER_COMMITTED, *ignored)]
        new = repository.git(
            "ls-files", "-z", "--others", "--exclude-standard", *unwanted, folder=self.folder, index=index
        )
        repository.git("add", "--update", folder=self.folder, index=index)
        repository.git("update-index", "--add", "-z", "--stdin", stdin=new, folder=self.folder, index=index)
        tree = repository.text("write-tree", index=index)
        if tree == repository.text("rev-parse", f"{head}^{{tree}}"):
            return head
        return repository.text("commit-tree", "--no-gpg-sign", "-p", head, "-m", "Uncommitted work", tree)

    def installed(self) -> Installed:
        listing = ("ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
        ignored = self.repository.paths(*listing, folder=self.folder, index=self._index)
        files = self.repository.files(self.commit("HEAD"))
        submodules = [f"{path}/" for path, entry in files.items() if entry.mode == SUBMODULE]
        return Installed(self.folder, [*ignored, *submodules])
