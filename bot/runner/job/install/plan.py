"""Which commands install a checkout, and when two commits can share one installation."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from bot.rules.config import Config, Project
from bot.rules.findings import CannotJudge
from bot.rules.job_problems import INSTALL_FAILED
from bot.runner.adapters import adapter_named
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


def plan(top: Root, projects: Collection[Project], own_command: str | None) -> list[tuple[Path, Step]]:
    """Each step with the folder to run it in."""
    if own_command is not None:
        own = Step(in_shell(own_command))
        return [(top.folder, own)] if own_command.strip() else []
    # Projects that share a manifest are installed once.
    installs = dict.fromkeys(install for project in projects for install in _installs(top, project))
    return [(root.folder, step) for root, steps in installs for step in steps(root)]


def in_shell(command: str) -> list[str]:
    """For a command line from tdd.toml."""
    return ["bash", "-e", "-o", "pipefail", "-c", command]


def _installs(top: Root, project: Project) -> Iterator[tuple[Root, Callable[[Root], list[Step]]]]:
    folder = (top.folder / project.root).resolve()
    if not folder.is_relative_to(top.folder):
        message = f"The project root {project.root} is outside the repository."
        raise CannotJudge(INSTALL_FAILED.finding(message, fix="Make it a folder of the repository."))
    # A project may exist on one side only.
    if not folder.is_dir():
        return
    here, needed = replace(top, folder=folder), adapter_named(project.adapter).languages

    def nearest(language: str, fits: Callable[[Root], bool]) -> Root | None:
        # An adapter that names no language may run anything, and gets all that its folder has a manifest for.
        return next(filter(fits, (here, *here.above)), None) if language in needed or not needed else None

    # Tests with no manifest at all still need pytest.
    if needed == ("python",) or nearest("python", is_python):
        yield here if is_python(here) else top, python_steps
    if root := nearest("javascript", is_node):
        yield workspace_of(root), node_steps
    if root := nearest("go", lambda root: root.has("go.mod", "go.work")):
        yield root, _go_steps
    if root := nearest("rust", lambda root: root.has("Cargo.toml")):
        yield root, _cargo_steps


def _go_steps(_: Root) -> list[Step]:
    return [Step(["go", "mod", "download", "-modcacherw"])]


def _cargo_steps(_: Root) -> list[Step]:
    return [Step(["cargo", "fetch"])]


def installs_alike(base: Mapping[str, object], head: Mapping[str, object], config: Config) -> bool:
    """Given each side's files, whether nothing differs that the install step is known to read."""
    if config.bot.install is not None and not config.bot.install.strip():
        return True
    scripts = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", config.bot.install or "")}
    if "make" in scripts:
        scripts.add("Makefile")
    changed = (path for path in base.keys() | head.keys() if base.get(path) != head.get(path))
    return not any(path in scripts or _matches(path, _INSTALL_INPUTS) for path in changed)


def _matches(path: str, patterns: Collection[str]) -> bool:
    return any(PurePosixPath(path).match(pattern) for pattern in patterns)
