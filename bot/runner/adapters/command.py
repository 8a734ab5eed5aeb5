"""An adapter that starts a command for each run, and reads all that it prints."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from bot.rules.findings import CannotJudge
from bot.rules.problems import RUNNER_MISSING
from bot.runner import process
from bot.runner.adapters.base import Adapter, read_report
from bot.runner.process import Finished


class CommandAdapter(Adapter):
    def capture(self, argv: Sequence[str], timeout: float, env: Mapping[str, str]) -> tuple[Finished, str]:
        """With the whole output, of which `Finished` would keep only the end."""
        folder = self.new_folder()
        log = folder / "output"
        redirected = ["sh", "-c", 'exec "$@" >"$0" 2>&1', str(log), *argv]
        finished = process.run(self.launch(redirected, env), timeout, folder)
        output = read_report(log).decode(errors="replace")
        shutil.rmtree(folder, ignore_errors=True)
        if finished.exit_code == 127:
            message = f"The tests of {self.suite.name} need a program that is not installed."
            raise CannotJudge(RUNNER_MISSING.finding(message, detail=output[-2000:]))
        return finished, output

    def replace_files(self, files: Mapping[str, bytes | None]) -> None:
        """Until the next run. None takes a file away."""
        self.tree.switch({**self.tree.overlay, **files})

    def relative(self, path: Path) -> str:
        """As the repository names it. A path outside stays absolute, and so matches no file."""
        path = Path(os.path.realpath(path))  # `resolve` raises an error on a loop of links
        return str(path.relative_to(self.tree.folder) if path.is_relative_to(self.tree.folder) else path)
