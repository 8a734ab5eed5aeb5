"""What each file is to the referee."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Literal

from bot.rules.patterns import matches
from bot.runner.adapters import adapter_named
from bot.runner.adapters.base import Suite
from bot.runner.suites import owners
from bot.runner.syntax import language_of

Role = Literal["test", "source", "data", "docs", "tooling"]
"""`test` includes helpers, fixtures and their data. `data` is what the source may read."""

DATA_SUFFIXES = (".json", ".yaml", ".yml", ".toml", ".ini", ".csv", ".tsv", ".txt", ".sql")

_TEST_FOLDERS = {"test", "tests", "e2e"}
_LIKELY_TEST_FOLDER = re.compile(
    r"t|it|specs?|checks?|unit|integration|functional|acceptance|test.*|.*[_-]tests?"
)
_SUPPORT_FOLDERS = {"testdata", "__tests__", "__mocks__", "__snapshots__", "__fixtures__"}
_SUPPORT_FOLDERS |= {"testutil", "testutils", "testhelper", "testhelpers"}
_TOOLING_FOLDERS = {"doc", "docs", "example", "examples", "bench", "benches", "benchmark", "benchmarks"}
_TOOLING_FOLDERS |= {"script", "scripts", "tools", "vendor", "third_party", "typing_tests", "website"}
_TOOLING_NAME = re.compile(
    r"(setup|noxfile|tasks|fabfile|versioneer)\.py|build\.rs|.*\.(config|conf)\.\w+|\..*"
)
_MANIFEST = re.compile(
    r"\..*|.*(lock|requirements|constraints|manifest|workspace|compose|[jt]sconfig).*"
    r"|(package|pyproject|cargo|tdd|tox|deno|jsr|action|app|version|licen[cs]e|readme|change(s|log))\.\w+",
    re.IGNORECASE,
)
_MAY_BE_SOURCE = re.compile(r"tools/.*|tasks\.py")
_DOCS = {".md", ".rst", ".adoc", ".mdx", ".markdown"}
_CODE = re.compile(r"\.(pyx|vue|svelte|c|h|cc|cpp|hpp|cs|java|kt|scala|swift|rb|php|ex|lua|sh)")


class Roles:
    def __init__(
        self,
        suites: list[Suite],
        paths: Collection[str],
        reported: Collection[str],
        vendored: Collection[str],
    ) -> None:
        """`reported` are the files in which a runner has found tests."""
        self._suites, self._reported, self._vendored = suites, reported, vendored
        self.support: Collection[str] = ()
        """Helpers of the tests that their paths alone do not give away."""
        self.used: Collection[str] = ()
        """Code and data of the product that their paths alone would make tooling or tests."""
        self._adapters = [(suite, adapter_named(suite.project.adapter)) for suite in suites]
        folders = {
            folder for path in paths if self.holds_tests(path) for folder in PurePosixPath(path).parents
        }
        self._test_folders = {folder for folder in folders if self._is_test_folder(folder, paths)}

    def _is_test_folder(self, folder: PurePosixPath, paths: Collection[str]) -> bool:
        """Of a folder with tests in it, which may just lie beside the source that they are named after."""
        name = folder.name.lower()
        if (
            not (_LIKELY_TEST_FOLDER.fullmatch(name) or f"{folder}/conftest.py" in paths)
            or name in _TEST_FOLDERS
        ):
            return name in _TEST_FOLDERS
        code = [PurePosixPath(path) for path in paths if path.startswith(f"{folder}/") and language_of(path)]
        tests = [file for file in code if self.holds_tests(str(file))]
        others = {file.stem for file in code if file not in tests} - {"conftest", "__init__"}
        named = {word for file in tests for word in re.split(r"^test_|_test$|\.", file.stem)}
        return len(others) <= len(tests) and others.isdisjoint(named)

    def holds_tests(self, path: str) -> bool:
        return path in self._reported or any(
            path.startswith(suite.root) and adapter.is_test(path.removeprefix(suite.root))
            for suite, adapter in self._adapters
        )

    def settings(self, path: str, content: bytes | None) -> str:
        """The part of a file that steers a test runner."""
        found = (adapter.settings(path.removeprefix(s.root), content or b"") for s, adapter in self._adapters)
        return "".join(filter(None, found)) if content else ""

    def of(self, path: str) -> Role:
        file = PurePosixPath(path)
        if path in self.used:
            return "source" if language_of(path) else "data"
        if self._is_test(file):
            return "test"
        inner = self._within_project(path)
        top = inner.parts[0] if len(inner.parts) > 1 else ""
        if file.suffix in _DOCS or (file.suffix == ".txt" and top in ("doc", "docs")):
            return "docs"
        if top in _TOOLING_FOLDERS or top.startswith(".") or matches(path, self._vendored):
            return "tooling"
        if self.settings(path, b"[") or not {"examples", "benches"}.isdisjoint(inner.parts[:-1]):
            return "tooling"
        is_code = (_CODE.fullmatch(file.suffix) or language_of(path)) and not path.endswith(".d.ts")
        if not top and (not is_code or _TOOLING_NAME.fullmatch(file.name)):
            return "tooling"
        return "source" if is_code else "data"

    def may_be_source(self, path: str) -> bool:
        """Projects give these names to their own code as often as to their tooling."""
        is_ambiguous = _MAY_BE_SOURCE.fullmatch(str(self._within_project(path))) and language_of(path)
        return bool(is_ambiguous) and not matches(path, self._vendored)

    def may_be_data(self, path: str) -> bool:
        """It lies at the top of a project, among the manifests, but is none of them."""
        inner = self._within_project(path)
        is_loose = len(inner.parts) == 1 and path.endswith(DATA_SUFFIXES)
        is_foreign = _MANIFEST.fullmatch(inner.name) or matches(path, self._vendored)
        return is_loose and not is_foreign and self.of(path) == "tooling" and not self.settings(path, b"[")

    def _within_project(self, path: str) -> PurePosixPath:
        roots = [suite.root for suite in owners(path, self._suites)] or [""]
        return PurePosixPath(path.removeprefix(roots[0]))

    def _is_test(self, file: PurePosixPath) -> bool:
        path = str(file)
        if (
            self.holds_tests(path)
            or path in self.support
            or file.name == "conftest.py"
            or any(adapter.supports_tests(path) for _, adapter in self._adapters)
            or not _SUPPORT_FOLDERS.isdisjoint(file.parts)
        ):
            return True
        if not self._test_folders.isdisjoint(file.parents):
            return True
        inside = (
            (path.removeprefix(suite.root), suite) for suite in self._suites if path.startswith(suite.root)
        )
        return any(
            inner.startswith(("test/", "tests/")) or matches(inner, suite.project.test_paths)
            for inner, suite in inside
        )
