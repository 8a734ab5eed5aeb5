"""The events that a reporter wrote, as a `Run`."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bot.rules.evidence import Cause
from bot.runner.adapters.base import Request, Result, Run, Test, read_report
from bot.runner.adapters.javascript.naming import Naming
from bot.runner.process import Finished
from bot.runner.syntax.javascript import marks

_ASSERTION = re.compile(
    r"\w*Assertion\w*|TestingLibraryElementError|(Error: )?(expect[(.]|assert[(.]|Snapshot |promise re)"
)
_MISSING = re.compile(
    r"ReferenceError: .* is not defined|TypeError: .* is not a (function|constructor)"
    r"|Cannot find (module|package)|does not provide an export named|Named export .* not found"
    r"|Failed to (load url|resolve import)|Could not locate module|is not defined by \"exports\""
    r"|Invalid Chai property|TypeError: Class extends value undefined"
    r"|\bTS(2304|2305|2307|2339|2551|2552|2554|2614|2724)\b"
)


def cause_of(message: str, in_hook: bool = False) -> Cause:
    if _ASSERTION.match(message):
        return "setup" if in_hook else "assertion"
    return "missing" if _MISSING.search(message) else "setup" if in_hook else "error"


class Reader:
    """Each event calls the method of its name."""

    def __init__(self, naming: Naming, suite: str, request: Request) -> None:
        self._naming, self._suite = naming, suite
        self._asked = None if request.tests is None else set(request.tests)
        self._run = Run(wronged=False)
        self._seen: Counter[tuple[str, ...]] = Counter()
        self._started: list[Test] = []
        self._open: dict[str, None] = {}
        """The files that the runner has set out to run, and has not come to the end of."""
        self._ends = 0

    def read(self, events: Path, finished: Finished, commands: int) -> Run:
        run = self._run
        run.stopped, run.output = finished.stopped, finished.output
        for line in read_report(events).splitlines():
            try:
                event, facts = json.loads(line)
                getattr(self, f"on_{event}")(**facts)
            except (ValueError, TypeError, KeyError, AttributeError):
                run.complete = False
        pending = self._pending()
        run.complete &= self._ends >= commands and not finished.stopped and not pending
        if not run.complete:
            run.last_started = next((test for test in reversed(self._started) if test in pending), None)
        if not self._started and len(pending) == len(run.results):
            run.results.clear()  # the runner never got as far as a test
        return run

    def _pending(self) -> list[Test]:
        """The tests that were to be run, and have no result."""
        results = self._run.results
        for path in self._open:
            written = [Test(self._suite, path, unit.names) for unit in self._naming.tests(path)]
            for test in (*written, *(test for test in self._started if test.file == path)):
                if test not in results and test.whole_file not in results:
                    self._add(test, Result("listed"))
        return [test for test, found in results.items() if any(r.status == "listed" for r in found.values())]

    def _add(self, test: Test, result: Result, variant: str = "") -> None:
        """A runner reports the tests that it was told to leave out as skipped."""
        if self._asked is None or not test.names or not self._asked.isdisjoint((test, test.whole_file)):
            self._run.add(test, result, variant)

    def _result(
        self, status: Any, message: str = "", line: int | None = None, flaky: bool = False, hook: bool = False
    ) -> Result:
        if status not in ("passed", "failed", "skipped", "listed"):
            raise ValueError(status)
        if status != "failed":
            return Result(status, flaky=flaky)
        cause = cause_of(message, hook)
        # To Node.js, importing a name that is not there is a syntax error.
        return Result(status, cause, message.removeprefix("SyntaxError: " * (cause == "missing")), line)

    def _home(self, file: str, titles: Sequence[str]) -> str:
        """The test file that a result belongs to."""
        return self._naming.path(file)

    def on_began(self, file: str) -> None:
        self._open[self._naming.path(file)] = None

    def on_ended(self, file: str) -> None:
        self._open.pop(self._naming.path(file), None)

    def on_started(self, file: str, titles: list[str]) -> None:
        path, names = self._naming.path(file), tuple(title.strip() for title in titles)
        unit = self._naming.unit(path, names, None, 0)
        self._started.append(Test(self._suite, path, unit.names if unit else names))

    def on_result(
        self,
        file: str,
        titles: list[str],
        declared: int | None = None,
        subtitles: Sequence[str] = (),
        **outcome: Any,
    ) -> None:
        """The rows of a table and subtests are variants of the one test that the code has."""
        names = tuple(title.strip() for title in titles)
        path = self._home(file, names)
        unit = self._naming.unit(path, names, declared, self._seen[path, *names])
        self._seen[path, *names] += not subtitles
        result = self._result(**outcome)
        if unit and result.status == "passed" and marks.expects_failure(unit):
            result = Result("skipped")
        test = Test(self._suite, path, unit.names if unit else names)
        computed = [
            title for title, name in zip(names, test.names, strict=True) if not name.startswith(title)
        ]
        self._add(test, result, " > ".join([*computed, *subtitles]))
        if (written_in := self._naming.path(file)) != path:
            self._run.defined_in[test] = written_in

    def on_unloadable(self, file: str, message: str, line: int | None = None) -> None:
        self._add(Test(self._suite, self._naming.path(file)), self._result("failed", message, line))

    def on_reached(self, probe: int, file: str | None) -> None:
        """A process that a test has started does not know which test that was."""
        unknown = {test.whole_file for test in self._asked or ()}
        files = {Test(self._suite, self._naming.path(file))} if file else unknown
        self._run.reached.setdefault(probe, set()).update(files)

    def on_wronged(self) -> None:
        self._run.wronged = True

    def on_finished(self) -> None:
        self._ends += 1
