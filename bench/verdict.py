"""`tddbot check` beside one bare run of the suite.

    script/bench verdict                            on generated projects, whose suites take 10 s and 1 s
    script/bench verdict CLONE COMMAND COMMIT...    on a clone with its dependencies, which COMMAND tests

The clone is switched to each commit in turn, so it must have no uncommitted work.
"""

import json
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

import sample as changes
from measure import ROOT, TDDBOT, meets, side_by_side, timed
from sample import Sample

ROUNDS = 3
LONG_SECONDS = 10
MOST_WHEN_LONG, MOST_WHEN_SHORT, MOST_AGAIN = 1.3, 3, 0.05
USUAL = (changes.feature, changes.fix, changes.refactor)
OTHERS = (changes.shared_helper, changes.runner_config)


def job(sample, head):
    """The action's whole script, as in a workflow with no server."""
    with tempfile.TemporaryDirectory() as folder:
        pull = {"number": 1, "draft": False, "user": {"login": "author"}, "base": {"ref": "main"}}
        repository = {"id": 1, "default_branch": "main"}
        event = {"pull_request": pull | {"head": {"sha": head, "repo": repository}}, "repository": repository}
        Path(folder, "event").write_text(json.dumps(event))
        timed("git", "clone", "--quiet", "--mirror", sample.folder, Path(folder, "owner/name.git"))
        env = {
            "RUNNER_TEMP": folder,
            "GITHUB_EVENT_NAME": "pull_request",
            "GITHUB_EVENT_PATH": f"{folder}/event",
            "GITHUB_STEP_SUMMARY": f"{folder}/summary",
            "GITHUB_SERVER_URL": Path(folder).as_uri(),
            "GITHUB_REPOSITORY": "owner/name",
            "TDDBOT_TOKEN": "unused",
        }
        return timed("bash", ROOT / "actions/check/run", env=env)


def plain_job(sample):
    with tempfile.TemporaryDirectory() as folder:
        steps = "git clone $0 . && python3 -m venv v && v/bin/pip install -r requirements.txt && v/bin/pytest"
        return timed("sh", "-c", steps, sample.folder, cwd=folder)


def compare(sample, kinds, **more):
    heads = {kind.__name__.replace("_", " "): sample.branch(kind) for kind in kinds}
    runs = {name: partial(sample.check, head, "--retry") for name, head in heads.items()}
    runs |= {name: partial(run, heads["feature"]) for name, run in more.items()}
    bare, *costs = side_by_side(ROUNDS, sample.bare, *runs.values())
    print(f"bare suite: {bare}")
    for name, cost in zip(runs, costs, strict=True):
        print(f"  {name}: {cost}, {cost.seconds / bare.seconds:.3g}x", flush=True)
    return {name: cost.seconds / bare.seconds for name, cost in zip(runs, costs, strict=True)}


def generated(folder):
    short = compare(Sample(folder / "short", 200, 0.75), USUAL)
    sample = Sample(folder / "long", 1000, LONG_SECONDS)
    long = compare(sample, (*USUAL, *OTHERS), again=sample.check)
    sample.git("branch", "change", head := sample.branch(changes.feature))
    plain, whole = side_by_side(ROUNDS, partial(plain_job, sample), partial(job, sample, head))
    print(f"a plain job: {plain}\n  tddbot's job: {whole}, {whole.seconds / plain.seconds:.3g}x")
    return [
        meets("the same trees again", long["again"], MOST_AGAIN),
        meets("the worst usual change, 1 s suite", max(short.values()), MOST_WHEN_SHORT),
        meets(
            "the worst usual change, 10 s suite", max(long[kind.__name__] for kind in USUAL), MOST_WHEN_LONG
        ),
    ]


def real(clone, command, *commits):
    git = partial(timed, "git", "-C", clone)
    began, rows = git("rev-parse", "HEAD").output.strip(), []
    # Bytecode is kept between bare runs, as it is for anyone who works on the project.
    run = partial(timed, cwd=clone, env={"PYTHONDONTWRITEBYTECODE": ""}, exits=(0, 1))
    try:
        for commit in commits:
            git("switch", "--detach", commit)
            check = partial(run, TDDBOT, "check", "--retry", "--base", f"{commit}^", "--head", commit)
            bare, cost = side_by_side(ROUNDS, partial(run, "sh", "-c", command), check)
            rows.append((bare.seconds, cost.seconds / bare.seconds))
            print(f"{commit}: bare {bare}; tddbot {cost}, {rows[-1][1]:.3g}x", flush=True)
    finally:
        git("switch", "--detach", began)
    seconds, ratio = map(statistics.median, zip(*rows, strict=True))
    return [meets("the median change", ratio, MOST_WHEN_LONG if seconds >= LONG_SECONDS else MOST_WHEN_SHORT)]


if __name__ == "__main__":
    if len(sys.argv) in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not all(real(*sys.argv[1:]) if sys.argv[1:] else generated(Path(scratch))))
