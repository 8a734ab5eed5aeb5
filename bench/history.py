"""Judge a public project's real changes as they were merged, and again with half of each left out.

    script/bench history CLONE COUNT [--from REF] [--halves] [--log FILE]

The clone needs its test dependencies installed. COUNT is how many changes with both source and tests to
judge. Those that delete tests, and add or edit none, are counted apart. Changes among them to source alone,
whose titles call them refactors, are judged too.
"""

import argparse
import json
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from bot.rules.config import Bot, Config
from bot.rules.findings import CannotJudge
from bot.rules.referee.proofs.judge import judge
from bot.rules.verdict import Judgement
from bot.runner.change.files import Change
from bot.runner.change.pairing import Pairing
from bot.runner.change.source import Source
from bot.runner.clone import Clone
from bot.runner.gather import gather
from bot.runner.host import LocalHost
from bot.runner.suites import find_suites

MOST_STOPPED = 0.02
LEAST_CAUGHT = 0.9
REFACTOR = re.compile(r"refactor|clean|simplif|style|renam|lint|ruff|moderni|typing|tidy|readab|format", re.I)
CONFIG = Config(bot=Bot(timeout=240))
"""A fix for a hang hangs when it is left out."""


def only_deletes_tests(change, source):
    old, new = (
        [*change.units(side, "test"), *(unit for unit in change.units(side, "source") if unit.inline_test)]
        for side in ("base", "head")
    )
    pairing = Pairing(old, new, change.moves, source.renames)
    data = [p for p in change.changed("test") if p in change.files["head"] and not change.module("head", p)]
    written = [unit for unit in (*pairing.added, *pairing.edited) if unit.kind != "import"]
    return any(unit.kind == "test" for unit in pairing.removed) and not (written or data)


def variants(clone, parent, commit, title, halves):
    """Each way of judging one change, with the head that stands for it."""
    repository, config = clone.repository, CONFIG
    change = Change(repository, parent, commit, find_suites(repository, parent, commit, config), config)
    source = Source(change)
    if not (source.edits or source.gone):
        return {}
    inline = [{u.text for u in change.units(side, "source") if u.inline_test} for side in ("base", "head")]
    if not change.changed("test") and inline[0] == inline[1]:
        return {"refactor": commit} if REFACTOR.search(title) else {}

    if only_deletes_tests(change, source):
        return {"tests deleted": commit}

    def mixed(overlay):
        tree = repository.overlaid(commit, overlay)
        return repository.text("commit-tree", "--no-gpg-sign", "-p", parent, "-m", "Half", tree)

    heads = {"with tests": commit, "tests left out": mixed(change.base_tests())}
    return heads | ({"fix left out": mixed(change.base_source())} if halves else {})


def judged(clone, parent, head):
    started, evidence = time.monotonic(), None
    try:
        evidence = gather(clone.repository, parent, head, CONFIG, LocalHost(clone.installed()))
        judgement = judge(evidence, CONFIG)
    except CannotJudge as error:
        judgement = Judgement(problem=error.finding)
    return {
        "verdict": judgement.verdict(),
        "seconds": round(time.monotonic() - started, 1),
        "findings": [found.model_dump() for found in judgement.shown() if found.severity != "note"],
        "evidence": evidence and evidence.model_dump(),
    }


def runs_here(row):
    """An old commit's own tests may fail with today's dependencies, which says nothing of the referee."""
    if not (evidence := row["evidence"]):
        return False
    failing = [failure for failure in evidence["failures"] if failure["head"]["status"] == "failed"]
    return not any(failure["changed"] or failure["base"]["status"] != "failed" for failure in failing)


def rows(clone, options):
    log = clone.repository.text(
        "log", "--first-parent", "--min-parents=1", "--format=%H %P%x00%s", options.start
    )
    tested = 0
    for line in log.split("\n"):
        commits, _, title = line.partition("\0")
        commit, parent = commits.split()[:2]
        heads = variants(clone, parent, commit, title, options.halves)
        for variant, head in heads.items():
            row = {"commit": commit, "title": title, "variant": variant, **judged(clone, parent, head)}
            if head == commit and not runs_here(row):
                yield row | {"variant": "fails here"}
                break
            tested += variant in ("with tests", "tests deleted")
            yield row
        if tested == options.count:
            return


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("--from", dest="start", default="HEAD", help="the newest commit to judge")
    parser.add_argument("--halves", action="store_true", help="also judge each change with its fix left out")
    parser.add_argument("--log", type=argparse.FileType("a"), help="append each result, with its evidence")
    options = parser.parse_args()
    judged_as, stopped = Counter(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows(Clone(options.clone, Path(scratch).resolve()), options):
            codes = " ".join(dict.fromkeys(found["code"] for found in row["findings"]))
            print(
                row["commit"][:7],
                f"{row['variant']:<15}{row['verdict']:<11}{row['title'][:50]}",
                codes,
                flush=True,
            )
            if options.log:
                print(json.dumps(row), file=options.log, flush=True)
            judged_as[row["variant"]] += 1
            stopped[row["variant"]] += row["verdict"] != "pass"
    for variant in sorted(judged_as):
        print(f"{variant}: {stopped[variant]} of {judged_as[variant]} stopped")
    is_fair = stopped["with tests"] <= MOST_STOPPED * judged_as["with tests"]
    return 0 if is_fair and stopped["tests left out"] >= LEAST_CAUGHT * judged_as["tests left out"] else 1


if __name__ == "__main__":
    sys.exit(main())
