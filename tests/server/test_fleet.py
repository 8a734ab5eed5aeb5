"""`tddbot fleet` and `tddbot log`, on a running server's ledger."""

import json
import subprocess
import sys

import pytest

from bot.cli.commands import app as tddbot
from bot.rules.records import Event
from tests.stories.jobs import edit, play


@pytest.fixture
def run(app, repo, monkeypatch, capsys):
    monkeypatch.setenv("TDDBOT_DATA_DIR", str(app.services.settings.data_dir))
    for change in ("feature", "removal", "skip"):
        pull = repo.open_pull(edit())
        app.work()
        play(repo.next_run(), change)
    app.work()
    pull.comment("bob", "/tdd waive test_silenced it \x1b[2Jhangs")
    app.work()
    pull.close()
    app.work()

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit):
            tddbot(list(arguments))
        return "".join(capsys.readouterr())

    return run


def test_the_fleet_has_the_open_ones_with_questions_first(run):
    assert run("fleet").splitlines() == [
        "ask         acme/shop#2  Waiting for an answer to Q1",
        "pass        acme/shop#1  Passed",
    ]
    units = json.loads(run("fleet", "acme/shop", "--json"))["units"]
    assert [[question["id"] for question in row["questions"]] for row in units] == [["Q1"], []]
    assert "not installed on acme/none" in run("fleet", "acme/none")


def test_the_log_tells_verdicts_and_decisions_as_plain_text(run):
    push, verdict, waiver, end = run("log", "https://github.com/Acme/shop/pull/3/files").splitlines()
    assert "fail (`test_silenced`)" in verdict and "bob waived" in waiver and "\x1b" not in waiver
    assert (
        len(json.loads(run("log", "acme/shop#3", "--json"))["entries"]) == 4
        and "Commit" in push
        and "Closed" in end
    )
    assert "has not seen acme/shop#9" in run("log", "acme/shop#9")
    assert "OWNER/REPO#NUMBER" in run("log", "9")


def test_a_command_can_load_every_event_that_the_server_writes():
    code = "import bot.cli.store, bot.rules.records as records; print(*records._KINDS)"
    known = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = {kind.__name__ for kind in Event.__subclasses__() if kind.__module__.startswith("bot.")}
    assert "Woken" in ours and ours <= set(known)
