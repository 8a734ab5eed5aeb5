"""An adapter on a scratch tree of a small project."""

from bot.rules.config import Project as Settings
from bot.runner.adapters import adapter_named
from bot.runner.adapters.base import Request, Suite, Test
from bot.runner.clone import Clone
from bot.runner.host import LocalHost
from bot.runner.tree import Tree
from tests.cli.project import Project


class Bench:
    def __init__(self, folder, name, files, installed=None, **settings):
        self.project = Project(folder / "project", {".gitignore": "node_modules\ndist\n", **files})
        if installed:
            installed(self.project)
        (folder / "scratch").mkdir()
        clone = Clone(self.project.folder, folder / "scratch")
        commit, host = clone.commit("HEAD"), LocalHost(clone.installed())
        self.tree = Tree(clone.repository, host, "head", commit, set(files), lambda _: False)
        self.adapter = adapter_named(name)(Suite("", Settings(root=".", adapter=name, **settings)), self.tree)

    def run(self, *tests, overlay=None, timeout=60, **options):
        """Each test is a file, followed by names, with `::` between."""
        self.tree.switch(overlay or {})
        asked = [Test("", file, tuple(names)) for file, *names in (test.split("::") for test in tests)]
        return self.adapter.run(Request(timeout, asked or None, **options))


def outcomes(run):
    return {
        f"{test}{f'[{variant}]' if variant else ''}": result.cause or result.status
        for test, variants in run.results.items()
        for variant, result in variants.items()
    }
