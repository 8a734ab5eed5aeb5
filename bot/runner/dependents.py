"""Which suites a change affects: those that own its files, and those that depend on them."""

import re
from collections.abc import Collection

from bot.rules.config import Artifact, Config
from bot.rules.patterns import matches
from bot.runner.adapters import adapter_named
from bot.runner.adapters.base import Suite
from bot.runner.change.files import Change
from bot.runner.suites import owners

_OWN_NAME = re.compile(r"""^\s*(?:"?name"?\s*[:=]\s*["']|module\s+)([\w@./-]+)""", re.MULTILINE)


def affected(change: Change) -> list[Suite]:
    """A file that no project owns may matter to any of them, unless it is documentation."""
    suites, config = change.suites, change.config
    made = [artifact.path for artifact in config.artifact.values()]
    paths = [
        p for p in change.paths if owners(p, suites) or not (change.roles.of(p) == "docs" or matches(p, made))
    ]
    projects = {suite.owner for path in paths for suite in owners(path, suites) or suites}
    swept = {suite.owner for suite in suites if suite.project.in_close_sweep}
    while more := (_dependents(change, projects) & swept) - projects:
        projects |= more
    return [suite for suite in suites if suite.owner in projects] or suites


def _dependents(change: Change, projects: Collection[str]) -> set[str]:
    changed = [suite for suite in change.suites if suite.owner in projects]
    if not change.config.project:
        # Nothing says which detected projects depend on which, so those of one language go together.
        spoken = {adapter_named(suite.project.adapter).languages for suite in changed}
        return {s.owner for s in change.suites if adapter_named(s.project.adapter).languages in spoken}
    artifacts = touched_artifacts(change.config, projects, change.paths).values()
    names = {
        name
        for suite in changed
        for text in _manifests(change, suite)
        for name in _OWN_NAME.findall(text)[:1]
    }
    requiring = (
        s for s in change.suites if names & set(re.findall(r"[\w@./-]+", " ".join(_manifests(change, s))))
    )
    return {*(name for artifact in artifacts for name in artifact.consumed_by), *(s.owner for s in requiring)}


def _manifests(change: Change, suite: Suite) -> list[str]:
    names = (*adapter_named(suite.project.adapter).manifests, "requirements.txt")
    return [
        text.decode(errors="replace") for name in names if (text := change.read("head", suite.root + name))
    ]


def touched_artifacts(
    config: Config, projects: Collection[str], paths: Collection[str]
) -> dict[str, Artifact]:
    """Those that have changed, or whose chain of producers has. Each comes after its producer."""
    touched: dict[str, Artifact] = {}
    while more := {
        name: artifact
        for name, artifact in config.artifact.items()
        if name not in touched
        and (
            artifact.produced_by in (*projects, *(f"artifact.{other}" for other in touched))
            or any(matches(path, [artifact.path]) for path in paths)
        )
    }:
        touched |= more
    return touched
