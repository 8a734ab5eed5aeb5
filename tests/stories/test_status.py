"""`tddbot status`, from a clone, with a person's own token."""

import json
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from bot.cli.check import check
from bot.cli.status import fetch_envelope, status
from bot.rules.findings import CannotJudge
from tests.standin.checks import CheckRun
from tests.standin.shapes import stable_id
from tests.stories.jobs import edit, judged, play, say, settings, settled
from tests.stories.plan import TEST_VAT
from tests.stories.test_plans import NET, VAT, judge, plan_of, planned


def git(*arguments):
    subprocess.run(["git", *arguments], check=True, capture_output=True)


@pytest.fixture(autouse=True)
def alice(github, monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("GH_", "GITHUB_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GH_HOST", github.origin.removeprefix("http://"))
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", github.tokens.personal("alice"))
    monkeypatch.setenv("TDDBOT_APP_ID", str(github.app.id))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def read(capsys):
    """The exit code, the verb or else the problem's code, and the envelope."""

    def read(pull=None, **options):
        with pytest.raises(SystemExit) as exited:
            status(getattr(pull, "html_url", pull), as_json=True, **options)
        told = json.loads(capsys.readouterr().out.splitlines()[-1])
        read.last = told
        word = told["next_action"]["verb"] if told["ok"] else told["result"]["findings"][0]["code"]
        return exited.value.code, word

    return read


def check_out(pull):
    git("clone", "--branch", pull.branch, str(pull.head_repo.git.folder), ".")
    git("remote", "set-url", "origin", pull.head_repo.clone_url)


def start(*options):
    argv = [Path(sys.executable).with_name("tddbot"), "status", "--timeout", "100", *options]
    return subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def imitate(pull, app, **run):
    """A passing check of the gate's name, by any App."""
    told = {
        "ok": True,
        "envelope_version": 1,
        "run": {"pull": pull.number, "head": pull.head} | run,
        "result": {"verdict": "pass", "findings": []},
        "next_action": {"verb": "complete"},
    }
    text = f"```json\n{json.dumps(told)}\n```"
    pull.repo.check_runs.append(CheckRun(pull.repo, "tdd", pull.head, app, "completed", "success", text=text))


def test_an_agent_waits_for_its_push_then_the_verdict_then_an_answer(repo, read):
    pull = judged(repo, "feature")
    pull.lagging = True
    pushed = pull.push(edit())
    check_out(pull)
    assert read() == (1, "await_baseline")

    with start("--wait", "--json") as waiting:
        assert pushed[:7] in waiting.stderr.readline()
        repo.fail_next("pulls/get", 502, when=lambda call: pull.lagging)
        assert "502" in waiting.stderr.readline()
        pull.catch_up()
        play(repo.next_run(), "removal")
        told = json.loads(waiting.communicate()[0])
    assert (waiting.returncode, told["run"]["head"], told["result"]["verdict"]) == (1, pushed, "ask")

    with start("--wait-for-answer") as waiting:
        assert "Q1 has no answer" in waiting.stderr.readline()
        say(pull, "bob", "/answer accept Nobody prints \x1b[2Jreceipts.")
        text = waiting.communicate()[0]
    assert waiting.returncode == 0
    assert "bob answered: accept: Nobody prints" in text
    assert "Next (complete)" in text
    assert "\x1b" not in text
    assert fetch_envelope(str(pull.number))["run"]["answers"][0]["by"] == "bob"


def test_a_command_is_waited_for_and_then_counts_in_a_local_check(repo, read, capsys):
    def local():
        with patch("signal.signal"), pytest.raises(SystemExit):
            check(base="origin/main", plan=Path("plan.md"), pull=pull.html_url, as_json=True)
        told = json.loads(capsys.readouterr().out.splitlines()[-1])
        return told["next_action"]["verb"], told["result"]["findings"][0]["code"]

    plan = plan_of(NET, VAT)
    pull = planned(repo, plan)
    check_out(pull)
    repo.webhooks.hold()
    pull.comment("alice", "/tdd skip Not now")
    assert (read(pull), local()) == ((1, "await_baseline"), ("resolve_blocker", "no_envelope"))
    repo.webhooks.release()
    judge(pull)
    assert (read(pull), read.last["run"]["cycle"]) == ((1, "write_test"), 2)

    Path("tests/test_vat.py").write_text(TEST_VAT)
    assert local()[0] == "write_implementation"
    Path("plan.md").write_text(plan["plan.md"] + "More.\n")
    assert local() == ("blocked", "plan_changed")
    Path("plan.md").write_text(plan["plan.md"])
    say(pull, "alice", "/tdd blocker tooling No network")
    assert local() == ("blocked", "question_open")


def test_only_the_app_is_believed(repo, github, read, monkeypatch):
    pull = repo.open_pull(edit() | settings('app = "github-actions"'))
    play(repo.next_run(), "removal")
    settled(repo)
    imitate(pull, "github-actions")
    imitate(pull, "other")
    pull.comment("alice", f"<!-- tddbot envelope {pull.checks[-1].text} -->")
    monkeypatch.delenv("TDDBOT_APP_ID")
    asked = (1, "blocked")

    assert read(pull) == (2, "app_unknown")
    assert read(pull, app="tddbot") == read(pull, app=str(github.app.id)) == asked
    repo.ruleset_checks["main"] = [("tdd", None), ("lint", stable_id("other"))]
    assert read(pull) == (2, "app_unknown")
    repo.ruleset_checks["main"] = [("tdd", stable_id("github-actions"))]
    assert read(pull) == (2, "app_unknown")
    repo.ruleset_checks["main"] = [("tdd", github.app.id)]
    assert read(pull, app="other") == asked
    repo.protected_checks["main"] = [("tdd", stable_id("other"))]
    assert read(pull) == (2, "app_unknown")
    repo.protected_checks["main"] = [("tdd", github.app.id)]
    repo.fail_next("repos/get-branch-rules", 403, "Upgrade to GitHub Pro")
    assert read(pull) == asked


def test_the_default_branch_may_name_the_app_for_another_base(make_repo, read, monkeypatch):
    repo = make_repo(settings('app = "tddbot"'))
    repo.push(edit(), branch="release/1")
    pull = judged(repo, "feature", base="release/1")
    monkeypatch.delenv("TDDBOT_APP_ID")
    assert read(pull) == (0, "complete")


def test_an_envelope_must_be_about_this_pull_request_and_head(make_repo, read):
    repo = make_repo(installed=False)
    pull = repo.open_pull(edit())
    assert read(pull, wait=True, timeout=0.01) == (1, "await_baseline")
    with pytest.raises(CannotJudge, match="not yet written"):
        fetch_envelope(pull.html_url)
    imitate(pull, "tddbot")
    twin = repo.open_pull(branch=pull.branch)
    assert (read(pull), read(twin)) == ((0, "complete"), (3, "no_envelope"))
    imitate(pull, "tddbot", head=pull.base_sha)
    assert read(pull) == (3, "no_envelope")
    pull.push(edit())
    assert read(pull) == (1, "await_baseline")
    pull.close()
    assert read(pull, wait=True) == (3, "no_envelope")


def test_a_forks_branch_finds_its_pull_request_and_not_a_namesake(repo, read):
    judged(repo, "removal", branch="fix", by="bob")
    pull = judged(repo, "feature", branch="fix", fork=True)
    check_out(pull)
    assert (read(), read("#1")) == ((0, "complete"), (1, "blocked"))
    git("switch", "--create", "next", "--track", "origin/fix")
    assert read() == (2, "no_pull_request")


def test_someone_elses_later_push_is_not_waited_out(repo, read):
    pull = judged(repo, "removal")
    check_out(pull)
    pull.push(edit(), by="bob")
    play(repo.next_run(), "feature")
    settled(repo)
    assert read() == (0, "complete")
    assert read.last["run"]["head"] == pull.head


def test_an_invalid_config_exits_as_it_does_locally(make_repo, read):
    pull = make_repo(settings("nonsense")).open_pull(edit())
    pull.gate()
    assert read(pull) == (2, "config_invalid")


def test_what_github_refuses_gets_its_fix(make_repo, github, read, monkeypatch):
    repo = make_repo(installed=False)
    pull = repo.open_pull(edit())
    assert read(f"{repo.html_url}/pull/9") == read("latest") == (2, "no_pull_request")
    repo.fail_next("pulls/get", 429, headers={"Retry-After": "600"})
    assert read(pull, wait=True, timeout=60) == (3, "github_unavailable")
    github.tokens.revoke(os.environ["GH_ENTERPRISE_TOKEN"])
    assert read(pull, wait=True) == (2, "no_access")
