"""Claimed refactors, through `tddbot check`. The cases of a group share one pull request."""

import shutil
import socket
from pathlib import Path

import pytest

from tests.programs import needs
from tests.runner.compare.projects import JAVASCRIPT, PYTHON, VITEST, build, load, stops

LANGUAGES = [
    pytest.param("python", PYTHON, id="python"),
    pytest.param("javascript", JAVASCRIPT, id="javascript", marks=needs("node")),
]


@pytest.fixture(autouse=True)
def _quick_starts(monkeypatch):
    monkeypatch.delenv("NODE_EXTRA_CA_CERTS", raising=False)


def codes(found):
    return {name: {finding["code"] for finding in findings} for name, findings in found.items()}


@pytest.mark.parametrize(("language", "layout"), LANGUAGES)
def test_a_change_of_behaviour_is_shown_by_an_input(tmp_path, language, layout):
    cases = load(language)["changed"]
    found = stops(build(tmp_path / "repo", cases, layout))
    assert codes(found) == {name: {"behaviour_differs"} for name in cases}
    call, before, now = found["boundary"][0]["detail"].splitlines()
    assert call.startswith("shipping(")
    assert (before, now) == ("before: returns 0", "now: returns 400")


@pytest.mark.parametrize(("language", "layout"), LANGUAGES)
def test_refactors_pass_however_they_look(tmp_path, language, layout):
    assert stops(build(tmp_path / "repo", load(language)["same"], layout)) == {}


@needs("vitest")
def test_typescript_is_compiled_with_the_runners_own_compiler(tmp_path):
    repo = build(tmp_path / "repo", load("javascript")["typed"], VITEST)
    installed = Path(shutil.which("vitest")).resolve().parents
    (repo / "node_modules").symlink_to(next(folder for folder in installed if folder.name == "node_modules"))
    assert codes(stops(repo)) == {"boundary": {"behaviour_differs"}}


def test_agreement_does_not_vouch_for_what_no_call_has_shown(tmp_path):
    cases = load("python")["unproven"]
    assert codes(stops(build(tmp_path / "repo", cases))) == {name: {"untested_change"} for name in cases}


def test_what_a_red_test_proves_is_not_held_against_an_edit_beside_it(tmp_path):
    found = stops(build(tmp_path / "repo", load("python")["beside_red"]))
    assert codes(found) == {"smuggled": {"behaviour_differs"}}


@pytest.mark.parametrize(("language", "layout"), LANGUAGES)
def test_made_up_inputs_do_no_harm(tmp_path, language, layout):
    folder = tmp_path / "precious"
    folder.mkdir()
    (folder / "kept").write_text("kept")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        cases = load(language)["harmful"]
        for case in cases.values():
            case["code"] = case["code"].replace("FOLDER", str(folder))
            case["code"] = case["code"].replace("PORT", str(server.getsockname()[1]))
        found = stops(build(tmp_path / "repo", cases, layout))
        with pytest.raises(BlockingIOError):
            server.accept()
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"kept": "kept"}
    # It lies past the harmful inputs, so those were tried.
    assert "(1000)" in found["acts"][0]["detail"]
