"""`go test`."""

import json
import posixpath
import re
import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from bot.runner.adapters.base import Request, Result, Run, Test, read_report
from bot.runner.adapters.compiled import Attempt, CompiledAdapter, Rejection
from bot.runner.adapters.go import report
from bot.runner.syntax.go import INSTRUMENTS
from bot.runner.syntax.module import Unit

MAX_PATTERN_CHARACTERS = 50_000
MAX_RESTARTS = 50

# With -e the compiler reports every error, where it would stop at ten.
_OPTIONS = ("-json", "-count=1", "-vet=off", "-timeout=0", "-gcflags=-e")
# A package with no tests can still fail to compile, and then its own files are what failed.
_LISTING = (
    "{{.ImportPath}}\t{{.Dir}}\t{{range .TestGoFiles}}{{.}}\t{{end}}{{range .XTestGoFiles}}{{.}}\t{{end}}"
    "{{if and .GoFiles (not (or .TestGoFiles .XTestGoFiles))}}{{index .GoFiles 0}}\t{{end}}"
)
_INSTRUMENTS = Path(__file__).with_name("instruments.go.txt")


@dataclass
class _Package:
    module: str
    """The folder of its go.mod, relative to the suite."""
    name: str
    tests: dict[str, Test] = field(default_factory=dict)
    """By name, those that are wanted."""
    files: list[Test] = field(default_factory=list)


class GoTest(CompiledAdapter):
    runs_probes = True
    languages = ("go",)
    manifests = ("go.mod", "go.work")

    @classmethod
    def detect(cls, files: Mapping[str, bytes]) -> bool:
        return any(name in files for name in cls.manifests) and any(map(cls.is_test, files))

    @classmethod
    def is_test(cls, path: str) -> bool:
        return path.endswith("_test.go") and not _is_passed_over(path)

    def run(self, request: Request) -> Run:
        events = self.new_folder() / "events"
        if instruments := self._instruments(events):
            self.replace_files(instruments)
        run = super().run(request)
        run.wronged = False
        for line in read_report(events).decode(errors="replace").splitlines():
            event, _, folder = line.partition(" ")
            run.wronged |= event == "wronged"
            if event.isdecimal():
                # A test binary starts in its package's folder.
                package = PurePosixPath(self.relative(Path(folder)))
                reaching = (test for test in run.results if PurePosixPath(test.file).parent == package)
                run.reached.setdefault(int(event), set()).update(reaching)
        return run

    def build(self, path: str, timeout: float) -> None:
        """`list -export` compiles, and goes on past errors. Every test binary imports testdeps."""
        folder = self.tree.folder / posixpath.dirname(path)
        packages = (".", "testing/internal/testdeps")
        self.execute(["go", "-C", str(folder), "list", "-e", "-export", "-test", *packages], timeout)

    def lost_variants(self, unit: Unit, ran: Collection[Test]) -> list[Test]:
        """A suite, as testify has them, finds its Test methods by reflection."""
        if not (unit.scope and unit.name.startswith("Test")):
            return []
        folder = posixpath.dirname(unit.module.path)
        modules = {test: self.module(test.file) for test in ran if posixpath.dirname(test.file) == folder}
        words = {t: m.by_names[t.names].words for t, m in modules.items() if m and t.names in m.by_names}
        naming = [test for test in words if unit.scope[0] in words[test]]
        return naming or [test for test in words if test.file == unit.module.path and "Run" in words[test]]

    def _instruments(self, events: Path) -> dict[str, bytes]:
        files = {}
        for path, content in self.tree.overlay.items():
            is_instrumented = isinstance(content, bytes) and INSTRUMENTS.encode() in content
            module = self.module(path) if is_instrumented and path.endswith(".go") else None
            if module and (name := module.root.find(kind="package_identifier")):
                text = _INSTRUMENTS.read_text().replace("PACKAGE", name.text(), 1)
                target = posixpath.join(posixpath.dirname(path), "tddbot_instruments.go")
                files[target] = text.replace("EVENTS", json.dumps(str(events), ensure_ascii=False)).encode()
        return files

    def attempt(self, request: Request) -> Attempt:
        attempt, deadline = Attempt(), time.monotonic() + request.timeout
        for module in self._modules(request):
            batches = [self._packages(module, request, attempt)]
            is_whole = request.tests is None
            for _ in range(MAX_RESTARTS):
                if not batches or not attempt.run.complete:
                    break
                batches += self._test(batches.pop(0), is_whole, deadline, attempt)
                is_whole = False
                if request.fail_fast and any(map(attempt.run.failure, request.tests or ())):
                    return attempt
            attempt.run.complete &= not batches
        return attempt

    def _modules(self, request: Request) -> list[str]:
        """`./...` stops at a nested module, so each one that has tests gets a run of its own."""
        if self.suite.project.test_command:
            return ["."]
        root = self.suite.root
        paths = self.tree.known_paths if request.tests is None else {test.file for test in request.tests}
        inner = (path.removeprefix(root) for path in paths if path.startswith(root))
        folders = {PurePosixPath(path).parent for path in inner if self.is_test(path) or request.tests}
        modules = (
            next((up for up in (folder, *folder.parents) if (self.folder / up / "go.mod").is_file()), ".")
            for folder in folders
            if (self.folder / folder).is_dir()
        )
        return sorted(set(map(str, modules)))

    def _packages(self, module: str, request: Request, attempt: Attempt) -> list[_Package]:
        """Those with a wanted test, in the files that this machine's build constraints let in."""
        tags = re.findall(r"-tags[= ]+['\"]?([\w,.]+)", self.suite.project.test_command or "")
        argv = ["go", "-C", module, "list", "-e", *(f"-tags={one}" for one in tags), "-f", _LISTING, "./..."]
        finished, output = self.capture(argv, request.timeout, {})
        if finished.exit_code != 0:
            attempt.run.merge(
                Run(complete=False, stopped=finished.stopped, output=output[-2000:], built=False)
            )
        wanted = None if request.tests is None else set(request.tests)
        asked, packages = {test.file for test in wanted or ()}, []
        for name, folder, *names in (row.split("\t") for row in output.split("\n") if row.count("\t") >= 3):
            package = _Package(module, name)
            for path in (self.relative(Path(folder, one)) for one in names if one):
                file = Test(self.suite.name, path)
                is_asked = wanted is None or path in asked
                parsed = self.module(path) if is_asked and path.endswith("_test.go") else None
                tests = (
                    [file._replace(names=u.names) for u in parsed.units if u.kind == "test"] if parsed else []
                )
                tests = [test for test in tests if wanted is None or test in wanted or file in wanted]
                package.tests |= {test.names[0]: test for test in tests}
                package.files += [file] if tests or wanted is None or file in wanted else []
            packages += [package] if package.files else []
        return packages

    def _test(
        self, packages: list[_Package], is_whole: bool, deadline: float, attempt: Attempt
    ) -> list[list[_Package]]:
        """Returns what is left to run, since a panic or an exit takes the rest of its package with it."""
        if not packages:
            return []
        module, run = packages[0].module, attempt.run
        pattern = "|".join(sorted({name for package in packages for name in package.tests}))
        options = [
            *_OPTIONS,
            *([] if is_whole or len(pattern) > MAX_PATTERN_CHARACTERS else [f"-run=^({pattern})$"]),
        ]
        command = self.suite.project.test_command
        names = ["./..."] if is_whole else [package.name for package in packages]
        argv = self.shell(command, *options) if command else ["go", "-C", module, "test", *options, *names]
        finished, output = self.capture(argv, deadline - time.monotonic(), {})
        found = report.read(output)
        run.output = found.build_output[-2000:]
        for path, line, column, message in found.errors:
            attempt.rejections.append(
                Rejection(self.relative(self.folder / module / path), line, column, message)
            )
        if finished.stopped or not found.packages:
            run.complete, run.stopped = False, finished.stopped
        left = []
        for package in packages:
            # A test_command may name only some of the packages.
            if package.name in found.packages or not command:
                left += _record(package, found, run)
        return left


def _record(package: _Package, found: report.Report, run: Run) -> list[list[_Package]]:
    seen = found.packages[package.name]
    if seen.is_unbuilt:
        run.built = False
        run.results |= {file: {"": Result("failed", "missing", run.output)} for file in package.files}
        return []
    results = defaultdict(dict, {name: seen.variants(name, _file_name(package, name)) for name in seen.ended})
    running = seen.running
    if run.stopped or not seen.ending:
        run.complete = False
        run.last_started = run.last_started or next(filter(None, map(package.tests.get, running)), None)
    elif len(running) == 1 and not any(map(seen.crash, seen.ended)):
        results[running[0]][""] = Result("failed", "error", seen.crash(running[0]) or "It ended the process.")
    for name in results.keys() & package.tests.keys():
        for variant, result in results[name].items():
            run.add(package.tests[name], result, variant)
    left = {name: test for name, test in package.tests.items() if name not in results}
    if not run.complete:
        return []
    has_failure = any(result.status == "failed" for one in results.values() for result in one.values())
    if left and (running or any(map(seen.crash, results))):
        # Of several tests that ran at once, only a run of each alone tells which one is to blame.
        alone = [] if len(running) < 2 else [{name: left.pop(name)} for name in running if name in left]
        return [
            [_Package(package.module, package.name, tests, package.files)]
            for tests in (*alone, left)
            if tests
        ]
    if seen.ending == "fail" and not has_failure:
        failure = Result("failed", "setup", seen.output[:2000])
        run.results |= {test: {"": failure} for test in left.values() or package.files}
    else:
        run.results |= {
            test: {"": Result("skipped", message="It was never started.")} for test in left.values()
        }
    return []


def _file_name(package: _Package, test: str) -> str:
    return posixpath.basename(package.tests[test].file) if test in package.tests else ""


def _is_passed_over(path: str) -> bool:
    return any(part in ("testdata", "vendor") or part[0] in "._" for part in PurePosixPath(path).parts)
