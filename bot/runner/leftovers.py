"""Files that git does not hold: which of them a scratch tree needs, and bringing those along."""

import os
import shutil
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from bot.runner.host import Installed

MAX_COPIED_BYTES = 500_000_000

CACHES = ("__pycache__", ".*_cache", ".cache", ".hypothesis", ".coverage", ".DS_Store")
ENVIRONMENTS = (".venv", "venv", ".tox", ".nox", ".direnv", "node_modules", "/target")
NEVER_COMMITTED = (*CACHES, *ENVIRONMENTS, "*.egg-info")
_JVM = ("pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_NOT_NEEDED = (*CACHES, *ENVIRONMENTS, "*.pyc", ".git", ".idea", ".vscode", "htmlcov", "_build")


def bring_along(installed: Installed, folder: Path, unwanted: Callable[[str], bool]) -> list[str]:
    """Copy generated modules, built extensions and the like into a scratch tree, and return where they are.

    They are copies so that tests cannot write to the user's checkout. Past the size limit, files are linked.
    """
    room = MAX_COPIED_BYTES
    brought = [path.rstrip("/") for path in installed.untracked if not is_not_needed(installed.folder / path)]
    pending = list(brought)
    while pending:
        path = pending.pop()
        source, target = installed.folder / path, folder / path
        if is_not_needed(source) or unwanted(path) or not target.parent.resolve().is_relative_to(folder):
            continue
        if source.is_dir() and not source.is_symlink():
            pending += [str(PurePosixPath(path, child.name)) for child in source.iterdir()]
        elif not os.path.lexists(target) and (source.is_symlink() or source.is_file()):
            target.parent.mkdir(parents=True, exist_ok=True)
            if (size := source.lstat().st_size) > room:
                target.symlink_to(source)
            else:
                shutil.copy2(source, target, follow_symlinks=False)
                room -= size
    return brought


def is_not_needed(source: Path) -> bool:
    if any(fnmatch(source.name, pattern) for pattern in _NOT_NEEDED):
        return True
    # Maven and Gradle would run the classes of tests that are gone, or take old results for new.
    if source.name in ("target", "build", ".gradle") and any(
        map(os.path.lexists, map(source.with_name, _JVM))
    ):
        return True
    # Virtual environments, conda environments and build caches (cargo's, for one) mark themselves.
    return any(os.path.lexists(source / mark) for mark in ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"))
