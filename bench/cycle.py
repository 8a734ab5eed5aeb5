"""Three cycles of a plan, judged phase by phase: by tdd-cli, then by tddbot on the commits that it made.

script/bench cycle
"""

import json
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import sample as changes
from measure import meets, side_by_side, timed, total
from sample import Sample

ROUNDS, CYCLES, MOST = 3, 3, 0.5
PEER = ("tdd-cli==0.15.0", "pytest-json-report==1.5.0")
CONFIG = '[project.parts]\nroot = "."\nadapter = "pytest"\ntest_paths = ["tests/"]\n'


def peer(sample, commits):
    sample.git("switch", "--quiet", "--force-create", "work", "main")
    commits.clear()
    with tempfile.TemporaryDirectory() as ledger:
        tdd = partial(
            timed, sample.bin / "tdd", cwd=sample.folder, env=sample.env | {"TDD_LEDGER_HOME": ledger}
        )
        costs = [tdd("plan", "register", "plan.md"), tdd("run", "start", "--plan", "plan.md")]
        for number in range(CYCLES):
            for step in (changes.add_test, changes.add_code, changes.refactor):
                step(sample, number)
                costs.append(tdd("advance"))
                commits.append(sample.git("rev-parse", "HEAD"))
    assert json.loads(costs[-1].output)["next_action"]["verb"] == "complete", costs[-1].output
    return total(costs)


def ours(sample, commits):
    shutil.rmtree(sample.cache, ignore_errors=True)
    costs = [sample.check(commit, "--plan", "plan.md", "--json", exits=(0, 1)) for commit in commits]
    verdicts = [json.loads(cost.output)["result"]["verdict"] for cost in costs]
    assert verdicts == ["unfinished"] * (len(commits) - 2) + ["pass"] * 2, verdicts
    print("tddbot's seconds for each commit:", *(f"{cost.seconds:.2g}" for cost in costs), flush=True)
    return total(costs)


def main(folder):
    sample, commits = Sample(folder / "project", 1000, 10, *PEER), []
    tests = (f"tests/test_{sample.module(n)}.py::test_fee_{n}" for n in range(CYCLES))
    cycles = [{"n": n, "project": "parts", "test": test} for n, test in enumerate(tests, 1)]
    sample.write("tdd.toml", CONFIG)
    sample.write("plan.md", f"---\ncycles: {json.dumps(cycles)}\n---\n")
    sample.commit()
    theirs, mine = side_by_side(ROUNDS, partial(peer, sample, commits), partial(ours, sample, commits))
    print(f"tdd-cli: {theirs}\ntddbot: {mine}")
    return meets("tddbot's time beside tdd-cli's", mine.seconds / theirs.seconds, MOST)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch)))
