"""Any command that writes JUnit XML. With none given, Maven."""

import os
import re
import time
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath
from typing import ClassVar
from xml.etree.ElementTree import ParseError

from bot.rules.config import CONFIG_PATH
from bot.rules.findings import UsageError
from bot.rules.patterns import matches
from bot.rules.problems import CONFIG_INVALID
from bot.runner.adapters.base import Request, Result, Run, Test, is_behind_link, read_report
from bot.runner.adapters.command import CommandAdapter
from bot.runner.adapters.junit import report
from bot.runner.adapters.junit.names import Files

MAX_BUILDS = 4
MAX_SELECTED = 200

_USUAL_REPORTS = ("*surefire-reports/TEST-*.xml", "*failsafe-reports/TEST-*.xml", "*build/test-results/*.xml")
_NOT_REPORTS = {".git", "node_modules", "vendor", ".venv"}
_TEST_NAME = re.compile(
    r"(Test[A-Z]\w*|\w*(Tests?|TestCase|IT|Spec))\.(java|kt|groovy|scala|php|cs)|\w+_(spec|test)\.rb"
)


class JUnit(CommandAdapter):
    manifests: ClassVar[tuple[str, ...]] = ("pom.xml",)

    @classmethod
    def detect(cls, files: Mapping[str, bytes]) -> bool:
        return any(name in files for name in cls.manifests) and any(map(cls.is_test, files))

    @classmethod
    def is_test(cls, path: str) -> bool:
        return "src/main/" not in path and bool(_TEST_NAME.fullmatch(PurePosixPath(path).name))

    def default_command(self, tests: Collection[Test] | None) -> list[str]:
        if not (self.folder / "pom.xml").is_file():
            message = f"{CONFIG_PATH}: the project {self.suite.name} has no test_command."
            fix = "Give it a test_command that writes JUnit XML."
            raise UsageError(CONFIG_INVALID.finding(message, fix=fix, path=CONFIG_PATH))
        # Otherwise one module's failure would keep the modules after it from running.
        argv = [*self.wrapper_or("mvnw", "mvn"), "--batch-mode", "-Dmaven.test.failure.ignore=true", "test"]
        files = {PurePosixPath(test.file) for test in tests or ()}
        if 0 < len(files) <= MAX_SELECTED and all(file.suffix == ".java" for file in files):
            chosen = ",".join(f"{file.stem},{file.stem}$*" for file in sorted(files))
            argv += [f"-Dtest={chosen}", "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"]
        return argv

    def wrapper_or(self, wrapper: str, program: str) -> list[str]:
        return ["sh", wrapper] if (self.folder / wrapper).is_file() else [program]

    def run(self, request: Request) -> Run:
        """A test file that stops the build has failed, and the others get their turn without it."""
        deadline = time.monotonic() + request.timeout
        unbuilt: dict[str, str] = {}
        for _ in range(MAX_BUILDS):
            run, output = self._attempt(request.tests, deadline - time.monotonic())
            if run.complete or run.stopped or not (blamed := self._blamed(output)):
                break
            unbuilt |= blamed
            self.replace_files(dict.fromkeys(blamed))
        for path, message in unbuilt.items():
            run.add(Test(self.suite.name, path), Result("failed", "missing", message))
        return run

    def _attempt(self, tests: Collection[Test] | None, timeout: float) -> tuple[Run, str]:
        command, before = self.suite.project.test_command, self._xml_files()
        finished, output = self.capture(
            self.shell(command) if command else self.default_command(tests), timeout, {}
        )
        fresh = [path for path, stamp in sorted(self._xml_files().items()) if before.get(path) != stamp]
        named = [path for path in fresh if matches(path, self.suite.project.reports or _USUAL_REPORTS)]
        run = Run(complete=not finished.stopped, stopped=finished.stopped, output=output[-2000:])
        files = Files(self._paths, self.tree.read)
        for path in named if named or self.suite.project.reports else fresh:
            try:
                cases = report.read(read_report(self.folder / path))
            except ParseError:
                run.complete, cases = False, []
            for case in cases:
                file, names, variant = files.place(case, self.relative(self.folder / case.file))
                run.add(Test(self.suite.name, file or self.suite.project.root, names), case.result, variant)
        # A command that fails with no failure in its reports has stopped short of some test.
        has_run = any(map(run.failure, run.results)) if finished.exit_code else bool(run.results)
        is_empty = finished.exit_code == 0 and (tests is not None or not any(map(self.is_test, self._paths)))
        run.complete &= has_run or is_empty
        return run, output

    @property
    def _paths(self) -> set[str]:
        overlay = self.tree.overlay
        paths = {*self.tree.repository.files(self.tree.commit), *overlay}
        return {
            path for path in paths if path.startswith(self.suite.root) and overlay.get(path, ...) is not None
        }

    def _xml_files(self) -> dict[str, int]:
        """Each with the time of its last change, which no program can set."""
        stamps = {}
        for folder, inner, names in () if is_behind_link(self.folder) else os.walk(self.folder):
            inner[:] = [name for name in inner if name not in _NOT_REPORTS]
            for path in (Path(folder, name) for name in names if name.endswith(".xml")):
                stamps[str(path.relative_to(self.folder))] = path.lstat().st_ctime_ns
        return stamps

    def _blamed(self, output: str) -> dict[str, str]:
        """The test files at which the output puts an error, each with that line of it."""
        output = re.sub(r"(?m)^(:[\w-]+)+(?=/)", "", output)  # Gradle may glue a task's name to the path
        blamed: dict[str, str] = {}
        paths = self._paths
        for line in (line for line in output.splitlines() if not re.search(r"(?i)warn|^w: ", line)):
            for stated in re.findall(
                r"(?:file://)?([^\s:'\"(\[]+\.\w+)(?::\[?\d|\(\d| on line \d)", line[:1000]
            ):
                path = self.relative(self.folder / stated)
                if path in paths and (self.is_test(path) or "src/test/" in path):
                    blamed.setdefault(path, line.replace(f"{self.tree.folder}/", "").strip())
        return blamed
