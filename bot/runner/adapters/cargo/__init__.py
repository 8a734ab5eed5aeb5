"""`cargo test`: unit tests, integration tests and doctests, across a workspace."""

import json
import re
import shlex
import time
import tomllib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from bot.runner.adapters.base import Request, Result, Run, Suite, Test, read_report
from bot.runner.adapters.cargo import report
from bot.runner.adapters.cargo.targets import Target, doctest_names
from bot.runner.adapters.compiled import Attempt, CompiledAdapter, Rejection
from bot.runner.syntax.module import Unit
from bot.runner.syntax.rust import EVENTS_VARIABLE, doctests
from bot.runner.syntax.rust.units import is_test_file
from bot.runner.tree import Tree

MAX_FILTERS = 1000

_TARGET = "target"
_OPTIONS = ("--no-fail-fast", "--message-format=json", "--color=never")
_HARNESS = ("-Zunstable-options", "--format=json")
_DOCTEST = re.compile(r"(.+?) - (?:(.*) )?\(line (\d+)\)")
_SELECTING = ("test", "doctest", "harness", "required-features")


@dataclass
class _Workspace:
    folder: Path
    targets: list[Target] = field(default_factory=list)


class Cargo(CompiledAdapter):
    runs_probes = True
    build_folders = (_TARGET,)
    languages = ("rust",)
    manifests = ("Cargo.toml",)

    def __init__(self, suite: Suite, tree: Tree) -> None:
        super().__init__(suite, tree)
        # A lock file that is not committed would otherwise be resolved afresh for each run.
        tree.keep(f"{suite.root}Cargo.lock")
        self._events = Path()
        self._threads: dict[str, set[Test]] = defaultdict(set)

    @classmethod
    def detect(cls, files: Mapping[str, bytes]) -> bool:
        sources = (path for path in files if path.endswith(".rs"))
        return "Cargo.toml" in files and any(
            re.search(rb"test\]|test\(|```", files[path]) for path in sources
        )

    @classmethod
    def is_test(cls, path: str) -> bool:
        file = PurePosixPath(path)
        is_below = "tests" in file.parts[:-2] and file.name != "main.rs"
        return is_test_file(path) and not is_below

    @classmethod
    def settings(cls, path: str, content: bytes) -> str | None:
        text = content.decode(errors="replace")
        if path.endswith((".cargo/config.toml", ".cargo/config")):
            return text
        if PurePosixPath(path).name != "Cargo.toml":
            return None
        with suppress(tomllib.TOMLDecodeError, AttributeError, TypeError):
            manifest = tomllib.loads(text)
            tables = [manifest.get("lib", {}), *manifest.get("bin", []), *manifest.get("test", [])]
            tables += [manifest.get("package", {}), *manifest.get("profile", {}).values()]
            keys = (*_SELECTING, "autotests", "overflow-checks", "debug-assertions")
            return "".join(f"{t.get('name')} {key} {t[key]}\n" for t in tables for key in keys if key in t)
        return text

    def is_test_code(self, unit: Unit) -> bool:
        return unit.inline_test or is_test_file(unit.module.path.removeprefix(self.suite.root))

    def run(self, request: Request) -> Run:
        self._events = self.new_folder() / "events"
        run = super().run(request)
        unknown = set()
        for line in read_report(self._events).decode(errors="replace").splitlines():
            probe, _, thread = line.partition(" ")
            if probe.isdecimal():
                run.reached.setdefault(int(probe), set()).update(self._threads[thread])
                unknown |= set() if self._threads[thread] else {int(probe)}
        run.reached |= {probe: set() for probe in unknown}
        return run

    def collect(self, request: Request) -> Run:
        attempt, timeout = Attempt(), request.timeout
        if workspace := self._workspace(timeout, attempt):
            self._test(workspace, None, [], ["--list"], time.monotonic() + timeout, attempt)
        return attempt.run

    def build(self, path: str, timeout: float) -> None:
        self.collect(Request(timeout))

    def attempt(self, request: Request) -> Attempt:
        attempt, deadline = Attempt(), time.monotonic() + request.timeout
        if workspace := self._workspace(request.timeout, attempt):
            for options, filters in self._selections(workspace, request.tests):
                self._test(workspace, request.tests, options, filters, deadline, attempt)
                has_failed = request.fail_fast and any(map(attempt.run.failure, request.tests or ()))
                if has_failed or not (attempt.run.complete and attempt.run.built):
                    break
        elif not attempt.run.stopped:
            failure = Result("failed", "missing", attempt.run.output)
            attempt.run.results = {test.whole_file: {"": failure} for test in request.tests or ()}
        return attempt

    @property
    def _variables(self) -> dict[str, str]:
        target = str(self.tree.scratch / _TARGET)
        return {
            "CARGO_TARGET_DIR": target,
            "CARGO_BUILD_BUILD_DIR": target,
            "CARGO_TERM_QUIET": "false",
            "CARGO_TERM_VERBOSE": "false",
            "RUST_BACKTRACE": "0",
            # It lets the harness write JSON. The compiler stays stable for every crate not of this name.
            "RUSTC_BOOTSTRAP": self.tree.host.environment.get("RUSTC_BOOTSTRAP", "tddbot"),
            EVENTS_VARIABLE: str(self._events),
        }

    def _workspace(self, timeout: float, attempt: Attempt) -> _Workspace | None:
        argv = ["cargo", "metadata", "--no-deps", "--format-version=1"]
        finished, output = self.capture(argv, timeout, self._variables)
        if finished.exit_code != 0:
            attempt.run = Run(complete=False, stopped=finished.stopped, output=output[-2000:], built=False)
            return None
        facts = json.loads(next(line for line in output.split("\n") if line.startswith("{")))
        workspace = _Workspace(Path(facts["workspace_root"]))
        for target in (target for package in facts["packages"] for target in package["targets"]):
            kind = target["kind"][0] if target["kind"][0] in ("bin", "test", "example", "bench") else "lib"
            root = self.relative(Path(target["src_path"]))
            if target["test"] or target["doctest"]:
                found = Target(target["name"], kind, root, target["test"], target["doctest"], self.module)
                workspace.targets.append(found)
        return workspace

    def _selections(
        self, workspace: _Workspace, tests: Collection[Test] | None
    ) -> Iterator[tuple[list[str], list[str]]]:
        """Options and filters for each command. Cargo cannot choose doctests together with other targets."""
        if tests is None or self.suite.project.test_command:
            yield [], []
            return
        plain = [test for test in tests if test.names[-1:] != (doctests.NAME,)]
        chosen = {
            target: found
            for target in workspace.targets
            if target.has_tests and (found := {f for test in plain for f in target.filters(*test[1:])})
        }
        filters = sorted(set[str]().union(*chosen.values()))
        if chosen:
            options = sorted({option for target in chosen for option in target.options})
            yield options, filters if len(filters) <= MAX_FILTERS and "" not in filters else []
        files = {test.file for test in tests if test not in plain or self._has_doctests(test)}
        if files and any(target.has_doctests for target in workspace.targets):
            yield ["--doc"], sorted({PurePosixPath(file).name for file in files})

    def _has_doctests(self, test: Test) -> bool:
        module = None if test.names else self.module(test.file)
        return module is not None and any(map(doctests.is_doctest, module.units))

    def _test(
        self,
        workspace: _Workspace,
        tests: Collection[Test] | None,
        options: list[str],
        filters: list[str],
        deadline: float,
        attempt: Attempt,
    ) -> None:
        command = self.suite.project.test_command or "cargo test --workspace"
        cargo, _, own = f"{command} ".partition(" -- ")
        argv = self.shell(cargo, *_OPTIONS, *options, "--", *_HARNESS, *shlex.split(own), *filters)
        finished, output = self.capture(argv, deadline - time.monotonic(), self._variables)
        found = report.read(output)
        if not finished.stopped and any(len(binary.running) > 1 for binary in found.binaries):
            # Only one test at a time shows which of them ended the process.
            alone = {**self._variables, "RUST_TEST_THREADS": "1"}
            finished, output = self.capture(argv, deadline - time.monotonic(), alone)
            found = report.read(output)
        run = Run(
            complete=not finished.stopped, stopped=finished.stopped, output="\n".join(found.text)[-2000:]
        )
        for path, line, column, message in found.errors:
            attempt.rejections.append(
                Rejection(self.relative(workspace.folder / path), line, column, message)
            )
        if not (found.is_built or finished.stopped):
            failure = Result("failed", "missing", found.errors[0][3] if found.errors else run.output)
            files = [test.file for test in tests] if tests else list(self._files_with_tests(workspace))
            run.results = {Test(self.suite.name, file): {"": failure} for file in files}
            run.built, run.complete = False, bool(files)
        for binary in found.binaries:
            self._record(workspace, binary, found.roots.get(binary.name, ""), run)
        attempt.run.merge(run)

    def _files_with_tests(self, workspace: _Workspace) -> Iterator[str]:
        for file in (file for target in workspace.targets for file in target.files.values()):
            if (module := self.module(file)) and any(unit.kind == "test" for unit in module.units):
                yield file

    def _record(self, workspace: _Workspace, binary: report.Binary, root: str, run: Run) -> None:
        root = self.relative(Path(root))
        target = next(
            (
                one
                for one in workspace.targets
                if (one.has_doctests and one.name.replace("-", "_") == binary.name) or one.root == root
            ),
            None,
        )
        if target is None:
            run.complete = False
            return
        located = self._locate(workspace, target, binary)
        for name, result in binary.results.items():
            test, variant = located[name]
            is_here = not binary.is_docs and test.file.endswith(binary.places.get(name, "?"))
            run.add(test, result if is_here else result._replace(line=None), variant)
            self._threads[name].add(test)
        whole = Test(self.suite.name, target.root)
        if not binary.is_complete:
            run.complete = False
            run.last_started = run.last_started or next((located[name][0] for name in binary.running), None)
        elif binary.has_failed and all(result.status != "failed" for result in binary.results.values()):
            run.add(whole, Result("failed", "error", run.output))

    def _locate(
        self, workspace: _Workspace, target: Target, binary: report.Binary
    ) -> dict[str, tuple[Test, str]]:
        """Each reported name's test and variant. An item's examples are its variants, numbered in order."""
        located, counts = {}, Counter[Test]()
        names = {*binary.results, *binary.started}
        examples = {name: found for name in names if binary.is_docs and (found := _DOCTEST.match(name))}
        for name in sorted(examples, key=lambda name: int(examples[name][3])):
            path, item, line = examples[name].groups("")
            file = self.relative(workspace.folder / path)
            test = Test(self.suite.name, file, doctest_names(self.module(file), item, int(line)))
            counts[test] += 1
            located[name] = test, str(counts[test])
        for name in names - examples.keys():
            file, inner, variant = target.locate(name)
            located[name] = Test(self.suite.name, file, inner), variant
        return located
