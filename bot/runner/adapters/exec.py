"""Scripts, each of which is one test that passes by exiting with 0."""

import shlex
import time

from bot.rules.patterns import matches
from bot.runner.adapters.base import Adapter, Request, Result, Run, Test
from bot.runner.git import Entry

NAMES = ("script",)


class Exec(Adapter):
    runs_probes = True

    def collect(self, request: Request) -> Run:
        return Run(results={test: {"": Result("listed")} for test in self._scripts()})

    def run(self, request: Request) -> Run:
        run, deadline = Run(), time.monotonic() + request.timeout
        wanted = None if request.tests is None else {test.file for test in request.tests}
        for test in (test for test in self._scripts() if wanted is None or test.file in wanted):
            path = shlex.quote(f"./{test.file.removeprefix(self.suite.root)}")
            command = (self.suite.project.test_command or "{file}").replace("{file}", path)
            finished = self.execute(self.shell(command), deadline - time.monotonic())
            if finished.stopped:
                run.complete, run.stopped, run.last_started = False, finished.stopped, test
                break
            message = finished.output[-1000:].strip() or f"It exited with {finished.exit_code}."
            failure = Result("failed", "missing" if finished.exit_code == 127 else "assertion", message)
            run.add(test, failure if finished.exit_code else Result("passed"))
        return run

    def _scripts(self) -> list[Test]:
        """With no test_command to run them, only the files that are executable."""
        project, root = self.suite.project, self.suite.root
        files = {**self.tree.repository.files(self.tree.commit), **self.tree.overlay}
        return [
            Test(self.suite.name, path, NAMES)
            for path, entry in sorted(files.items())
            if isinstance(entry, Entry)
            and path.startswith(root)
            and matches(path.removeprefix(root), project.test_paths)
            and (project.test_command or entry.mode == "100755")
        ]
