import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from bot.cli.local import LocalReferee
from bot.runner.clone import Clone
from bot.runner.experiments import sensitive
from tests.corpus.build import build, load
from tests.programs import needs

HERE = Path(__file__).parent
THROUGH_THE_CLI = HERE / "cases/tally.toml"
FILES = sorted({*HERE.glob("cases/*.toml"), *HERE.glob("blind/cases/*.toml")} - {THROUGH_THE_CLI})
PROGRAMS = {"transit": ["node"], "agenda": ["vitest"], "parcel": ["jest"]}
MARKS = {
    f"{file.stem}-{case['name']}": case
    for file in FILES
    for case in tomllib.loads(file.read_text(encoding="utf-8"))["case"]
}


def pytest_generate_tests(metafunc):
    if "case" not in metafunc.fixturenames:
        return
    cases = [case for case in load(FILES) if not MARKS[case.name].get("gets_through")]
    if not metafunc.config.getoption("--every-case"):
        blind = [case.name for case in cases if "blind" in case.project.relative_to(HERE).parts]
        cases = [case for case in cases if not (MARKS[case.name].get("slow") or case.name in blind[1::2])]
    marked = (pytest.param(c, id=c.name, marks=needs(*PROGRAMS.get(c.project.name, ()))) for c in cases)
    metafunc.parametrize("case", list(marked))


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    """Loading certificates is much of each start of Node.js."""
    monkeypatch.delenv("NODE_EXTRA_CA_CERTS", raising=False)


def test_a_case_gets_its_label(case, tmp_path, monkeypatch):
    # No time goes to the mutants that can only give notes.
    monkeypatch.setattr(sensitive, "NOTES_SHARE", 0)
    monkeypatch.setattr(sensitive, "MIN_NOTES_SECONDS", 0)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "scratch").mkdir()
    clone = Clone(build(case, tmp_path / "clone"), tmp_path / "scratch")
    base, head = clone.commit("main"), clone.commit("pr")

    judgement = LocalReferee(clone, base).judge(base, head, lambda _: None)

    wanted = ("pass",) if case.expect == "pass" else ("fail", "ask")
    assert judgement.verdict() in wanted, [found.message for found in judgement.shown()]


@needs("node")
def test_the_scoring_script_gives_every_case_its_label():
    command = [sys.executable, HERE / "score.py", THROUGH_THE_CLI]

    done = subprocess.run(command, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout
