"""A repository's test suites, declared or detected, and which of them a change affects."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from bot.rules.config import Config, Project
from bot.runner.adapters import BUILT_IN, adapter_named
from bot.runner.adapters.base import Suite
from bot.runner.git import Repository
from bot.runner.syntax import language_of

_NOT_PROJECTS = {
    "test",
    "tests",
    "testdata",
    "fixtures",
    "docs",
    "example",
    "examples",
    "vendor",
    "node_modules",
}


class Folder(Mapping[str, bytes]):
    """The files under one folder of a commit."""

    def __init__(self, repository: Repository, commit: str, root: str) -> None:
        self._repository = repository
        files = repository.files(commit).items()
        self._entries = {path.removeprefix(root): entry for path, entry in files if path.startswith(root)}

    def __getitem__(self, path: str) -> bytes:
        return self._repository.blob(self._entries[path].blob)

    def __contains__(self, path: object) -> bool:
        return path in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def find_suites(repository: Repository, base: str, head: str, config: Config) -> list[Suite]:
    if config.project:
        return [suite for name, project in config.project.items() for suite in _declared(name, project)]
    found = _detect(repository, head, config)
    before, after = repository.files(base), repository.files(head)
    # A suite does not go away because the head has deleted its tests, or has put another beside them.
    lost = [
        suite for suite in _detect(repository, base, config) if not _is_succeeded(suite, found, before, after)
    ]
    return [*found, *(_around(suite, found) for suite in lost)]


def _is_succeeded(suite: Suite, found: list[Suite], before: Collection[str], after: Collection[str]) -> bool:
    """Whether each of its test files lies in one of the head's suites, or has moved into one."""
    adapter, roots = adapter_named(suite.project.adapter), _rival_roots(suite, found)
    inside = [path for path in before if path.startswith(suite.root)]
    tests = [path for path in inside if adapter.is_test(path.removeprefix(suite.root))]
    code = (path for path in inside if (language := language_of(path)) and language.name in adapter.languages)
    arrived = {PurePosixPath(path).name for path in after if path not in before and path.startswith(roots)}
    return bool(roots) and all(
        path.startswith(roots) or (path not in after and PurePosixPath(path).name in arrived)
        for path in tests or code
    )


def _rival_roots(suite: Suite, others: list[Suite]) -> tuple[str, ...]:
    languages = adapter_named(suite.project.adapter).languages
    return tuple(s.root for s in others if adapter_named(s.project.adapter).languages == languages)


def _around(suite: Suite, others: list[Suite]) -> Suite:
    """Without the folders of the suites inside it."""
    inner = (root for root in _rival_roots(suite, others) if root.startswith(suite.root))
    return replace(suite, left_out=tuple(root.removeprefix(suite.root) for root in inner))


def _declared(name: str, project: Project) -> Iterator[Suite]:
    adapter_named(project.adapter)
    patterns = tuple(override.pattern for override in project.override)
    yield Suite(name, project, left_out=patterns)
    for index, override in enumerate(project.override):
        own = {
            "test_paths": (override.pattern,),
            "test_command": override.test_command,
            "collect_command": override.collect_command,
            "env": project.env | override.env,
            "lease": override.lease,
            "timeout": override.timeout or project.timeout,
        }
        yield Suite(f"{name} {override.pattern}", project.model_copy(update=own), name, patterns[:index])


def _detect(repository: Repository, commit: str, config: Config) -> list[Suite]:
    paths = [PurePosixPath(path) for path in repository.files(commit)]
    suites: list[Suite] = []
    ratio = config.bot.baseline_max_failure_ratio
    for name in BUILT_IN:
        adapter = adapter_named(name)
        marked = {
            p.parent for p in paths if p.name in adapter.manifests and _NOT_PROJECTS.isdisjoint(p.parts)
        }
        for folder in [*sorted(marked, key=lambda folder: (len(folder.parts), folder)), PurePosixPath()]:
            project = Project(root=str(folder), adapter=name, baseline_max_failure_ratio=ratio)
            suite = Suite(name if not folder.parts else f"{name} in {folder}", project)
            if suite.root.startswith(_rival_roots(suite, suites)):
                continue
            suite, files = _around(suite, suites), Folder(repository, commit, suite.root)
            # Around other suites, a stray test file is not enough to make one more.
            own = (path for path in files if path.startswith(("test/", "tests/")))
            if (not suite.left_out or any(map(adapter.is_test, own))) and adapter.detect(files):
                suites.append(suite)
    return suites


def owners(path: str, suites: Collection[Suite]) -> list[Suite]:
    """The suites with the longest root that holds the file, of those that can run its language."""
    language = language_of(path)
    holding = [suite for suite in suites if path.startswith(suite.root) and suite.runs(path)]
    able = [s for s in holding if language and language.name in adapter_named(s.project.adapter).languages]
    candidates = able or holding
    longest = max((len(suite.root) for suite in candidates), default=0)
    return [suite for suite in candidates if len(suite.root) == longest]
