"""`tddbot --help` beside an empty Python, and the action's own set-up beside installing pytest.

script/bench start
"""

import sys
import tempfile
from functools import partial

from measure import ROOT, TDDBOT, meets, side_by_side, timed
from sample import PYTEST

MOST = 5


def installing_pytest():
    """Into an environment that is there already."""
    with tempfile.TemporaryDirectory() as folder:
        timed(sys.executable, "-m", "venv", folder)
        return timed(f"{folder}/bin/pip", "install", "--quiet", PYTEST)


def action():
    """Until the supervisor has loaded, and says that it was given no job."""
    with tempfile.TemporaryDirectory() as folder:
        cost = timed("bash", ROOT / "actions/check/run", env={"RUNNER_TEMP": folder}, exits=(2,))
    assert "is not set" in cost.output, cost.output
    return cost


if __name__ == "__main__":
    pytest, set_up = side_by_side(5, installing_pytest, action)
    empty, helped = side_by_side(
        21, partial(timed, sys.executable, "-c", "pass"), partial(timed, TDDBOT, "--help")
    )
    print(f"installing pytest: {pytest}\nthe action's set-up: {set_up}")
    print(f"python -c pass: {empty}\ntddbot --help: {helped}")
    met = [
        meets("the action's set-up", set_up.seconds / pytest.seconds, MOST),
        meets("tddbot --help", helped.seconds / empty.seconds, MOST),
    ]
    sys.exit(not all(met))
