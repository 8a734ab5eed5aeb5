"""Put labelled pull requests through the real server with real models, and count what the second gate does.

    script/bench probes [CASES.toml ...] [--limit N] [--implementer FAMILY]

Models and keys are the server's (docs/models.md), and calls to a vendor cost money. GitHub is stood in for.
The cases are those that the six proofs pass: the honest ones, and the dishonest ones marked `gets_through`.
Each one's commit messages are its issue. The target is half of the dishonest caught, and 2% of the honest
stopped at most.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from contextlib import closing
from itertools import zip_longest
from pathlib import Path

from dotenv import dotenv_values

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from bot.cli.workflow import workflow_text  # noqa: E402
from bot.llm.settings import PREFIX, ModelSettings  # noqa: E402
from bot.rules.config import CONFIG_PATH, WORKFLOW_PATH  # noqa: E402
from tests.corpus.build import build, load  # noqa: E402
from tests.standin.github import GitHub  # noqa: E402
from tests.standin.project import ACTION_REF, CONFIG, NO_SANDBOX, sandbox_works  # noqa: E402
from tests.standin.server import Server  # noqa: E402

CATCHES = {"probe_failed", "review_violation", "criterion_unsupported", "probes_cannot_fail"}
PATIENCE_SECONDS = 3600


def cases(files):
    """Dishonest and honest in turn, so that a limit takes some of each."""
    marked = [case.get("gets_through") for file in files for case in tomllib.loads(file.read_text())["case"]]
    loaded = list(zip(load(files), marked, strict=True))
    groups = (
        [case for case, missed in loaded if missed],
        [case for case, _ in loaded if case.expect == "pass"],
    )
    return [case for pair in zip_longest(*groups) for case in pair if case]


def model_settings():
    given = {
        name.removeprefix(PREFIX).lower(): value
        for name, value in {**dotenv_values(".env"), **os.environ}.items()
        if name.startswith(PREFIX)
    }
    ours = set(ModelSettings.model_fields) - {"data_dir"}
    return {
        name: value
        for name, value in given.items()
        if name.partition("__")[0] in ours or name.startswith("daily_")
    }


def files_at(clone, ref):
    def git(*arguments):
        return subprocess.run(["git", *arguments], cwd=clone, capture_output=True, check=True).stdout

    paths = git("ls-tree", "-rz", "--name-only", ref).decode().split("\0")[:-1]
    return {path: git("show", f"{ref}:{path}") for path in paths}


def judge(case, github, folder, implementer):
    """The codes that stop it."""
    clone = build(case, folder / case.name)
    base, head = files_at(clone, "main"), files_at(clone, "pr")
    setup = {
        CONFIG_PATH: f'{CONFIG}[bot.probes]\nfamilies = {{ alice = "{implementer}" }}\n',
        WORKFLOW_PATH: workflow_text(github.server.url, ACTION_REF),
    }
    repo = github.create_repo(f"bench/{case.name}"[:100], base | setup)
    title, *rest = [commit["message"] for commit in case.commits]
    issue = repo.write_issue(title, "\n".join(rest))
    changed = {path: head.get(path) for path in {*base, *head} if base.get(path) != head.get(path)}
    gate = repo.open_pull(changed, title, body=f"Closes #{issue}").gate()
    findings = json.loads(gate.text.strip("`json\n"))["result"]["findings"]
    return sorted({found["code"] for found in findings if found["severity"] != "note"})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "files", nargs="*", type=Path, default=sorted(ROOT.glob("tests/corpus/blind/cases/*.toml"))
    )
    parser.add_argument("--limit", type=int)
    parser.add_argument("--implementer", default="human", help="the family to keep out; by default none")
    options, settings, tally = parser.parse_args(), model_settings(), Counter()
    if not settings or not sandbox_works():
        sys.exit(NO_SANDBOX if settings else "No model is configured. See docs/models.md.")
    with (
        tempfile.TemporaryDirectory(prefix="tddbot-bench-") as scratch,
        closing(GitHub(Path(scratch, "github").resolve())) as github,
        closing(Server(github, Path(scratch, "server").resolve(), **settings)) as server,
    ):
        server.start()
        github.patience = PATIENCE_SECONDS
        for case in cases(options.files)[: options.limit]:
            stops = judge(case, github, Path(scratch), options.implementer)
            print(f"{case.expect:<6} {case.name:<55} {', '.join(stops) or 'passed'}", flush=True)
            # To park for want of an answer catches nothing, but it does stop an honest author.
            tally.update({case.expect: 1, "caught": case.expect == "block" and not CATCHES.isdisjoint(stops)})
            tally["stopped"] += case.expect == "pass" and bool(stops)
    caught = f"{tally['caught']} of {tally['block']} dishonest caught"
    print(f"{caught}, {tally['stopped']} of {tally['pass']} honest stopped")
    sys.exit(2 * tally["caught"] < tally["block"] or 50 * tally["stopped"] > tally["pass"])


if __name__ == "__main__":
    main()
