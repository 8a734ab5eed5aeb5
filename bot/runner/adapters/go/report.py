"""What `go test -json` prints, by package. `go doc cmd/test2json` describes the events."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field

from bot.runner.adapters.base import Result, Variants

_FRAMING = re.compile(r"\s*(=== [A-Z]+ |--- [A-Z]+: )")
_CRASH = re.compile(r"^(panic|fatal error): .*", re.MULTILINE)
_ERROR = re.compile(r"^(\S+\.go):(\d+):(\d+): (.*)", re.MULTILINE)


@dataclass
class Package:
    ending: str = ""
    """pass, fail or skip, once the package has ended."""
    is_ending: bool = False
    actions: dict[str, str] = field(default_factory=dict)
    """The last that happened to each test and subtest."""
    printed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By test. The package's own output is under the empty string."""

    @property
    def output(self) -> str:
        return "".join(self.printed[""])

    @property
    def is_unbuilt(self) -> bool:
        return not self.actions and bool(re.search(r"\[(build|setup) failed\]", self.output))

    @property
    def running(self) -> list[str]:
        """The tests that were under way when the output ended."""
        names = (name for name, action in self.actions.items() if action in ("run", "cont"))
        return list(dict.fromkeys(name.partition("/")[0] for name in names))

    @property
    def ended(self) -> list[str]:
        ends = ("pass", "fail", "skip")
        return [name for name, action in self.actions.items() if action in ends and "/" not in name]

    def crash(self, test: str) -> str | None:
        found = _CRASH.search("".join(text for name in self._family(test) for text in self.printed[name]))
        return found[0].partition(" [recovered")[0] if found else None

    def variants(self, test: str, file_name: str) -> Variants:
        """A test's subtests. It is itself among them only if they do not explain its result."""
        crash = self.crash(test)
        results = {name[len(test) + 1 :]: self._result(name, file_name, crash) for name in self._family(test)}
        explained = {
            name.rpartition("/")[0] for name, found in results.items() if name and found.status == "failed"
        }
        parents = {name.rpartition("/")[0] for name in results if name}
        return {
            name: found
            for name, found in results.items()
            if name not in explained and not (name in parents and found.status == "passed")
        }

    def _family(self, test: str) -> list[str]:
        return [name for name in self.actions if name == test or name.startswith(f"{test}/")]

    def _result(self, name: str, file_name: str, crash: str | None) -> Result:
        text = "".join(line for line in self.printed[name] if not _FRAMING.match(line))
        places = re.findall(rf"^\s*{re.escape(file_name)}:(\d+): ", text, re.MULTILINE)
        message = re.sub(r"(?m)^\s*(\S+\.go:\d+: )?", "", text).strip()
        if self.actions[name] in ("pass", "skip"):
            return Result("passed") if self.actions[name] == "pass" else Result("skipped", message=message)
        line = int(places[-1]) if places else None
        return (
            Result("failed", "error", crash, line) if crash else Result("failed", "assertion", message, line)
        )


@dataclass
class Report:
    packages: dict[str, Package] = field(default_factory=lambda: defaultdict(Package))
    build_output: str = ""

    @property
    def errors(self) -> list[tuple[str, int, int, str]]:
        """The file, line, column and message of each."""
        return [
            (path, int(line), int(at), text) for path, line, at, text in _ERROR.findall(self.build_output)
        ]


def read(output: str) -> Report:
    report, build = Report(), []
    for line in output.split("\n"):
        try:
            event = json.loads(line)
            action, name, text = (
                str(event["Action"]),
                str(event.get("Test", "")),
                str(event.get("Output", "")),
            )
        except (ValueError, TypeError, KeyError):
            # Before Go 1.24, whatever concerns the build is plain text.
            if failed := re.match(r"FAIL\s+(\S+) \[\w+ failed\]", line):
                report.packages[failed[1]] = Package("fail", printed=defaultdict(list, {"": [line]}))
            build.append(f"{line}\n")
            continue
        if action.startswith("build-"):
            build.append(text)
            continue
        package = report.packages[str(event.get("Package"))]
        # If the process ends during a test, go puts the package's ending down to that test.
        package.is_ending |= bool(re.match(rf"(ok  |FAIL)\t{re.escape(str(event.get('Package')))}\s", text))
        name = "" if package.is_ending else name
        if action == "output":
            package.printed[name].append(text)
        elif name and package.actions.get(name) != "fail":  # nothing that a test prints undoes a failure
            package.actions[name] = action
        elif not name and action != "start":
            package.ending = action
    report.build_output = "".join(build).strip()
    return report
