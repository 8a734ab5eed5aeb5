"""A repository's test suites, declared or detected, and which of them a change affects."""

from collections.abc import Collection, Iterator, Mapping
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
    found = _detect(repository, head)
    languages = {adapter_named(suite.project.adapter).languages for suite in found}
    # A suite does not go away because the head has deleted its tests.
    lost = [
        s for s in _detect(repository, base) if adapter_named(s.project.adapter).languages not in languages
    ]
    return [*found, *lost]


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


def _detect(repository: Repository, commit: str) -> list[Suite]:
    paths = [PurePosixPath(path) for path in repository.files(commit)]
    suites: list[Suite] = []
    for name in BUILT_IN:
        adapter = adapter_named(name)
        rivals = [s for s in suites if adapter_named(s.project.adapter).languages == adapter.languages]
        marked = {
            p.parent for p in paths if p.name in adapter.manifests and _NOT_PROJECTS.isdisjoint(p.parts)
        }
        for folder in [*sorted(marked, key=lambda folder: (len(folder.parts), folder)), PurePosixPath()]:
            suite = Suite(
                name if not folder.parts else f"{name} in {folder}", Project(root=str(folder), adapter=name)
            )
            overlaps = any(suite.root.startswith(s.root) or s.root.startswith(suite.root) for s in rivals)
            if not overlaps and adapter.detect(Folder(repository, commit, suite.root)):
                suites.append(suite)
                rivals.append(suite)
    return suites


def owners(path: str, suites: Collection[Suite]) -> list[Suite]:
    """The suites with the longest root that holds the file, of those that can run its language."""
    language = language_of(path)
    holding = [suite for suite in suites if path.startswith(suite.root) and suite.runs(path)]
    able = [s for s in holding if language and language.name in adapter_named(s.project.adapter).languages]
    candidates = able or holding
    longest = max((len(suite.root) for suite in candidates), default=0)
    return [suite for suite in candidates if len(suite.root) == longest]
