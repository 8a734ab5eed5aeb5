"""`node --test`, from Node.js 20 on."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from bot.runner.adapters.base import Request, Result, Suite, Test
from bot.runner.adapters.javascript import JavaScriptAdapter, option_pattern
from bot.runner.adapters.javascript.naming import Naming
from bot.runner.adapters.javascript.report import Reader
from bot.runner.adapters.javascript.scripts import Step
from bot.runner.syntax.javascript import titles
from bot.runner.tree import Tree

SCRIPT = ("whole file",)
"""The name of the one test in a file that only asserts, and passes by exiting with 0."""
_OWN_NAMES = re.compile(r"(?!(.*/)?node_modules/)(.*/)?(.*[-_]test|test(-[^/]*|/.*)?)\.[cm]?[jt]s")
_TAKES_VALUE = re.compile(
    r"-[rC]|--(import|require|(experimental-)?loader|conditions|env-file\S*|tsconfig|disable-warning"
    r"|test-(concurrency|timeout|name-pattern|skip-pattern|shard|global-setup|coverage-\w+))"
)


class _NodeReader(Reader):
    def __init__(self, naming: Naming, suite: str, request: Request) -> None:
        super().__init__(naming, suite, request)
        self.collected: dict[str, str] = {}
        """Each test file, with the one that Node.js runs for it."""
        self._wanted: set[str] = set()
        self._errors: dict[str, tuple[str, int | None]] = {}
        self._starters: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._latest = ""

    def _home(self, file: str, titles: Sequence[str]) -> str:
        """Node.js names the file that declared a test, which may be a helper. It reports file by file."""
        path = self._naming.path(file)
        starters = sorted(self._starters[tuple(titles)])
        waiting = (one for one in starters if not self._seen[one, *titles])
        is_own = path in (starters or self.collected)
        self._latest = path if is_own else next(waiting, self._latest or path)
        return self._latest

    def on_collected(self, file: str, wanted: bool) -> None:
        self.collected[self._naming.path(file)] = file
        if wanted:
            self._wanted.add(file)
            self.on_began(file)

    def on_started(self, file: str, titles: list[str]) -> None:
        super().on_started(file, titles)
        self._starters[tuple(title.strip() for title in titles)].append(self._naming.path(file))

    def on_threw(self, file: str, message: str, line: int | None) -> None:
        self._errors.setdefault(file, (message, line))

    def on_drained(self, file: str) -> None:
        self.on_ended(file)

    def on_unentered(self, file: str, **facts: Any) -> None:
        """A suite that was skipped, or whose own code failed, declares no tests."""
        reported, result = [title.strip() for title in facts.pop("titles")], self._result(**facts)
        path = self._home(file, reported)
        inside = [u for u in self._naming.tests(path) if titles.fits(u.scope[: len(reported)], reported)]
        for unit in inside:
            self._add(Test(self._suite, path, unit.names), result)
        if not inside and result.status == "failed":
            self._add(Test(self._suite, path), result)

    def on_exited(self, file: str, failure: str | None) -> None:
        """Reported only for a file that has no results, or that failed for a reason of its own."""
        path = self._naming.path(file)
        module = self._naming.module(path)
        is_script = (
            module and not self._naming.tests(path) and any(u.ambient and u.checks for u in module.units)
        )
        was_cut_short = path in self._open and any(test.file == path for test in self._started)
        if failure and (file in self._errors or not was_cut_short):
            self.on_unloadable(file, *self._errors.get(file, (failure, None)))
        elif is_script and file in self._wanted and not failure:
            self._add(Test(self._suite, path, SCRIPT), Result("passed"))


class Node(JavaScriptAdapter):
    name = "node"
    default_command = "node --test"
    configs = re.compile(r"node\.config\.json")
    overruled = option_pattern(
        flags=r"--watch|--experimental-test-coverage|--test-update-snapshots",
        valued=r"--test-reporter(-destination)?|--(experimental-)?test-isolation",
    )
    reader = _NodeReader

    def __init__(self, suite: Suite, tree: Tree) -> None:
        super().__init__(suite, tree)
        self._collected: dict[str, dict[str, str]] = defaultdict(dict)
        """By command, the files that it has been seen to run."""

    @classmethod
    def is_test(cls, path: str) -> bool:
        return super().is_test(path) or (bool(_OWN_NAMES.fullmatch(path)) and not cls.supports_tests(path))

    def title_pattern(self, test: Test) -> str:
        """Node.js 20 matches a test's own title alone."""
        return rf"^\s*{titles.pattern(test.names[-1])}\s*$"

    def variables(self, steps: list[Step]) -> dict[str, str]:
        variables = super().variables(steps)
        if all(step.runner != self.name for step in steps):
            variables["NODE_OPTIONS"] += f" {json.dumps(self._reporter, ensure_ascii=False)}"
        return variables

    def learn(self, reader: Reader) -> None:
        assert isinstance(reader, _NodeReader)
        steps = self.steps()
        if sum(step.runner == self.name for step in steps) == 1:
            self._collected[repr(steps)] |= reader.collected

    def arguments(self, options: list[str], request: Request, pattern: str | None) -> list[str]:
        """Until a command has been seen to run a file, all its files are started and the others exit."""
        if "--test" not in options:
            return options
        own = [self._reporter, *[f"--test-name-pattern={pattern}"] * (pattern is not None)]
        known = self._collected[repr(self.steps())]
        paths = sorted({test.file for test in request.tests or () if self.tree.read(test.file) is not None})
        # Node.js 21 and later would read such a name as a glob.
        if paths and all(path in known and not re.search(r"[][*?{}()]", known[path]) for path in paths):
            pairs = zip(["", *options], options, strict=False)
            options = [word for before, word in pairs if word[0] == "-" or _TAKES_VALUE.fullmatch(before)]
            options += [shlex.quote(known[path]) for path in paths]
        return [*map(shlex.quote, own), *options]

    @property
    def _reporter(self) -> str:
        return f"--test-reporter={self.inside / 'node-reporter.cjs'}"
