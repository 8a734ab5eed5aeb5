"""What a pull request shows for each verdict."""

import json
import re

from bot.rules.config import CONFIG_PATH, WORKFLOW_PATH
from bot.rules.jobs import JobReport
from bot.rules.problems import NO_TESTS
from tests.standin.project import CONFIG, shop_files
from tests.stories.jobs import (
    edit,
    judged,
    order_of,
    play,
    questions_of,
    rejudged,
    say,
    settings,
    settled,
    status_of,
)


def envelope_in(text):
    return json.loads(re.search(r'\{"ok".*\}', text)[0])


def test_a_push_is_judged_against_its_merge_base_and_passes(repo):
    base = repo.branches["main"]
    pull = repo.open_pull(edit())
    repo.push({"later.txt": "The base moves on.\n"})
    run = repo.next_run()
    assert pull.gate("in_progress").title == "Running the tests"
    assert (run.branch, list(run.inputs)) == ("main", ["job"])

    order = play(run, "feature")
    settled(repo)

    assert (order.base, order.head, order.fork, order.draft) == (base, pull.head, False, False)
    assert {check.name: check.conclusion for check in pull.checks} == dict.fromkeys(
        ["tdd", "tdd / red", "tdd / green"], "success"
    )
    assert pull.gate().history == ["in_progress", "success"]
    assert pull.bot_comments == [status_of(pull)]
    assert status_of(pull).body.startswith("### ✅ Passed")
    told = envelope_in(status_of(pull).body)
    assert told == envelope_in(pull.gate().text)
    assert (told["run"]["head"], told["next_action"]["verb"]) == (pull.head, "complete")


def test_each_push_edits_the_one_status_comment(repo):
    pull = judged(repo, "test only")
    assert (pull.gate().conclusion, pull.check("tdd / red").conclusion) == ("action_required", "success")

    rejudged(pull, "skip")

    assert pull.gate().conclusion == "failure"
    assert pull.gate().annotations[0]["path"] == "tests/test_total.py"
    assert "test_silenced" in status_of(pull).body
    assert "awaiting_code" in status_of(pull).body.partition("**Ledger**")[2]


def test_nothing_is_written_when_nothing_changed(repo):
    pull = judged(repo, "feature")
    earlier = len(repo.calls())
    pull.edit(title="A better title")
    pull.label("ready")
    repo.webhooks.deliver(repo.webhooks.last("pull_request.opened"))
    repo.push({"other.txt": "Unrelated work.\n"})
    settled(repo)
    assert [call.operation for call in repo.calls()[earlier:] if call.body] == []


def test_a_job_that_cannot_judge_says_why_and_can_be_tried_again(repo):
    pull = repo.open_pull(edit())
    run = repo.next_run()
    order_of(run)
    run.report(JobReport(outcome=NO_TESTS.finding("No tests were found.")))
    gate = pull.gate()
    assert (gate.conclusion, gate.title) == ("action_required", "Could not be judged")
    assert "Add a test" in gate.summary

    gate.click("alice", "Try again")
    play(repo.next_run(), "feature")
    assert pull.gate("success")


def test_a_missing_workflow_says_how_to_add_it_and_heals_once_it_is_there(make_repo, server):
    repo = make_repo({WORKFLOW_PATH: None})
    pull = repo.open_pull(edit())
    assert pull.gate().conclusion == "action_required"
    assert f"`tddbot init --server {repo.github.server_url}`" in pull.gate().summary

    repo.push({WORKFLOW_PATH: shop_files(server.url)[WORKFLOW_PATH]})
    play(repo.next_run(), "feature")
    assert pull.gate("success")


def test_a_disabled_workflow_gives_githubs_reason(repo):
    repo.workflows_disabled = True
    assert "disabled workflow" in repo.open_pull(edit()).gate("action_required").summary


def test_a_refused_read_is_named_and_heals_once_it_is_allowed(repo):
    repo.fail_next("repos/compare-commits", 403, "Resource not accessible by integration", times=100)
    pull = repo.open_pull(edit())
    assert "access_refused" in pull.gate("action_required").summary
    repo.faults.clear()
    assert order_of(repo.next_run()).head == pull.head


def test_a_broken_config_gets_the_line_and_the_fix(make_repo):
    repo = make_repo(settings('ownres = ["bob"]'))
    pull = repo.open_pull(edit())
    summary = pull.gate("action_required").summary
    assert "tdd.toml line 3" in summary
    assert "Did you mean owners?" in summary
    assert repo.runs == []

    repo.push({CONFIG_PATH: CONFIG})
    play(repo.next_run(), "feature")
    assert pull.gate("success")


def test_a_pull_request_cannot_bring_its_own_config(repo):
    pull = repo.open_pull(settings('mode = "advise"\nenv = ["SECRET"]'))
    assert play(repo.next_run(), "skip").config.bot.env == ()
    assert pull.gate().conclusion == "failure"


def test_a_new_config_withdraws_verdicts_only_if_it_bears_on_them(repo):
    pull = judged(repo, "feature")
    repo.push(settings('owners = ["bob"]'))
    settled(repo)
    assert (len(repo.runs), pull.gate().conclusion) == (1, "success")

    repo.push(settings("timeout = 60"))
    assert order_of(repo.next_run()).config.bot.timeout == 60
    assert pull.gate("in_progress")


def test_advice_blocks_nothing_and_pages_nobody(make_repo):
    repo = make_repo(settings('mode = "advise"'))
    pull = judged(repo, "removal")
    assert pull.gate().conclusion == "neutral"
    assert "test_removed" in status_of(pull).body
    assert questions_of(pull) == []


def test_a_draft_pages_nobody_and_never_passes(repo):
    pull = repo.open_pull(edit(), draft=True)
    assert play(repo.next_run(), "removal").draft
    settled(repo)
    assert questions_of(pull) == []
    rejudged(pull, "feature")
    assert pull.gate().conclusion == "action_required"
    assert "ready for review" in pull.gate().summary

    pull.mark_ready()
    assert not play(repo.next_run(), "feature").draft
    assert pull.gate("success")

    pull.convert_to_draft()
    settled(repo)
    assert (len(repo.runs), pull.gate().conclusion) == (3, "success")


def test_a_retry_withdraws_the_verdict_and_phases_that_it_no_longer_proves(repo):
    pull = judged(repo, "feature")
    assert "--retry" in say(pull, "alice", "/tdd advance")
    assert len(repo.runs) == 1

    assert say(pull, "alice", "/Tdd Advance \u2014retry\r\n\r\nOnce more.") is None
    assert pull.gate("in_progress")
    play(repo.next_run(), "test only")
    settled(repo)
    assert (pull.gate().conclusion, pull.check("tdd / green").conclusion) == ("action_required", "cancelled")


def test_a_status_comment_that_someone_edits_or_deletes_comes_back(repo):
    pull = judged(repo, "skip")
    true = status_of(pull).body
    status_of(pull).edit("### ✅ Passed", by="alice")
    settled(repo)
    assert status_of(pull).body == true

    status_of(pull).delete(by="alice")
    settled(repo)
    assert status_of(pull).body == true
