"""Python: a `.venv` that holds the project, editable, with its test dependencies and pytest."""

import configparser
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

from bot.rules.findings import CannotJudge
from bot.rules.job_problems import INSTALL_FAILED
from bot.runner.job.install.steps import Root, Step

_TEST_NAMES = ("test", "tests", "testing")
_DEVELOPMENT_NAMES = ("dev", "develop", "development")
_REQUIREMENT_FILES = (
    *("requirements-{}.txt", "requirements_{}.txt", "{}-requirements.txt", "{}_requirements.txt"),
    *("requirements/{}.txt", "{}/requirements.txt"),
)
_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini")
_PIP = (".venv/bin/python", "-m", "pip", "install")


def is_python(root: Root) -> bool:
    return root.has(*_MARKS) or bool(_requirement_files(root))


def python_steps(root: Root) -> list[Step]:
    try:
        return _detect(root)
    except TypeError:
        path = str(root.folder.relative_to(root.checkout) / "pyproject.toml")
        message = f"{path} has dependencies or groups that are not lists."
        raise CannotJudge(INSTALL_FAILED.finding(message, fix=f"Correct {path}.", path=path)) from None


def _detect(root: Root) -> list[Step]:
    workspaces = (above for above in root.above if above.table("pyproject.toml", "tool", "uv", "workspace"))
    if root.has("uv.lock") or (root.has("pyproject.toml") and any(workspaces)):
        return _uv(root)
    if root.has("poetry.lock") or root.table("pyproject.toml", "tool", "poetry"):
        return _poetry(root)
    return _pip(root)


def _uv(root: Root) -> list[Step]:
    options = [f"--extra={name}" for name in _for_tests(_extras(root))]
    options += [f"--group={name}" for name in _for_tests(root.table("pyproject.toml", "dependency-groups"))]
    if root.table("pyproject.toml", "tool", "uv", "workspace"):
        options.append("--all-packages")
    env = {
        "UV_PROJECT_ENVIRONMENT": str(root.folder / ".venv"),
        "UV_COMPILE_BYTECODE": "1",
        "UV_LINK_MODE": "copy",
    }
    pytest = Step(["uv", "pip", "install", "--python", ".venv/bin/python", "pytest"], env)
    return [_tool(root, "uv"), Step(["uv", "sync", *options], env), _unless_present(pytest)]


def _poetry(root: Root) -> list[Step]:
    poetry = root.table("pyproject.toml", "tool", "poetry")
    extras = {*_extras(root), *root.table("pyproject.toml", "tool", "poetry", "extras")}
    groups = {*root.table("pyproject.toml", "dependency-groups"), *poetry.get("group", ())}
    options = [f"--extras={name}" for name in _for_tests(extras)]
    options += [f"--with={name}" for name in _for_tests(groups)]
    env = {"POETRY_VIRTUALENVS_IN_PROJECT": "true", "POETRY_VIRTUALENVS_CREATE": "true"}
    install = Step(["poetry", "install", "--no-interaction", "--compile", *options], env)
    return [_tool(root, "poetry"), install, _unless_present(Step([*_PIP, "pytest"]))]


def _pip(root: Root) -> list[Step]:
    steps = [Step(["python3", "-m", "venv", ".venv"])]
    # One call each, because pip refuses to mix a file that has hashes with anything that has none.
    steps += [Step([*_PIP, "--requirement", name]) for name in _requirement_files(root)]

    groups = root.table("pyproject.toml", "dependency-groups")
    grouped = [requirement for name in _for_tests(groups) for requirement in _group(groups, name)]
    extras = _for_tests(_extras(root))
    if not (grouped or extras):
        grouped = _tox_requirements(root)
    editable = [*_PIP, "--editable", f".[{','.join(extras)}]" if extras else ".", "--", *grouped]
    project = root.table("pyproject.toml", "project")
    if root.has("setup.py") or root.table("pyproject.toml", "build-system"):
        steps.append(Step(editable))
    elif project:
        # With no build system it may be an application, which lists dependencies but cannot be built.
        optional = root.table("pyproject.toml", "project", "optional-dependencies")
        listed = [
            *project.get("dependencies", ()),
            *(one for name in extras for one in optional.get(name, ())),
        ]
        steps.append(Step(editable, otherwise=[Step([*_PIP, "--", "pytest", *map(str, listed), *grouped])]))
    elif grouped:
        steps.append(Step([*_PIP, "--", *grouped]))
    return [*steps, _unless_present(Step([*_PIP, "pytest"]))]


def _for_tests(names: Collection[str]) -> list[str]:
    """The sets meant for tests; failing those, the ones for development, which bring much else."""
    return [name for name in _TEST_NAMES if name in names] or [
        name for name in _DEVELOPMENT_NAMES if name in names
    ]


def _extras(root: Root) -> set[str]:
    # setup.py cannot be read without running it. pip only warns about an extra that turns out not to exist.
    legacy = (root.text(name).partition("extras_require")[2] for name in ("setup.py", "setup.cfg"))
    return {
        *root.table("pyproject.toml", "project", "optional-dependencies"),
        *root.table("pyproject.toml", "tool", "setuptools", "dynamic", "optional-dependencies"),
        *re.findall(r"""(\w+)["']?\s*[=:]""", "\n".join(legacy)),
    }


def _requirement_files(root: Root) -> list[str]:
    found = {
        name: files
        for name in (*_TEST_NAMES, *_DEVELOPMENT_NAMES)
        if (files := [form.format(name) for form in _REQUIREMENT_FILES if root.has(form.format(name))])
    }
    main = [name for name in ("requirements.txt", "requirements/base.txt") if root.has(name)]
    return [*main, *(file for name in _for_tests(found) for file in found[name])]


def _tox_requirements(root: Root) -> list[str]:
    """Those of tox.ini's [testenv] that hold in every environment: no factors, options or substitutions."""
    settings = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes="#")
    with suppress(configparser.Error):  # that is for tox to report, if the project still uses it
        settings.read_string(root.text("tox.ini"))
    lines = settings.get("testenv", "deps", fallback="").splitlines()
    return [line for line in lines if re.fullmatch(r"\w[^:{]*", line)]


def _group(groups: Mapping[str, Any], name: str) -> Iterator[str]:
    """The pip that comes with Python 3.11 to 3.13 may be too old to read dependency groups."""
    others = {other: entries for other, entries in groups.items() if other != name}
    for entry in groups.get(name, ()):
        if isinstance(entry, dict):
            yield from _group(others, str(entry.get("include-group")))
        else:
            yield str(entry)


def _unless_present(install_pytest: Step) -> Step:
    return Step([".venv/bin/python", "-c", "import pytest"], otherwise=[install_pytest])


def _tool(root: Root, name: str) -> Step:
    home = root.tools / name
    install = [
        Step(["python3", "-m", "venv", str(home)]),
        Step([f"{home}/bin/python", "-m", "pip", "install", "--no-compile", name]),
        Step(["mkdir", "-p", f"{root.tools}/bin"]),
        Step(["ln", "-sf", f"{home}/bin/{name}", f"{root.tools}/bin/{name}"]),
    ]
    return Step([name, "--version"], otherwise=install)
