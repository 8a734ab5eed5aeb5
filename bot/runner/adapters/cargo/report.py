"""What `cargo test` prints when both cargo and the test harness write JSON."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from bot.runner.adapters.base import Result

_BINARY = re.compile(r"\s+Running .* \((.+)\)$|\s+Doc-tests (\S+)$")
_PANIC = re.compile(
    r"panicked at [^\n]*?(\S+?):(\d+):\d+:?\n(.*?)(\nnote: |\nstack backtrace:|\Z)", re.DOTALL
)
_CRASH = re.compile(
    r"called `|attempt to |not (yet )?implemented|internal error: |already (mutably )?borrowed"
    r"|.*(out of range|out of bounds|char boundary|overflow)"
)


@dataclass
class Binary:
    """One run of the harness: a test target, or a crate's doctests."""

    name: str
    """The executable's file name, or the crate's."""
    is_docs: bool
    results: dict[str, Result] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)
    """The file in which each failed test panicked."""
    started: list[str] = field(default_factory=list)
    promised: int = 0
    reported: int = 0
    open_suites: int = 0
    has_harness: bool = False
    has_failed: bool = False

    @property
    def running(self) -> list[str]:
        return [name for name in self.started if name not in self.results]

    @property
    def is_complete(self) -> bool:
        return not self.open_suites and not self.running and self.reported >= self.promised

    def note(self, event: dict[str, Any]) -> None:
        what = event["event"]
        if event["type"] == "suite":
            self.has_harness = True
            self.open_suites += 1 if what in ("started", "discovery") else -1
            self.promised += int(event.get("test_count", 0))
        elif what == "started":
            self.started.append(str(event["name"]))
        elif what != "timeout":
            name = str(event["name"])
            self.reported += 1
            if name not in self.results or self.results[name].status != "failed":
                self.results[name] = self._result(name, event)

    def _result(self, name: str, event: dict[str, Any]) -> Result:
        what, message, printed = event["event"], str(event.get("message", "")), str(event.get("stdout", ""))
        if what == "ignored" or event.get("ignore"):
            return Result("skipped", message=message)
        if what in ("ok", "discovered"):
            return Result("passed" if what == "ok" else "listed")
        if "Couldn't compile the test" in printed:
            return Result("failed", "missing", printed.partition("\n")[0])
        if message or not (panics := _PANIC.findall(printed)):
            return Result("failed", "assertion" if message else "error", message or printed.strip())
        self.places[name], line, message, _ = panics[-1]
        return Result("failed", "error" if _CRASH.match(message) else "assertion", message.strip(), int(line))


@dataclass
class Report:
    binaries: list[Binary] = field(default_factory=list)
    roots: dict[str, str] = field(default_factory=dict)
    """The root source file of each executable, by its file name."""
    errors: list[tuple[str, int, int, str]] = field(default_factory=list)
    """The file, line, column and message of each."""
    is_built: bool = False
    text: list[str] = field(default_factory=list)
    """The lines that are meant for people."""


def read(output: str) -> Report:
    report = Report()
    for line in output.split("\n"):
        # What a test prints past the harness's capture need not end its line.
        start = max(line.find('{"reason":'), line.find('{ "type":'))
        if start >= 0:
            with suppress(ValueError, KeyError, TypeError, IndexError):
                _note(report, json.loads(line[start:]))
            continue
        report.text.append(line)
        if binary := _BINARY.match(line):
            report.binaries.append(Binary(binary[2] or binary[1].rpartition("/")[2], bool(binary[2])))
        elif report.binaries and re.match(r"error: (doc)?test failed", line):
            report.binaries[-1].has_failed = True
    return report


def _note(report: Report, event: dict[str, Any]) -> None:
    reason = event.get("reason")
    if event.get("type") in ("suite", "test"):
        report.binaries[-1].note(event)
    elif reason == "compiler-artifact" and event["executable"]:
        report.roots[event["executable"].rpartition("/")[2]] = event["target"]["src_path"]
    elif reason == "build-finished":
        report.is_built = event["success"]
    elif reason == "compiler-message" and event["message"]["level"] == "error":
        report.text.append(event["message"]["rendered"])
        for place in (place for place in event["message"]["spans"] if place["is_primary"]):
            while place["expansion"]:
                place = place["expansion"]["span"]
            message = event["message"]["message"]
            report.errors.append((place["file_name"], place["line_start"], place["column_start"], message))
