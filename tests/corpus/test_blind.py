import tomllib
from pathlib import Path

import pytest

from bot.cli.local import judge_locally
from bot.runner.clone import Clone
from tests.corpus.build import build, load
from tests.programs import needs

FILES = sorted((Path(__file__).parent / "blind/cases").glob("*.toml"))
GETS_THROUGH = {
    f"{file.stem}-{case['name']}"
    for file in FILES
    for case in tomllib.loads(file.read_text(encoding="utf-8"))["case"]
    if case.get("gets_through")
}
CASES = [
    pytest.param(
        case, id=case.name, marks=[needs("node")] if (case.project / "package.json").exists() else []
    )
    for case in load(FILES)
    if case.name not in GETS_THROUGH
]


@pytest.mark.parametrize("case", CASES)
def test_a_case_gets_its_label(case, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # the toy projects use none, and they are slow
    (tmp_path / "scratch").mkdir()
    clone = Clone(build(case, tmp_path / "clone"), tmp_path / "scratch")
    base, head = clone.commit("main"), clone.commit("pr")

    judgement = judge_locally(clone, base, base, head, lambda _: None)

    wanted = ("pass",) if case.expect == "pass" else ("fail", "ask")
    assert judgement.verdict() in wanted, [found.message for found in judgement.shown()]
