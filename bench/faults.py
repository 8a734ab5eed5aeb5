"""Drive pull requests through two nodes on PostgreSQL while everything fails, and count what ends wrong.

    script/bench faults [--pulls N] [--kills N] [--seed N]

tests/stories/faults.py says what fails, and how often. The target is no fault.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.databases import running_cluster
from tests.stories.faults import drill


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in (("--pulls", 200), ("--kills", 20), ("--seed", 1)):
        parser.add_argument(name, type=int, default=default)
    options, started = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory(prefix="tddbot-bench-") as scratch, running_cluster() as cluster:
        faults, met = drill(Path(scratch).resolve(), cluster, **vars(options))
    print(*faults, ", ".join(f"{times} {name}" for name, times in met.items()), sep="\n")
    print(f"{options.pulls} pull requests in {time.monotonic() - started:.0f} s, with {len(faults)} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
