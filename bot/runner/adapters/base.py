"""What the referee asks of a test runner, and what it gets back."""

import json
import os
import uuid
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar, Literal, NamedTuple

from bot.rules.config import Project
from bot.rules.evidence import Cause
from bot.rules.patterns import matches
from bot.runner import process
from bot.runner.host import Command, Launch
from bot.runner.process import Finished, Stop
from bot.runner.tree import Tree

MAX_MESSAGE_CHARACTERS = 2000
MAX_REPORT_BYTES = 200_000_000


class Test(NamedTuple):
    suite: str
    file: str
    """Relative to the repository."""
    names: tuple[str, ...] = ()
    """As the language's units name it. Empty is the whole file or, in results, a failure to load it."""

    def __str__(self) -> str:
        return "::".join((self.file, *self.names))

    def respelled(self, old: str, new: str) -> "Test":
        return self._replace(names=tuple(name.replace(old, new) for name in self.names))

    @property
    def whole_file(self) -> "Test":
        return Test(self.suite, self.file)


class Result(NamedTuple):
    status: Literal["passed", "failed", "skipped", "listed"]
    """A test that is expected to fail counts as skipped. One that has not been run is only listed."""
    cause: Cause | None = None
    message: str = ""
    line: int | None = None
    """Where in the test's own file it failed."""
    flaky: bool = False
    """The runner retried it, and it passed."""


Variants = dict[str, Result]
"""One test's results, by parameter id or subtest. A plain test has one, under the empty string."""


@dataclass
class Run:
    results: dict[Test, Variants] = field(default_factory=dict)
    complete: bool = True
    """The runner came to its own end, and reported every test that it had set out to run."""
    stopped: Stop | None = None
    last_started: Test | None = None
    """In a run that is not complete, the test that was under way."""
    output: str = ""
    defined_in: dict[Test, str] = field(default_factory=dict)
    """For a test that is inherited or imported, the file that holds its code."""
    reached: dict[int, set[Test]] = field(default_factory=dict)
    """The probes that were evaluated, each with the tests or files that did it, as far as that is known."""
    reached_on_load: set[int] = field(default_factory=set)
    """Those that were evaluated outside any test."""
    seconds: dict[Test, float] = field(default_factory=dict)
    """Roughly, and only where the runner tells."""
    relied_on: set[str] = field(default_factory=set)
    """The files outside the tree that were loaded, and the folders in which more were looked for."""
    unprobed: set[str] = field(default_factory=set)
    """Files in `Request.probed` that may have been run without their probes."""
    wronged: bool | None = None
    """Whether `Language.wrong_result` really altered some value, if the adapter can tell."""
    built: bool = True
    """False if the source did not compile, so that its tests never had their say."""

    def add(self, test: Test, result: Result, variant: str = "") -> None:
        """Tests that share a name are all kept."""
        variants = self.results.setdefault(test, {})
        name = variant if variant not in variants else f"{variant}#{len(variants) + 1}"
        variants[name] = result._replace(message=result.message[:MAX_MESSAGE_CHARACTERS])

    def merge(self, other: "Run") -> None:
        self.results |= other.results
        self.defined_in |= other.defined_in
        self.unprobed |= other.unprobed
        self.reached_on_load |= other.reached_on_load
        self.relied_on |= other.relied_on
        self.seconds |= other.seconds
        self.built &= other.built
        for probe, tests in other.reached.items():
            self.reached.setdefault(probe, set()).update(tests)
        if self.complete:
            self.complete, self.stopped = other.complete, other.stopped
            self.last_started, self.output = other.last_started, other.output
        self.wronged = self.wronged or other.wronged

    def respelled(self, old: str, new: str) -> "Run":
        """With that text replaced in the names of its tests and their variants."""
        if not any(old in name for test, found in self.results.items() for name in (*test.names, *found)):
            return self
        return replace(
            self,
            results={
                test.respelled(old, new): {name.replace(old, new): one for name, one in found.items()}
                for test, found in self.results.items()
            },
            reached={n: {test.respelled(old, new) for test in tests} for n, tests in self.reached.items()},
            last_started=self.last_started and self.last_started.respelled(old, new),
        )

    def of(self, test: Test) -> Variants:
        """A test's results, or else the failure of its file to load."""
        return self.results.get(test) or self.results.get(test.whole_file, {})

    def failure(self, test: Test) -> Result | None:
        failures = [result for result in self.of(test).values() if result.status == "failed"]
        return next(
            (result for result in failures if result.cause == "assertion"), next(iter(failures), None)
        )

    def passed(self, test: Test) -> bool:
        statuses = {result.status for result in self.results.get(test, {}).values()}
        return "passed" in statuses and "failed" not in statuses


@dataclass(frozen=True)
class Request:
    timeout: float
    tests: Collection[Test] | None = None
    """None is the whole suite, as the project runs it. An adapter may run more than it is asked to."""
    fail_fast: bool = False
    """One failure is all that is wanted."""
    disguised: bool = False
    """Hide from the code under test whatever shows that a test runner is at work."""
    probed: Mapping[str, bytes] = field(default_factory=dict)
    """Source files with probes in them. The tree holds them already, unless the adapter `probes_on_load`."""


class Swap(NamedTuple):
    """A source file in which the body of one function is other than the tree has it."""

    path: str
    content: bytes
    name: str
    heading: tuple[int, int]
    """The function's first line, and that of its name."""
    statement: str
    """The part of the file that holds it, and can be compiled alone."""


class Warm(ABC):
    """A runner that has loaded some tests, and can run them again and again without loading anything."""

    is_open: bool

    @abstractmethod
    def run(self, swap: Swap | None, tests: Sequence[Test], limit: float) -> Run | None:
        """Until a test fails or outlasts the limit. None if the answer needs a run of its own."""

    @abstractmethod
    def close(self) -> None: ...


@dataclass(frozen=True)
class Suite:
    name: str
    project: Project
    overrides: str | None = None
    """The project whose tests at `test_paths` this suite runs instead."""
    left_out: tuple[str, ...] = ()
    """Patterns of the files that an earlier override, or a suite inside this one, runs."""

    @property
    def owner(self) -> str:
        return self.overrides or self.name

    def runs(self, path: str) -> bool:
        """Whether the tests in a file belong to this suite, of those of its project."""
        inner = path.removeprefix(self.root)
        return not matches(inner, self.left_out) and (
            not self.overrides or matches(inner, self.project.test_paths)
        )

    def own(self, run: Run) -> Run:
        if self.overrides or self.left_out:
            run.results = {test: found for test, found in run.results.items() if self.runs(test.file)}
        return run

    @property
    def root(self) -> str:
        """Empty, or a folder of the repository that ends in a slash."""
        root = PurePosixPath(self.project.root).as_posix()
        return "" if root == "." else f"{root}/"


class Adapter(ABC):
    """One suite on one tree, which changes between runs. Paths in class methods are relative to the suite."""

    probes_on_load: ClassVar[bool] = False
    """It swaps probes in as files load, so the one run of the whole suite also tells what is reached."""
    can_disguise: ClassVar[bool] = False
    runs_probes: ClassVar[bool] = False
    """It can run one new file of tests, with no network: see `bot.runner.probes`."""
    compiles: ClassVar[bool] = False
    build_folders: ClassVar[tuple[str, ...]] = ()
    """Where in the tree's scratch folder `build` leaves its work, apart from the home."""
    languages: ClassVar[tuple[str, ...]] = ()
    """The names of the languages whose probes and mutants it can run."""
    manifests: ClassVar[tuple[str, ...]] = ()
    """Names of the files that mark the root of a project."""

    def __init__(self, suite: Suite, tree: Tree) -> None:
        self.suite, self.tree = suite, tree
        self.folder = tree.folder / suite.root

    @classmethod
    def detect(cls, files: Mapping[str, bytes]) -> bool:
        """Whether a folder with these files, which are read on demand, has tests for this runner."""
        return False

    @classmethod
    def is_test(cls, path: str) -> bool:
        """Whether the runner's conventions make this a file of tests."""
        return False

    @classmethod
    def supports_tests(cls, path: str) -> bool:
        """Whether its name makes this a helper or set-up file of the tests, wherever it lies."""
        return False

    @classmethod
    def settings(cls, path: str, content: bytes) -> str | None:
        """The part of a file that steers the runner, if it is such a file."""
        return None

    @abstractmethod
    def run(self, request: Request) -> Run:
        """Raises CannotJudge only if the runner is not installed. A crash gives an incomplete run."""

    def collect(self, request: Request) -> Run | None:
        """At least the tests asked for, as listed, if the runner can tell without running them."""
        return None

    def warm_up(self, tests: Collection[Test], timeout: float) -> Warm | None:
        """Only for an adapter that `probes_on_load`."""
        return None

    def build(self, path: str, timeout: float) -> None:  # noqa: B027
        """Compile what a new file of tests at this path of the repository would need."""

    def calls(self, order: Mapping[str, Any], request: Request) -> list[dict[str, Any]]:
        """Record the calls that some tests make, or play scripts of calls: see `bot.runner.calls.sides`."""
        return []

    def close(self) -> None:  # noqa: B027
        """End any process that it kept."""

    def new_folder(self) -> Path:
        """A place for one run's reports."""
        folder = self.tree.scratch / f"run-{uuid.uuid4().hex}"
        folder.mkdir()
        return folder

    def launch(self, argv: Sequence[str], env: Mapping[str, str], readable: Iterable[Path] = ()) -> Launch:
        variables = {**self.tree.variables(self.suite.project.env), **env}
        command = Command(argv, self.folder, variables, self.tree.writable, list(readable))
        return self.tree.host.confine(command)

    def execute(self, argv: Sequence[str], timeout: float, env: Mapping[str, str] | None = None) -> Finished:
        return process.run(self.launch(argv, env or {}), timeout)

    def shell(self, command: str, *arguments: str) -> list[str]:
        """A command from tdd.toml, with arguments added that the shell does not interpret."""
        command = command.strip().replace("{workers}", str(os.cpu_count() or 1))
        return ["sh", "-c", f'{command} "$@"' if arguments else command, "sh", *arguments]


def is_behind_link(path: Path) -> bool:
    return os.path.realpath(path) != os.path.normpath(path)


def read_report(path: Path) -> bytes:
    """The tests could write there, so no link on the way is followed, and only a plain file is read."""
    if is_behind_link(path) or not path.is_file():
        return b""
    with path.open("rb") as report:
        return report.read(MAX_REPORT_BYTES)


def read_rows(path: Path) -> list[dict[str, Any]]:
    """The lines of a report that are JSON objects."""
    rows = []
    for line in read_report(path).splitlines():
        with suppress(ValueError, RecursionError):
            rows.append(json.loads(line))
    return [row for row in rows if isinstance(row, dict)]
