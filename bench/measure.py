"""What the speed benchmarks share: timing commands side by side, and telling whether a target is met."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
TDDBOT = Path(sys.executable).with_name("tddbot")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tddbot-bench")
"""Peers are installed here, once."""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    output: str = ""

    def __str__(self):
        return f"{self.seconds:.3g} s, {self.megabytes:.0f} MB"


def timed(*argv, cwd=None, env=None, exits=(0,)):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        child = subprocess.Popen(
            argv, cwd=cwd, env={**os.environ, **(env or {})}, stdout=output, stderr=errors
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        output.seek(0), errors.seek(0)
        if child.returncode not in exits:
            sys.exit(
                f"{argv} exited with {child.returncode}:\n{output.read()[-2000:]}{errors.read()[-2000:]}"
            )
        return Cost(seconds, usage.ru_maxrss / 1024, output.read())


def total(costs):
    costs = list(costs)
    return Cost(sum(each.seconds for each in costs), max(each.megabytes for each in costs))


def side_by_side(rounds, *contenders):
    """Each one's median. They take turns, so that a busy moment costs them all alike."""
    results = [[run() for run in contenders] for _ in range(rounds)]
    return [
        Cost(
            statistics.median(each.seconds for each in own),
            max(each.megabytes for each in own),
            own[-1].output,
        )
        for own in zip(*results, strict=True)
    ]


def meets(what, ratio, most):
    print(f"{what} (target: at most {most:g}x): {ratio:.3g}x", flush=True)
    return ratio <= most


def environment_with(*requirements):
    """The `bin` folder of a virtual environment that has these."""
    folder = CACHE / "+".join(requirements)
    if not (folder / "ready").exists():
        timed(sys.executable, "-m", "venv", "--clear", folder)
        timed(folder / "bin/pip", "install", "--quiet", *requirements)
        (folder / "ready").touch()
    return folder / "bin"
