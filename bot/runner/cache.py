"""Evidence that `tddbot check` has gathered, kept for as long as nothing that it rests on changes."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path

from pydantic import ValidationError

import bot
from bot.rules.evidence import Evidence
from bot.rules.jobs import JobOrder, JobReport
from bot.rules.model import Model, digest
from bot.runner import process
from bot.runner.clone import Clone
from bot.runner.host import Launch
from bot.runner.leftovers import CACHES, is_not_needed

MAX_ENTRIES = 200
MAX_STAMPS = 50_000
"""With more untracked files than this, nothing is kept."""
_VERSIONS = {
    ("py",): ("python3", "-ISc", "import sys; print(sys.executable, sys.version)"),
    ("js", "mjs", "cjs", "ts"): ("node", "--version"),
    ("go",): ("go", "version"),
    ("rs",): ("cargo", "--version"),
    ("java", "kt"): ("java", "-version"),
}
_VERSION_SECONDS = 10
_SHELL_STATE = {"_", "OLDPWD", "PWD", "SHLVL"}


class _Entry(Model):
    report: str
    commits: list[str]
    relied_on: list[str]
    stamp: str


class Cache:
    """Commits count by their trees, so a new message costs nothing."""

    def __init__(self, clone: Clone) -> None:
        self._repository = clone.repository
        self._folder = Path(
            os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser(), "tddbot/evidence"
        )
        head = clone.commit("HEAD")
        surroundings = list(islice(_surroundings(clone, head), MAX_STAMPS))
        self._is_usable = len(surroundings) < MAX_STAMPS
        variables = (f"{name}={value}" for name, value in os.environ.items() if name not in _SHELL_STATE)
        self._setting = digest(
            str(clone.folder), _stamp(surroundings), *_toolchains(clone, head), *sorted(variables)
        )

    def recall(self, order: JobOrder) -> JobReport | None:
        file, commits = self._place(order)
        with suppress(OSError, ValidationError):
            entry = _Entry.model_validate_json(file.read_bytes())
            if entry.stamp == _stamp(entry.relied_on):
                names = dict(zip(entry.commits, commits, strict=True))
                return JobReport.model_validate_json(_renamed(entry.report, names))
        return None

    def keep(self, order: JobOrder, report: JobReport, relied_on: Iterable[str]) -> None:
        """A cache that cannot be written costs only time."""
        (file, commits), paths = self._place(order), sorted(relied_on)
        with suppress(OSError, ValueError):
            file.unlink(missing_ok=True)
            if self._is_usable and isinstance(report.outcome, Evidence) and not report.outcome.interruption:
                entry = _Entry(
                    report=report.model_dump_json(), commits=commits, relied_on=paths, stamp=_stamp(paths)
                )
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                file.write_text(entry.model_dump_json(), encoding="utf-8")
                for old in sorted(self._folder.iterdir(), key=os.path.getmtime)[:-MAX_ENTRIES]:
                    old.unlink()

    def _place(self, order: JobOrder) -> tuple[Path, list[str]]:
        """The file for an order's report, and the commits that it may name."""
        listing = ("rev-list", "--topo-order", "--no-commit-header", "--format=%H %T %P")
        history = self._repository.text(*listing, f"{order.base}..{order.head}")
        commits = [row.split()[0] for row in history.splitlines()]
        nameless = {commit: str(number) for number, commit in enumerate(commits)}
        return self._folder / digest(
            self._setting, _renamed(history + order.model_dump_json(), nameless)
        ), commits


def _renamed(text: str, commits: dict[str, str]) -> str:
    return re.sub("[0-9a-f]{40,64}", lambda found: commits.get(found[0], found[0]), text)


def _stamp(paths: Iterable[str | Path]) -> str:
    stamps = []
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)  # noqa: PTH116
            stamps.append(f"{path} {status.st_size} {status.st_mtime_ns}")
    return digest(*stamps)


def _toolchains(clone: Clone, head: str) -> Iterator[str]:
    """A version manager can put another one behind the same program."""
    suffixes = {path.rpartition(".")[2] for path in clone.repository.files(head)}
    for argv in (argv for kinds, argv in _VERSIONS.items() if suffixes.intersection(kinds)):
        yield process.run(Launch(argv, clone.folder, os.environ), _VERSION_SECONDS).output


def _surroundings(clone: Clone, head: str) -> Iterator[Path]:
    """tddbot itself, the folders of programs, and what the checkout holds for the tests that git does not."""
    own = Path(bot.__file__).parent
    for part in ("rules", "runner"):
        yield from _files(own / part)
    yield from map(Path, os.get_exec_path())
    # An environment counts even if nothing ignores it.
    untracked = clone.repository.untracked(clone.folder, head)
    environments = (path for path in untracked if is_not_needed(clone.folder / path))
    for path in sorted({*environments, *clone.installed().untracked}):
        yield from _files(clone.folder / path)


def _files(path: Path) -> Iterator[Path]:
    """Of an environment, only the top is looked at: an install changes that."""
    if any(fnmatch(path.name, pattern) for pattern in (*CACHES, ".git")):
        return
    if not path.is_dir():
        yield path
    elif is_not_needed(path):
        yield from sorted(path.iterdir())
    else:
        for inner in sorted(path.iterdir()):
            yield from _files(inner)
