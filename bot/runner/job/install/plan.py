"""Which commands install a checkout, and when two commits can share one installation."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from bot.rules.config import Config
from bot.rules.findings import CannotJudge
from bot.rules.job_problems import INSTALL_FAILED
from bot.runner.job.install.node import is_node, node_steps, workspace_of
from bot.runner.job.install.python import is_python, python_steps
from bot.runner.job.install.steps import Root, Step

_INSTALL_INPUTS = (
    *("pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "uv.toml", "poetry.lock", "poetry.toml"),
    *(
        "*requirements*.txt",
        "requirements/*.txt",
        "*constraints*.txt",
        ".python-version",
        "Pipfile*",
        "tox.ini",
    ),
    *("package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc", "pnpm-*.yaml", "patches/*.patch"),
    *("yarn.lock", ".yarnrc*", "go.mod", "go.sum", "go.work*", "Cargo.toml", "Cargo.lock", "rust-toolchain*"),
    *("Gemfile*", "composer.json", "composer.lock", "pom.xml", "*.gradle", "*.gradle.kts", ".gitmodules"),
    # Extensions are compiled at install, so the head's build of one would hide what the base did.
    *("*.c", "*.cc", "*.cpp", "*.h", "*.hpp", "*.pyx", "*.pxd", "meson.build", "CMakeLists.txt"),
)
_PYTHON_TESTS = ("test_*.py", "*_test.py")


def plan(checkout: Path, files: Collection[str], config: Config, tools: Path) -> list[tuple[Path, Step]]:
    """Each step with the folder to run it in. `files` are the paths that git holds."""
    if config.bot.install is not None:
        own = Step(["bash", "-e", "-o", "pipefail", "-c", config.bot.install])
        return [(checkout, own)] if config.bot.install.strip() else []

    top = Root(checkout, checkout, tools)
    roots = list(dict.fromkeys([top, *_project_roots(top, config)]))
    named = {checkout / project.root for project in config.project.values() if project.adapter == "pytest"}
    # Tests with no manifest at all still need pytest.
    if not config.project and any(_matches(path, _PYTHON_TESTS) for path in files):
        named.add(checkout)

    steps: list[tuple[Path, Step]] = []
    for root in roots:
        if is_python(root) or root.folder in named:
            steps += [(root.folder, step) for step in python_steps(root)]
        if root.has("go.mod", "go.work"):
            steps.append((root.folder, Step(["go", "mod", "download", "-modcacherw"])))
        if root.has("Cargo.toml"):
            steps.append((root.folder, Step(["cargo", "fetch"])))
    for root in dict.fromkeys(workspace_of(root) for root in roots if is_node(root)):
        steps += [(root.folder, step) for step in node_steps(root)]
    return steps


def installs_alike(base: Mapping[str, object], head: Mapping[str, object], config: Config) -> bool:
    """Given each side's files, whether nothing differs that the install step is known to read."""
    if config.bot.install is not None and not config.bot.install.strip():
        return True
    scripts = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", config.bot.install or "")}
    if "make" in scripts:
        scripts.add("Makefile")
    changed = (path for path in base.keys() | head.keys() if base.get(path) != head.get(path))
    return not any(path in scripts or _matches(path, _INSTALL_INPUTS) for path in changed)


def _project_roots(top: Root, config: Config) -> Iterator[Root]:
    for name, project in config.project.items():
        folder = (top.folder / project.root).resolve()
        if not folder.is_relative_to(top.folder):
            message = f"The root of [project.{name}], {project.root}, is outside the repository."
            raise CannotJudge(INSTALL_FAILED.finding(message, fix="Make it a folder of the repository."))
        # A project may exist on one side only.
        if folder.is_dir():
            yield replace(top, folder=folder)


def _matches(path: str, patterns: Collection[str]) -> bool:
    return any(PurePosixPath(path).match(pattern) for pattern in patterns)
