"""The changed files of one base and head, and the mixtures of the two that experiments run on."""

from collections.abc import Collection, Iterable
from functools import cached_property

from bot.rules.config import Config
from bot.rules.evidence import Subject
from bot.rules.model import digest
from bot.runner.adapters import adapter_named
from bot.runner.adapters.base import Suite
from bot.runner.change.roles import Role, Roles
from bot.runner.change.support import imported_tooling, named_like_tests, stray_support
from bot.runner.git import SUBMODULE, SYMLINK, Entry, Overlay, Repository
from bot.runner.host import Side
from bot.runner.suites import owners
from bot.runner.syntax import language_of, parse
from bot.runner.syntax.module import Module, Unit

MAX_TRACED = 20


class Change:
    def __init__(
        self, repository: Repository, base: str, head: str, suites: list[Suite], config: Config
    ) -> None:
        self.repository, self.suites, self.config = repository, suites, config
        self.commits: dict[Side, str] = {"base": base, "head": head}
        self.files: dict[Side, dict[str, Entry]] = {
            "base": repository.files(base),
            "head": repository.files(head),
        }
        entries = self.files["base"] | self.files["head"]
        self.known_paths = {path for path, entry in entries.items() if entry.mode != SUBMODULE}
        """The files of either side. A submodule is none, since its content comes from the checkout."""
        self.paths = sorted(p for p in entries if self.files["base"].get(p) != self.files["head"].get(p))
        self._modules: dict[tuple[str, str], Module | None] = {}
        self._is_run: dict[str, bool] = {}
        self.learn_test_files(())
        self.load(path for path in self.paths if language_of(path))

    def learn_test_files(self, reported: Collection[str]) -> None:
        generated = [artifact.path for artifact in self.config.artifact.values() if artifact.generated]
        self.roles = Roles(self.suites, self.known_paths, reported, [*self.config.bot.vendored, *generated])
        self.roles.support = stray_support(self)
        self.roles.used = {
            *imported_tooling(self),
            *named_like_tests(self),
            *(path for path in self.paths if self.roles.may_be_data(path) and self.is_named_in_source(path)),
        }
        self._roles = {path: self.roles.of(path) for path in self.paths}
        self._mixtures: dict[str, Overlay] = {}
        for path in self.changed("data")[:MAX_TRACED]:
            readers = {self.roles.of(reader) for reader in self.readers(path)}
            if "test" in readers and "source" not in readers:
                self._roles[path] = "test"

    def is_named_in_source(self, path: str) -> bool:
        return any(self.roles.of(reader) == "source" for reader in self.readers(path))

    def readers(self, path: str) -> list[str]:
        """The files that name this one in a string."""
        name = path.rpartition("/")[2]
        return self.mentioning("head", [f"{lead}{name}{quote}" for quote in "\"'" for lead in (quote, "/")])

    def changed(self, *roles: Role) -> list[str]:
        return [path for path, role in self._roles.items() if role in roles]

    @cached_property
    def moves(self) -> dict[str, str]:
        """From a path on the base to the one that it has on the head."""
        if all(path in self.files["head"] for path in self.paths):
            return {}
        options = ("-r", "--name-status", "--find-renames", "--diff-filter=R")
        rows = self.repository.paths("diff-tree", *options, self.commits["base"], self.commits["head"])
        return dict(zip(rows[1::3], rows[2::3], strict=True))

    def load(self, paths: Iterable[str]) -> None:
        wanted = set(paths)
        self.repository.load(
            files[path].blob for files in self.files.values() for path in wanted if path in files
        )

    def read(self, side: Side, path: str) -> bytes | None:
        entry = self.files[side].get(path)
        return self.repository.blob(entry.blob) if entry and entry.mode not in (SUBMODULE, SYMLINK) else None

    def module(self, side: Side, path: str) -> Module | None:
        """The same object for both sides if the file has not changed."""
        if path not in self.files[side] or not language_of(path):
            return None
        key = path, self.files[side][path].blob
        if key not in self._modules:
            self._modules[key] = parse(path, self.read(side, path))
        return self._modules[key]

    def units(self, side: Side, *roles: Role) -> list[Unit]:
        modules = (self.module(side, path) for path in self.changed(*roles))
        return [unit for module in modules if module for unit in module.units]

    def is_run(self, path: str) -> bool:
        """Whether some suite can run probes and mutants in this file."""
        if path not in self._is_run:
            language = language_of(path)
            adapters = (adapter_named(suite.project.adapter) for suite in owners(path, self.suites))
            self._is_run[path] = language is not None and any(
                language.name in one.languages for one in adapters
            )
        return self._is_run[path]

    def subject(self, path: str) -> Subject:
        entries = (str(files.get(path)) for files in self.files.values())
        return Subject(name=path, path=path, content=digest(*entries))

    def mentioning(self, side: Side, words: Collection[str]) -> list[str]:
        """The files that contain any of these."""
        if not words:
            return []
        commit = self.commits[side]
        listing = self.repository.git(
            "grep", "-lzIF", "-f", "-", commit, stdin="\n".join(words).encode(errors="replace"), allowed=1
        )
        return [
            row.removeprefix(f"{commit}:")
            for row in listing.decode(errors="surrogateescape").split("\0")[:-1]
        ]

    @cached_property
    def settings(self) -> list[str]:
        """The files in which a test runner's settings differ."""
        small = [path for path in self.paths if self.roles.settings(path, b"[")]
        steering = self.roles.settings
        return [p for p in small if steering(p, self.read("base", p)) != steering(p, self.read("head", p))]

    def from_base(self, paths: Iterable[str]) -> dict[str, Entry | bytes | None]:
        return {path: self.files["base"].get(path) for path in paths}

    def base_source(self) -> Overlay:
        """The head's tests on the base's source."""
        if "source" not in self._mixtures:
            runnable = (p for p in self.changed("tooling") if language_of(p) and p not in self.settings)
            paths = [*self.changed("source", "data"), *runnable]
            self._mixtures["source"] = self.from_base(paths) | self._grafts(code="base", tests="head")
        return self._mixtures["source"]

    def base_tests(self) -> Overlay:
        """The base's tests and runner settings on the head's source."""
        if "tests" not in self._mixtures:
            paths = [*self.changed("test"), *self.settings]
            self._mixtures["tests"] = self.from_base(paths) | self._grafts(code="head", tests="base")
        return self._mixtures["tests"]

    def _grafts(self, code: Side, tests: Side) -> dict[str, bytes]:
        grafts = {}
        for path in self.changed("source"):
            kept, donor = self.module(code, path), self.module(tests, path)
            if kept and donor and any(unit.inline_test for unit in (*kept.units, *donor.units)):
                grafts[path] = kept.language.graft(kept, donor).encode()
        return grafts


def subject_of(unit: Unit, line: int | None = None) -> Subject:
    return Subject(
        name=unit.title, path=unit.module.path, line=line or unit.line, content=digest(unit.fingerprint())
    )
