"""`tddbot check` with ten times the tests or the diff. `script/bench load` does as much for the server.

script/bench scale
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import sample as changes
from measure import meets, side_by_side
from sample import Sample

ROUNDS, TIMES = 3, 10
TESTS, FUNCTIONS = 1000, 10


def main(folder):
    usual, large = Sample(folder / "usual", TESTS, 0), Sample(folder / "large", TESTS * TIMES, 0)
    sizes = {
        f"{TESTS:,} tests, {FUNCTIONS} new functions": (usual, FUNCTIONS),
        f"{TESTS * TIMES:,} tests": (large, FUNCTIONS),
        f"{FUNCTIONS * TIMES} new functions": (usual, FUNCTIONS * TIMES),
    }
    checks = [
        partial(one.check, one.branch(changes.feature, count), "--retry") for one, count in sizes.values()
    ]
    costs = side_by_side(ROUNDS, *checks)
    for name, cost in zip(sizes, costs, strict=True):
        print(f"{name}: {cost}")
    return [
        meets("the most that memory grows", max(c.megabytes for c in costs) / costs[0].megabytes, TIMES),
        meets("the most that time grows", max(cost.seconds for cost in costs) / costs[0].seconds, TIMES),
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not all(main(Path(scratch))))
