"""The installed checkout in which an agent, and then the formatter, runs."""

import os
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.rules.agent.jobs import AgentOrder
from bot.runner import process
from bot.runner.agent.backends.base import Backend, Reading, Request
from bot.runner.agent.formatters import format_commands
from bot.runner.host import Command
from bot.runner.job.host import SandboxHost
from bot.runner.job.log import log
from bot.runner.suites import Folder, find_suites

FORMAT_SECONDS = 300
_NOT_FOUND = 127
# The shell reads only this fixed text. The rest reaches it as arguments.
_REDIRECTED = ("/bin/sh", "-c", 'exec <"$1" >>"$2" 2>>"$3"; shift 3; exec "$@"', "agent")


@dataclass(frozen=True)
class Session:
    finished: process.Finished
    reading: Reading
    errors: str
    seconds: float


class Bench:
    def __init__(self, host: SandboxHost, order: AgentOrder) -> None:
        self._host, self._order = host, order
        self.folder = host.installed("head").folder
        suites = find_suites(host.repository, order.base, order.head, order.config)
        self._roots = [*(self.folder / suite.root for suite in suites), self.folder]

    def path(self, *nearest: Path) -> str:
        """With the project's own programs first, so that `pytest` is the one that was installed for it."""
        roots = dict.fromkeys([*nearest, *self._roots])
        own = (str(root / programs) for root in roots for programs in (".venv/bin", "node_modules/.bin"))
        return os.pathsep.join([*own, self._host.environment["PATH"]])

    def run_agent(self, backend: Backend, program: str, prompt: str, variables: Mapping[str, str]) -> Session:
        talk = self._host.sandbox.work / "agent"
        own = talk / "own"
        own.mkdir(parents=True)
        prompt_file, output, errors, record = (talk / n for n in ("prompt.md", "output", "errors", "record"))
        prompt_file.write_text(prompt, "utf-8", "replace")
        for file in (output, errors, record):
            file.touch()
        call = backend.call(Request(self._order.agent, prompt_file, record, own, variables))
        for name, text in call.files.items():
            (own / name).parent.mkdir(exist_ok=True)
            (own / name).write_text(text, "utf-8")
        command = Command(
            [*_REDIRECTED, *map(str, (prompt_file, output, errors)), program, *call.arguments],
            self.folder,
            env={"PATH": self.path(), **call.env, **variables},
            # Each file is a mount of its own, so none can be swapped for a link.
            writable=[self.folder, own, output, errors, record],
            readable=[prompt_file],
        )
        start = time.monotonic()
        finished = process.run(self._host.confine(command), self._order.config.bot.agent.minutes * 60, talk)
        seconds = time.monotonic() - start
        reading = backend.read(_text(output), _text(record))
        return Session(finished, reading, finished.output + _text(errors), seconds)

    def format(self, paths: Collection[str]) -> bool:
        """Whether a formatter ran, and none failed."""
        files = Folder(self._host.repository, self._order.head, "")
        commands = format_commands(self._order.config.bot.agent.format, files, paths)
        codes = {self._run_formatter(self.folder / folder, argv) for folder, argv in commands}
        return codes - {_NOT_FOUND} == {0}

    def _run_formatter(self, folder: Path, argv: Sequence[str]) -> int | None:
        command = Command(["env", *argv], folder, env={"PATH": self.path(folder)}, writable=[self.folder])
        code = process.run(self._host.confine(command), FORMAT_SECONDS).exit_code
        ending = {0: "has run", _NOT_FOUND: "is not installed", None: "was stopped"}
        log(f"The formatter ({argv[0]}) {ending.get(code, f'exited with {code}')}.")
        return code


def _text(file: Path) -> str:
    file.chmod(0o600)  # the agent owns it too
    with file.open("rb") as opened:
        return opened.read(process.MAX_OUTPUT_BYTES).decode(errors="replace")
