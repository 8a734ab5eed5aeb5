"""pytest, with unittest classes, doctests and xdist."""

import json
import os
import re
import shutil
import tomllib
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from fnmatch import fnmatch
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import Any

from bot.rules.findings import CannotJudge
from bot.rules.problems import RUNNER_MISSING
from bot.runner import process
from bot.runner.adapters.base import Adapter, Request, Run, Test, Warm, read_rows
from bot.runner.adapters.pytest.report import read_run
from bot.runner.adapters.pytest.warm import WarmSession
from bot.runner.host import LocalHost
from bot.runner.process import Finished, Process

INSIDE = Path(__file__).parent / "inside"
_NOT_FOUND = 127
_SECTIONS = {
    "pytest.ini": "",
    ".pytest.ini": "",
    "pytest.toml": "",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}
_OPTIONS = ("-p", "tddbot_plugin", "--continue-on-collection-errors", "--maxfail=0")
_LAYOUTS = ("", "src/", "lib/", "python/")


class Pytest(Adapter):
    probes_on_load = True
    can_disguise = True
    runs_probes = True
    languages = ("python",)
    manifests = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")

    _driver: Process | None = None

    @classmethod
    def detect(cls, files: Mapping[str, bytes]) -> bool:
        if any(cls.is_test(path) for path in files):
            return True
        return any(
            cls.settings(path, files[path]) for path in ("pyproject.toml", *_SECTIONS) if path in files
        )

    @classmethod
    def is_test(cls, path: str) -> bool:
        return any(fnmatch(PurePosixPath(path).name, pattern) for pattern in ("test_*.py", "*_test.py"))

    @classmethod
    def settings(cls, path: str, content: bytes) -> str | None:
        name, text = PurePosixPath(path).name, content.decode("utf-8-sig", errors="replace")
        if name == "pyproject.toml":
            with suppress(tomllib.TOMLDecodeError):
                tool = tomllib.loads(text).get("tool", {})
                return repr(tool["pytest"]) if "pytest" in tool else ""
            return text
        if section := _SECTIONS.get(name):
            found = re.search(rf"^\[{section}\].*?(?=^\[|\Z)", text, re.MULTILINE | re.DOTALL)
            return found[0].strip() if found else ""
        return text if name in _SECTIONS else None

    def run(self, request: Request) -> Run:
        return self._run(request, ["--maxfail=1"] if request.fail_fast else [])

    def collect(self, request: Request) -> Run:
        return self._run(request, ["--collect-only", "-qq"], self.suite.project.collect_command)

    def warm_up(self, tests: Collection[Test], timeout: float) -> Warm | None:
        if self.suite.project.test_command:
            return None
        folder = self._order(Request(timeout, tests))
        driver = self._begin(folder, ["-p", "tddbot_swaps"])
        listen = partial(driver.wait, timeout, folder / "captured", _ended(folder).encode())
        return WarmSession(driver, listen, partial(self._finish, driver, folder, timeout))

    def calls(self, order: Mapping[str, Any], request: Request) -> list[dict[str, Any]]:
        if hash_seed := order.get("hash_seed"):
            project = self.suite.project
            project = project.model_copy(update={"env": {**project.env, "PYTHONHASHSEED": str(hash_seed)}})
            with closing(Pytest(replace(self.suite, project=project), self.tree)) as reseeded:
                return reseeded.calls({**order, "hash_seed": 0}, request)
        folder = self.new_folder()
        (folder / "order.json").write_text(json.dumps(order))
        self._run(request, ["-p", "tddbot_calls", f"--tddbot-calls={folder.name}"])
        return read_rows(folder / "answers")

    def close(self) -> None:
        if self._driver:
            self._driver.close()

    def _run(self, request: Request, options: list[str], command: str | None = None) -> Run:
        folder = self._order(request)
        if command := command or self.suite.project.test_command:
            added = " ".join([self.tree.host.environment.get("PYTEST_ADDOPTS", ""), *_OPTIONS, *options])
            env = {**self._variables, "TDDBOT_ORDER": str(folder / "order.json"), "PYTEST_ADDOPTS": added}
            finished = process.run(
                self.launch(self.shell(command), env), request.timeout, folder / "captured"
            )
        else:
            finished = self._finish(self._begin(folder, options), folder, request.timeout)
        if finished.exit_code == _NOT_FOUND and not (folder / "events").exists():
            raise self._missing(finished)
        run = read_run(folder / "events", finished, self.suite.name, request)
        shutil.rmtree(folder, ignore_errors=True)
        return run

    def _order(self, request: Request) -> Path:
        """A new folder that tells the plugin what is wanted."""
        folder = self.new_folder()
        order = {
            "selected": None if request.tests is None else [[one.file, *one.names] for one in request.tests],
            # Latin-1 carries any bytes through JSON.
            "probed": {
                str(self.tree.folder / p): text.decode("latin-1") for p, text in request.probed.items()
            },
            "disguised": request.disguised,
            "done": _ended(folder),
            # In a job, what is installed was made by the pull request's own code.
            "borrows_bytecode": isinstance(self.tree.host, LocalHost),
            "scratch": str(self.tree.scratch),
        }
        (folder / "order.json").write_text(json.dumps(self._layout | order))
        (folder / "captured").mkdir()
        return folder

    def _begin(self, folder: Path, options: list[str]) -> Process:
        if self._driver is None or not self._driver.alive:
            driver, owned = str(self._inside / "tddbot_driver.py"), json.dumps(self._layout["owned"])
            argv = [*self._python, driver, owned, str(self.tree.installed.folder)]
            self._driver = Process(self.launch(argv, self._variables))
        order = {"order": str(folder / "order.json"), "options": [*_OPTIONS, *options]}
        self._driver.send(json.dumps(order | {"folder": str(self.folder), "done": _ended(folder)}))
        return self._driver

    def _finish(self, driver: Process, folder: Path, timeout: float) -> Finished:
        finished = driver.wait(timeout, folder / "captured", until=_ended(folder).encode())
        if not self.tree.host.may_keep_processes:
            driver.close()
        return finished

    def _missing(self, finished: Finished) -> CannotJudge:
        if self.suite.project.test_command:
            message = "The test_command in tdd.toml names a program that is not installed."
            return CannotJudge(RUNNER_MISSING.finding(message, detail=finished.output))
        fix = "Install pytest 7 or newer with the project's dependencies, in .venv or on PATH."
        return CannotJudge(RUNNER_MISSING.finding(f"{self._python[0]} has no pytest 7 or newer.", fix=fix))

    @cached_property
    def _inside(self) -> Path:
        """A copy, which the sandbox can see."""
        ignored = shutil.ignore_patterns("__pycache__", "__init__.py")
        return shutil.copytree(INSIDE, self.new_folder() / "inside", ignore=ignored)

    @cached_property
    def _environment(self) -> Path | None:
        checkout = self.tree.installed.folder
        folders = (checkout / root / name for root in (self.suite.root, "") for name in (".venv", "venv"))
        return next((folder for folder in folders if os.path.lexists(folder / "bin/python")), None)

    @cached_property
    def _python(self) -> list[str]:
        if self._environment:
            return [str(self._environment / "bin/python")]
        path = self.tree.host.environment.get("PATH")
        # pytest's own interpreter, which need not be the first one on PATH.
        script = shutil.which("pytest", path=path)
        beside = shutil.which("python", path=str(Path(script).resolve().parent)) if script else None
        found = beside or shutil.which("python3", path=path) or shutil.which("python", path=path)
        if found is None:
            raise CannotJudge(RUNNER_MISSING.finding("There is no Python in .venv or on PATH."))
        return [found]

    @cached_property
    def _variables(self) -> dict[str, str]:
        given = {**self.tree.host.environment, **self.tree.variables(self.suite.project.env)}
        variables = {
            "PYTHONPATH": os.pathsep.join(filter(None, [str(self._inside), given.get("PYTHONPATH")])),
            # Sets give parameters their ids, which must be the same in every run.
            "PYTHONHASHSEED": given.get("PYTHONHASHSEED", "0"),
            "PYTHONPYCACHEPREFIX": "",
            "UV_NO_SYNC": "1",
        }
        if self._environment:
            variables["PATH"] = f"{self._environment / 'bin'}{os.pathsep}{given.get('PATH', '')}"
            variables["VIRTUAL_ENV"] = variables["UV_PROJECT_ENVIRONMENT"] = str(self._environment)
        return variables

    @cached_property
    def _layout(self) -> dict[str, object]:
        """Where the project's own packages are, so that no installed copy is imported in their place."""
        paths = self.tree.known_paths
        manifests = (PurePosixPath(path) for path in paths if path.endswith(("pyproject.toml", "setup.py")))
        roots = {f"{path.parent}/".removeprefix("./") for path in manifests if not _is_sample(path)}
        parents = [
            root + layout for root in sorted({self.suite.root, *roots}, key=len) for layout in _LAYOUTS
        ]
        owned: dict[str, str] = {}
        for parent in (parent for parent in parents if f"{parent}__init__.py" not in paths):
            ending = r"(?:/__init__)?\.py" if parent.endswith("src/") else r"/__init__\.py"
            pattern = re.compile(rf"{re.escape(parent)}(\w+){ending}")
            for found in filter(None, map(pattern.fullmatch, paths)):
                if not _is_sample(PurePosixPath(found[1])):
                    owned.setdefault(found[1], str(self.tree.folder / parent))
        return {"tree": str(self.tree.folder), "checkout": str(self.tree.installed.folder), "owned": owned}


def _ended(folder: Path) -> str:
    return f"<{folder.name} has ended>"


def _is_sample(path: PurePosixPath) -> bool:
    return bool({"test", "tests", "testing", "docs", "examples", "fixtures", "vendor"} & set(path.parts))
