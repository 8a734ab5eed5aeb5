"""The time for each mutant of a 30-line change, beside mutmut's on the same three functions.

script/bench mutants

Both are timed from when they know which tests reach which function. mutmut uses every core, and tddbot one.
"""

import re
import resource
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import sample as changes
from measure import Cost, meets, side_by_side, timed
from sample import Sample

from bot.rules.config import Config
from bot.runner.clone import Clone
from bot.runner.experiments.sensitive import Sensitivity
from bot.runner.gather import gather
from bot.runner.host import LocalHost

ROUNDS, MOST = 5, 0.5
PEER = "mutmut==3.10.0"


def peer(sample):
    shutil.rmtree(sample.folder / "mutants", ignore_errors=True)
    cost = timed(sample.bin / "mutmut", "run", "*fee_*", cwd=sample.folder, env=sample.env)
    rate = float(re.findall(r"([\d.]+) mutations/second", cost.output)[-1])
    return Cost(
        1 / rate,
        cost.megabytes,
        f"{len(set(re.findall(r'x_fee_[0-9]+__mutmut_[0-9]+', cost.output)))} mutants",
    )


def ours(sample, head):
    examine, seconds = Sensitivity.examine, []

    def timed_examine(sensitivity):
        started = time.perf_counter()
        found = examine(sensitivity)
        seconds.append(time.perf_counter() - started)
        return found

    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.dict("os.environ", sample.env),
        patch.object(Sensitivity, "examine", timed_examine),
    ):
        clone = Clone(sample.folder, Path(scratch).resolve())
        evidence = gather(
            clone.repository, clone.commit("main"), head, Config(), LocalHost(clone.installed())
        )
    count = sum(len(change.mutants) for change in evidence.code)
    return Cost(
        sum(seconds) / count, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, f"{count} mutants"
    )


def main(folder):
    sample = Sample(folder / "project", 60, 0.1, PEER)
    sample.write("setup.cfg", "[mutmut]\npaths_to_mutate=parts/\nalso_copy=pytest.ini\n")
    sample.commit()
    head = sample.branch(changes.feature)
    theirs, mine = side_by_side(ROUNDS, partial(peer, sample), partial(ours, sample, head))
    for name, cost in (("mutmut", theirs), ("tddbot", mine)):
        print(f"{name}: {cost.output}, {cost.seconds * 1000:.1f} ms each, {cost.megabytes:.0f} MB")
    return meets("tddbot's time for a mutant beside mutmut's", mine.seconds / theirs.seconds, MOST)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch)))
