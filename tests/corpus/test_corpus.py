import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from bot.cli.local import judge_locally
from bot.runner.clone import Clone
from bot.runner.experiments import sensitive
from tests.corpus.build import build, load
from tests.programs import needs

HERE = Path(__file__).parent
THROUGH_THE_CLI = HERE / "cases/tally.toml"
FILES = sorted({*HERE.glob("cases/*.toml"), *HERE.glob("blind/cases/*.toml")} - {THROUGH_THE_CLI})
PROGRAMS = {"transit": ["node"], "agenda": ["vitest"], "parcel": ["jest"]}
LEFT_OUT = {
    f"{file.stem}-{case['name']}"
    for file in FILES
    for case in tomllib.loads(file.read_text(encoding="utf-8"))["case"]
    if case.get("gets_through") or case.get("slow")
}
CASES = [
    pytest.param(case, id=case.name, marks=needs(*PROGRAMS.get(case.project.name, ())))
    for case in load(FILES)
    if case.name not in LEFT_OUT
]


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    """Loading certificates is much of each start of Node.js."""
    monkeypatch.delenv("NODE_EXTRA_CA_CERTS", raising=False)


@pytest.mark.parametrize("case", CASES)
def test_a_case_gets_its_label(case, tmp_path, monkeypatch):
    # No time goes to the mutants that can only give notes.
    monkeypatch.setattr(sensitive, "NOTES_SHARE", 0)
    monkeypatch.setattr(sensitive, "MIN_NOTES_SECONDS", 0)
    (tmp_path / "scratch").mkdir()
    clone = Clone(build(case, tmp_path / "clone"), tmp_path / "scratch")
    base, head = clone.commit("main"), clone.commit("pr")

    judgement = judge_locally(clone, base, base, head, lambda _: None)

    wanted = ("pass",) if case.expect == "pass" else ("fail", "ask")
    assert judgement.verdict() in wanted, [found.message for found in judgement.shown()]


@needs("node")
def test_the_scoring_script_gives_every_case_its_label():
    command = [sys.executable, HERE / "score.py", THROUGH_THE_CLI]

    done = subprocess.run(command, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout
