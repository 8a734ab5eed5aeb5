"""Running a repository's code for a bounded time, with bounded output."""

import json
import os
import select
import selectors
import signal
import subprocess
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bot.runner.host import Launch

MAX_OUTPUT_BYTES = 50_000_000
KEPT_BYTES = 20_000
POLL_SECONDS = 0.1

Stop = Literal["timeout", "flood"]


@dataclass(frozen=True)
class Finished:
    exit_code: int | None
    """None if the process was stopped, or is still running."""
    output: str
    """The end of stdout and stderr, interleaved."""
    stopped: Stop | None = None


def run(launch: Launch, timeout: float, watched: Path | None = None) -> Finished:
    try:
        process = Process(launch)
    except OSError as error:
        return Finished(127, f"{launch.argv[0]}: {error.strerror}")
    with closing(process):
        process.end_input()
        return process.wait(timeout, watched)


class Process:
    """A process and everything that it starts."""

    def __init__(self, launch: Launch) -> None:
        reading, writing = os.pipe()
        program, *arguments = launch.argv
        with os.fdopen(reading, "rb", buffering=0) as told:
            try:
                self._child = subprocess.Popen(
                    [program, *(("--info-fd", str(writing)) if launch.is_bubblewrap else ()), *arguments],
                    cwd=launch.cwd,
                    env=launch.env,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    pass_fds=[writing] if launch.is_bubblewrap else [],
                    start_new_session=True,
                    bufsize=0,
                )
            finally:
                os.close(writing)
            self._init = _sandbox_init(told.readall())
        assert self._child.stdin and self._child.stdout
        self._input, self._output = self._child.stdin, self._child.stdout

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def send(self, line: str) -> None:
        with suppress(BrokenPipeError):  # `wait` reports why it ended
            self._input.write(f"{line}\n".encode())

    def end_input(self) -> None:
        self._input.close()

    def wait(self, timeout: float, watched: Path | None = None, until: bytes | None = None) -> Finished:
        """Read until the process ends or prints `until`. Files in `watched` count as its output."""
        deadline = time.monotonic() + timeout
        tail, total = b"", 0
        with selectors.DefaultSelector() as selector:
            selector.register(self._output, selectors.EVENT_READ)
            while True:
                chunk = self._output.read(1 << 16) if selector.select(POLL_SECONDS) else b""
                tail, total = (tail + chunk)[-KEPT_BYTES:], total + len(chunk)
                if until and until in tail:
                    return Finished(None, tail.partition(until)[0].decode(errors="replace"))
                stop: Stop | None = "timeout" if time.monotonic() > deadline else None
                if total + _size(watched) > MAX_OUTPUT_BYTES:
                    stop = "flood"
                if stop:
                    self.close()
                    return Finished(None, tail.decode(errors="replace"), stop)
                # A daemon that it left behind may hold the pipe open, so silence is as good as the end.
                if not chunk and self._exits_within(0.002):
                    return Finished(self._child.returncode, tail.decode(errors="replace"))

    def _exits_within(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(seconds)
        return not self.alive

    def close(self) -> None:
        if self._output.closed:
            return
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        if self._init is not None:
            # A sandbox outlives bubblewrap for a moment, in which its code could still plant a link.
            with suppress(ProcessLookupError):
                signal.pidfd_send_signal(self._init, signal.SIGKILL)
            select.select([self._init], [], [])
            os.close(self._init)
        self._input.close()
        self._output.close()


def _sandbox_init(info: bytes) -> int | None:
    """A handle on the process that ends only when all of the sandbox's have. None if they have already."""
    with suppress(ProcessLookupError):
        return os.pidfd_open(json.loads(info)["child-pid"]) if info else None
    return None


def _size(folder: Path | None) -> int:
    if folder is None or folder.is_symlink():
        return 0
    with suppress(OSError), os.scandir(folder) as entries:
        return sum(entry.stat(follow_symlinks=False).st_size for entry in entries)
    return 0
