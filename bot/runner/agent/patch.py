"""An agent's changes as `Edit`s: within limits, free of its keys, and each with what it is to the referee."""

import base64
import os
import re
import stat
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from bot.rules.agent.jobs import MAX_FILES, MAX_PATCH_BYTES, Edit
from bot.rules.config import Config
from bot.runner.agent.keys import Keys
from bot.runner.agent.worktree import MAX_READ_BYTES, WorkTree
from bot.runner.change.files import Change
from bot.runner.change.pairing import Pairing
from bot.runner.change.source import Source
from bot.runner.cycles.red import working_code
from bot.runner.git import SUBMODULE, SYMLINK, Repository
from bot.runner.host import Side
from bot.runner.suites import find_suites
from bot.runner.syntax.module import Unit

_EXECUTABLE = "100755"
# Names that some file system takes for .git.
_GIT_FOLDER = re.compile(r"(?:^|/)(?:\.git|git~1)[. ]*(?:[/:]|$)", re.IGNORECASE)


class Refused(Exception):
    def __init__(self, ending: Literal["too_large", "unfit", "leaked_key"], reason: str) -> None:
        super().__init__(reason)
        self.ending = ending


@dataclass(frozen=True)
class Patch:
    tree: str
    files: dict[str, bytes | None]
    """None for one that is removed."""


def take(work: WorkTree, paths: Collection[str], keys: Keys) -> Patch:
    """Raises Refused."""
    repository = work.repository
    before = repository.files(work.commit)
    _check_paths(work, paths, keys)
    too_large = Refused("too_large", f"The changed files come to more than {MAX_PATCH_BYTES:,} bytes.")
    if sum(work.now[path].size for path in paths if path in work.now) > MAX_READ_BYTES:
        raise too_large

    tree = work.tree_with(paths)
    after = repository.files(tree)
    changed = sorted(path for path in {*before, *after} if before.get(path) != after.get(path))
    if len(changed) > MAX_FILES:
        raise Refused("too_large", f"{len(changed):,} files are changed, and the limit is {MAX_FILES}.")
    repository.load(after[path].blob for path in changed if path in after)
    files = {path: repository.read(tree, path) for path in changed}
    if sum(len(content or b"") for content in files.values()) > MAX_PATCH_BYTES:
        raise too_large
    for path, content in files.items():
        if keys.are_in(content or b""):
            raise Refused("leaked_key", f"{path} holds the text of a key.")
    return Patch(tree, files)


def _check_paths(work: WorkTree, paths: Collection[str], keys: Keys) -> None:
    before = work.repository.files(work.commit)
    submodules = tuple(f"{path}/" for path, entry in before.items() if entry.mode == SUBMODULE)
    for path in paths:
        if keys.are_in(os.fsencode(path)):
            raise Refused("leaked_key", "A file's name holds the text of a key.")
        if not path.isprintable() or "\\" in path or _GIT_FOLDER.search(path):
            raise Refused("unfit", f"The path {path} cannot be committed.")
        was_link = path in before and before[path].mode == SYMLINK
        if was_link or (path in work.now and not stat.S_ISREG(work.now[path].mode)):
            raise Refused("unfit", f"{path} is a link, or is not a plain file.")
        if f"{path}/".startswith(submodules):
            raise Refused("unfit", f"{path} belongs to a submodule.")


def edits_of(patch: Patch, repository: Repository, head: str, config: Config) -> tuple[Edit, ...]:
    change = Change(repository, head, patch.tree, find_suites(repository, head, patch.tree, config), config)
    code, tests, in_tests = working_code(change), _with_altered_tests(change), change.changed("test")
    return tuple(
        Edit(
            path=path,
            content=None if content is None else base64.b64encode(content).decode(),
            is_executable=content is not None and change.files["head"][path].mode == _EXECUTABLE,
            role="test" if path in in_tests else change.roles.of(path),
            changes_code=path in code,
            changes_tests=path in tests,
        )
        for path, content in patch.files.items()
    )


def _with_altered_tests(change: Change) -> set[str]:
    """To add a test is not to alter one. Nor is it to move, reformat or rename one."""

    def units(side: Side) -> list[Unit]:
        return [*change.units(side, "test"), *(u for u in change.units(side, "source") if u.inline_test)]

    pairing = Pairing(units("base"), units("head"), change.moves, Source(change).renames)
    altered = [*pairing.removed, *(pairing.old_of[unit] for unit in pairing.edited)]
    unread = [path for path in change.changed("test") if not change.module("base", path)]
    return {*(unit.module.path for unit in altered), *unread, *change.settings} & change.files["base"].keys()
