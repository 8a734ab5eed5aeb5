"""What the adapters of JavaScript's test runners share."""

import copy
import json
import os
import re
import shlex
import shutil
from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar

from bot.rules.findings import CannotJudge
from bot.rules.problems import RUNNER_MISSING
from bot.runner.adapters.base import Adapter, Request, Run, Suite, Test, read_rows
from bot.runner.adapters.javascript import scripts
from bot.runner.adapters.javascript.calls import reporting
from bot.runner.adapters.javascript.detection import CODE, TEST_FILE, runner_of
from bot.runner.adapters.javascript.naming import Naming
from bot.runner.adapters.javascript.packages import drop_build_output, link_packages
from bot.runner.adapters.javascript.report import Reader
from bot.runner.adapters.javascript.scripts import Step
from bot.runner.syntax.javascript import JavaScript, titles
from bot.runner.tree import Tree

INSIDE = Path(__file__).parent / "inside"
MAX_PATTERN_BYTES = 50_000
_NAME_FILTER = re.compile(r"-t\b|--test-?name-?pattern", re.I)
_SUPPORT = re.compile(
    rf"(.*/)?(test[._-]?(utils?|helpers?)(/.*)?|.*\.(test-d|mock|fixtures?)){CODE}|.*\.snap", re.I
)


class JavaScriptAdapter(Adapter):
    can_disguise = True
    runs_probes = True
    languages = ("javascript",)
    manifests = ("package.json",)

    name: ClassVar[str]
    default_command: ClassVar[str]
    configs: ClassVar[re.Pattern[str]]
    """Matches the names of the runner's config files."""
    overruled: ClassVar[re.Pattern[str]]
    """Matches the options that would spoil an experiment, such as watching, each with its value."""
    reader: ClassVar[type[Reader]] = Reader

    def __init__(self, suite: Suite, tree: Tree) -> None:
        super().__init__(suite, tree)
        link_packages(tree)
        self.naming = Naming(tree)
        # A copy, which the sandbox can see.
        self.inside = shutil.copytree(INSIDE, self.new_folder() / "inside")

    @classmethod
    def detect(cls, files: Mapping[str, bytes]) -> bool:
        return runner_of(files) == cls.name

    @classmethod
    def is_test(cls, path: str) -> bool:
        return bool(TEST_FILE.fullmatch(path)) and not JavaScript().is_shared_setup(path)

    @classmethod
    def supports_tests(cls, path: str) -> bool:
        return bool(_SUPPORT.fullmatch(path)) or JavaScript().is_shared_setup(path)

    @classmethod
    def settings(cls, path: str, content: bytes) -> str | None:
        name, text = PurePosixPath(path).name, content.decode(errors="replace")
        if name != "package.json":
            return text if cls.configs.fullmatch(name) else None
        if not (package := scripts.manifest(content)):
            return text
        return repr([[step for step in scripts.test_steps(package) if step.runner], package.get(cls.name)])

    @abstractmethod
    def arguments(self, options: list[str], request: Request, pattern: str | None) -> list[str]:
        """Words for a shell: the project's own options, with those that report and select."""

    def title_pattern(self, test: Test) -> str:
        """Runners match a test's titles joined by spaces, or by ` > `."""
        return r"\s*" + r"\s+(?:>\s+)?".join(map(titles.pattern, test.names)) + r"\s*$"

    def variables(self, steps: list[Step]) -> dict[str, str]:
        given = {**self.tree.host.environment, **self.tree.variables(self.suite.project.env)}
        folders = [
            f for f in (self.folder, *self.folder.parents) if f.is_relative_to(self.tree.folder.parent)
        ]
        programs = [str(folder / "node_modules/.bin") for folder in folders]
        preload = json.dumps(str(self.inside / "preload.cjs"), ensure_ascii=False)
        return {
            "PATH": os.pathsep.join([*programs, given.get("PATH", os.defpath)]),
            "NODE_OPTIONS": f"--require={preload} {given.get('NODE_OPTIONS', '')}",
            # A snapshot that is missing must fail its test, rather than be written.
            "CI": "true",
            "npm_lifecycle_event": "test",
            "npm_config_yes": "false",
        }

    def run(self, request: Request) -> Run:
        folder, steps = self.new_folder(), self.steps()
        files = (
            None if request.tests is None else sorted({str(self.tree.folder / t.file) for t in request.tests})
        )
        order = {"files": files, "altered": bool(self.tree.overlay), "disguised": request.disguised}
        (folder / "order.json").write_text(json.dumps(order))
        if any(step.builds for step in steps):
            drop_build_output(self.tree, self.suite.root)
        commands = [
            self._command(step, request) if self._is_own(step, steps) else step.words for step in steps
        ]
        finished = self.execute(
            self.shell("\n".join(map(" ".join, commands))),
            request.timeout,
            self.variables(steps) | {"TDDBOT_ORDER": str(folder / "order.json")},
        )
        if finished.exit_code == 127 and not (folder / "events").exists():
            fix = "Install the project's dependencies, as with `npm ci`."
            message = f"The command that starts {self.name} names a program that is not installed."
            raise CannotJudge(RUNNER_MISSING.finding(message, fix=fix, detail=finished.output))
        reader = self.reader(self.naming, self.suite.name, request)
        run = reader.read(folder / "events", finished, sum(self._is_own(step, steps) for step in steps))
        self.learn(reader)
        shutil.rmtree(folder, ignore_errors=True)
        return run

    def calls(self, order: Mapping[str, Any], request: Request) -> list[dict[str, Any]]:
        folder, inside = self.new_folder(), self.inside / "calls"
        if "record" in order:
            self.tree.switch(
                reporting(self.naming, self.tree.known_paths, order["record"], request.tests or ())
            )
            project, recording = self.suite.project, copy.copy(self)
            options = project.env.get("NODE_OPTIONS", self.tree.host.environment.get("NODE_OPTIONS", ""))
            recorder = json.dumps(str(inside / "recorder.cjs"), ensure_ascii=False)
            env = {"NODE_OPTIONS": f"--require={recorder} {options}", "TDDBOT_CALLS": str(folder / "answers")}
            recording.suite = replace(
                self.suite, project=project.model_copy(update={"env": project.env | env})
            )
            recording.run(request)
        else:
            (folder / "order.json").write_text(json.dumps(order))
            self.execute(
                ["node", str(inside / "replay.cjs"), str(folder), str(self.tree.folder)], request.timeout
            )
        return read_rows(folder / "answers")

    def learn(self, reader: Reader) -> None:
        """Keep what one run has shown that makes the next quicker."""

    def steps(self) -> list[Step]:
        """Read anew for each run, since an experiment may have put back the base's package.json."""
        package = scripts.manifest(self.tree.read(f"{self.suite.root}package.json"))
        if command := self.suite.project.test_command:
            return scripts.steps(command, scripts.table(package, "scripts"))
        found = scripts.test_steps(package)
        own = [index for index, step in enumerate(found) if step.runner == self.name]
        if not own:
            return scripts.steps(self.default_command, {})
        return [step for step in found[: own[-1] + 1] if step.runner == self.name or step.prepares]

    def _is_own(self, step: Step, steps: list[Step]) -> bool:
        """A command that does not name the runner is taken to hand its arguments on."""
        is_named = any(other.runner == self.name for other in steps)
        return step.runner == self.name if is_named else step is steps[-1]

    def _command(self, step: Step, request: Request) -> list[str]:
        kept = self.overruled.sub("", "".join(f"\0{word}" for word in step.options) + "\0")
        options = [word for word in kept.split("\0") if word]
        # A second pattern would widen the project's own, or be refused.
        has_pattern = any(_NAME_FILTER.match(word) for word in options)
        pattern = None if has_pattern else self._pattern(request.tests)
        return [*step.start, *self.arguments(options, request, pattern)]

    def _pattern(self, tests: Collection[Test] | None) -> str | None:
        if not tests or not all(test.names for test in tests):
            return None
        pattern = "|".join(sorted(set(map(self.title_pattern, tests))))
        return (
            pattern
            if len(shlex.quote(pattern).encode()) <= MAX_PATTERN_BYTES and "\0" not in pattern
            else None
        )


def option_pattern(flags: str, valued: str) -> re.Pattern[str]:
    """Matches whole options among words that each follow a NUL. The `valued` ones may take the next word."""
    return re.compile(rf"\0(?:(?:{flags}|{valued})=[^\0]*|(?:{valued})\0[^\0]*|(?:{flags}))(?=\0)")
