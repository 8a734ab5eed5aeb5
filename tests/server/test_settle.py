"""What depends on the clock, or on exactly what happens between two settles."""

import time

import pytest
from structlog.testing import capture_logs

from bot.cli.workflow import standalone_workflow_text
from bot.github.client import Refused
from bot.github.repository import Repo
from bot.rules.config import CONFIG_PATH, WORKFLOW_PATH
from bot.rules.referee import trials
from bot.rules.units import Home, Unit
from bot.server.referee.publish import SHORTEST_RETENTION_SECONDS
from bot.server.settle import MAX_FAILURES, MAX_PAUSE_SECONDS, settle
from tests.standin.project import shop_files
from tests.stories.jobs import edit, order_of, play, status_of


def opened(app, repo):
    pull = repo.open_pull(edit())
    app.work()
    return pull, repo.next_run()


def judged(app, repo, change):
    pull, run = opened(app, repo)
    play(run, change)
    app.work()
    return pull


@pytest.mark.parametrize(("went_through", "ends_as"), [(True, "success"), (False, "failure")])
def test_a_waiver_counts_if_the_gate_was_showing_though_its_write_seemed_to_fail(
    app, repo, went_through, ends_as
):
    pull, run = opened(app, repo)
    repo.fail_next("checks/update", 502, after=went_through, when=lambda call: call.body.get("conclusion"))
    play(run, "skip")
    app.github.wait_until(lambda: app.github.courier.idle)
    settle(app.services, Unit.pull(repo.id, pull.number))
    time.sleep(1)  # a comment's time is in whole seconds
    pull.comment("bob", "/tdd waive test_silenced it hangs")
    app.work(after=60)
    assert pull.gate().conclusion == ends_as


def test_a_secondary_rate_limit_pauses_its_installation_for_a_minute_and_no_other(app, repo):
    pull = judged(app, repo, "skip")
    pull.push(edit())
    app.work()
    play(repo.next_run(), "feature")
    repo.fail_next("issues/update-comment", 403, "You have exceeded a secondary rate limit.")
    app.work()
    calls = len(repo.calls())
    command = pull.comment("bob", "/tdd status")

    other = app.github.create_repo("other/shop", shop_files(app.url))
    other.hold_runs()
    assert judged(app, other, "feature").gate().conclusion == "success"
    assert len(repo.calls()) == calls

    app.work(after=60)
    assert ["Passed" in body for body in [*status_of(pull).earlier_bodies, status_of(pull).body]] == [
        False,
        True,
    ]
    assert (pull.gate().history, command.reactions) == (["in_progress", "success"], ["+1"])


def test_a_limit_that_names_no_time_and_comes_back_is_waited_out_for_longer(app, repo):
    repo.fail_next("pulls/get", 403, "You have exceeded a secondary rate limit.", times=3)
    repo.open_pull(edit())
    tries = []
    for _ in range(8):
        app.work(after=61)
        tries.append(len(repo.calls("pulls/get")))
    assert (tries, len(repo.runs)) == ([1, 2, 2, 3, 3, 3, 3, 4], 1)


def test_a_push_costs_few_calls(app, repo):
    pull = judged(app, repo, "skip")
    earlier = len(repo.calls())
    pull.push(edit())
    app.work()
    play(repo.next_run(), "feature")
    app.work()
    writes = [call for call in repo.calls()[earlier:] if call.body]
    assert (len(repo.calls()) - earlier - len(writes), len(writes)) == (6, 6)


def test_the_status_comment_keeps_an_old_commits_verdict_but_never_a_withdrawn_one(app, repo):
    pull = judged(app, repo, "feature")
    judged_head = pull.head
    pull.push(edit())
    app.work()
    assert status_of(pull).body.startswith(f"### ✅ Passed · {judged_head[:7]}")
    play(repo.next_run(), "feature")
    app.work()
    pull.comment("alice", "/tdd advance --retry")
    app.work()
    assert status_of(pull).body.startswith(f"### ⏳ Running the tests · {pull.head[:7]}")


def test_a_quiet_repository_costs_the_sweep_nothing(app, repo):
    judged(app, repo, "feature")
    app.sweep()
    app.sweep()
    earlier = len(app.github.calls)
    app.sweep()
    as_the_installation = [call for call in app.github.calls[earlier:] if not call.path.startswith("/app")]
    assert [call.status for call in as_the_installation] == [304] * 3


def test_a_command_finds_the_head_whose_webhook_was_lost(app, repo):
    pull = judged(app, repo, "skip")
    repo.webhooks.drop("pull_request", logged=False)
    pull.push(edit())
    pull.comment("alice", "/tdd advance")
    app.work()
    assert play(repo.next_run(), "feature").head == pull.head
    app.work()
    assert pull.gate().conclusion == "success"


@pytest.mark.parametrize("unheard", [lambda pull: pull.push(edit()), lambda pull: pull.retarget("release")])
def test_a_report_decides_nothing_that_changed_without_a_webhook(app, repo, unheard):
    repo.move_branch("release", repo.branches["main"])
    pull, run = opened(app, repo)
    repo.webhooks.drop(logged=False)
    unheard(pull)
    play(run, "feature")
    app.work()
    assert [check.conclusion for check in repo.check_runs] == ["cancelled", None]
    assert pull.bot_comments == []


@pytest.mark.parametrize("command", ["/tdd waive test_silenced trust me", "/tdd override trust me"])
def test_a_decision_does_not_cover_findings_shown_after_it(app, repo, command):
    pull, run = opened(app, repo)
    play(run, "skip")
    pull.comment("olivia", command)
    app.work()
    assert "after you wrote that" in pull.bot_comments[-1].body
    assert pull.gate().conclusion == "failure"


def test_a_late_delivery_does_not_answer_a_later_question(app, repo):
    pull = judged(app, repo, "removal")
    repo.webhooks.hold("issue_comment")
    answer = pull.comment("bob", "/answer accept")
    pull.push(edit())
    app.work(after=5)
    play(repo.next_run(), "other removal")
    app.work()
    repo.webhooks.release()
    app.work()
    assert answer.reactions == ["confused"]
    assert pull.gate().title == "Waiting for an answer to Q2"


def test_a_claimed_job_that_never_reports_is_ended_and_its_run_cancelled(app, repo):
    pull, run = opened(app, repo)
    order_of(run)
    app.sweep(after=trials.SECONDS_TO_REPORT - 600)
    assert pull.gate("in_progress")
    app.sweep(after=600)
    assert "sent no report" in pull.gate().summary
    assert run.cancel_requested


def test_time_in_githubs_queue_is_not_the_jobs_time_but_has_an_end(app, repo):
    pull, _ = opened(app, repo)
    app.sweep(after=trials.SECONDS_TO_START - 600)
    assert pull.gate("in_progress")
    app.sweep(after=600)
    assert "No runner took the job" in pull.gate().summary


def test_a_run_that_vanishes_ends_the_check(app, repo):
    pull, run = opened(app, repo)
    repo.runs.remove(run)
    app.sweep(after=trials.SECONDS_TO_APPEAR)
    assert "has no run for it" in pull.gate().summary


def test_a_dispatch_that_keeps_failing_shows_a_check_and_ends_it(app, repo):
    repo.fail_next("actions/create-workflow-dispatch", 500, times=1000)
    pull = repo.open_pull(edit())
    app.work()
    assert pull.gate("in_progress")
    app.sweep(after=trials.SECONDS_TO_DISPATCH)
    assert "did not take the job" in pull.gate().summary


def test_an_outage_is_waited_out_however_long_it_lasts(app, repo):
    repo.fail_next("pulls/get", 503, times=MAX_FAILURES + 3)
    repo.fail_next("pulls/get", 404, "Not Found")
    pull = repo.open_pull(edit())
    for _ in range(MAX_FAILURES + 5):
        app.work(after=MAX_PAUSE_SECONDS)
    assert pull.gate("in_progress")


def test_a_pull_request_that_cannot_be_read_is_given_up(app, repo):
    repo.fail_next("pulls/get", 404, "Not Found", times=1000)
    repo.open_pull(edit())
    for _ in range(MAX_FAILURES + 1):
        app.work(after=MAX_PAUSE_SECONDS)
    assert app.backlog == 0


def test_annotations_that_github_refuses_do_not_cost_the_verdict(app, repo):
    repo.fail_next("checks/update", 422, times=9, when=lambda call: call.body["output"]["annotations"])
    assert judged(app, repo, "skip").gate().conclusion == "failure"


def test_a_locked_conversation_still_gets_its_check(app, repo):
    repo.fail_next("issues/create-comment", 403, "Issue is locked", times=9)
    assert judged(app, repo, "removal").gate().buttons == ["Accept Q1", "Reject Q1"]
    assert app.backlog == 0


def test_a_revoked_token_is_replaced(app, repo):
    pull = judged(app, repo, "feature")
    app.github.tokens.revoke_installation(repo.installation)
    command = pull.comment("bob", "/tdd status")
    app.work()
    app.work(after=1)
    assert command.reactions == ["+1"]


def test_a_token_that_is_refused_is_not_taken_for_a_missing_file(app):
    repo = app.github.create_repo("acme/shop", shop_files(app.url))
    ours = Repo(app.services.app, Home(repo.id, repo.installation.id, repo.full_name))
    app.github.uninstall(repo)
    with pytest.raises(Refused):
        ours.file(CONFIG_PATH)


def test_uninstalling_stops_all_work(app, repo):
    opened(app, repo)
    app.github.uninstall(repo)
    app.work()
    calls = len(repo.calls())
    app.sweep(after=trials.SECONDS_TO_START)
    assert (len(repo.calls()), app.backlog) == (calls, 0)


def test_installing_leaves_old_pull_requests_until_they_stir(app):
    repo = app.github.create_repo("acme/old", shop_files(app.url), installed=False)
    repo.hold_runs()
    stale, fresh = repo.open_pull(edit()), repo.open_pull(edit())
    stale.updated_at = "2020-01-01T00:00:00Z"
    app.github.install(repo)
    app.work()
    assert (len(stale.checks), len(fresh.checks)) == (0, 1)


def test_a_merge_group_that_is_given_up_cancels_its_run(app, repo):
    pull = judged(app, repo, "feature")
    repo.push({"other.txt": "Merged meanwhile.\n"})
    group = pull.enqueue()
    app.work()
    payload = repo.webhooks.last("merge_group").payload
    repo.check(group, "tdd", "in_progress").rerun("rita")
    app.work()
    repo.announce("merge_group", "bob", {"action": "destroyed", "merge_group": payload["merge_group"]})
    app.work()
    assert (repo.next_run().conclusion, repo.check(group, "tdd").conclusion) == ("cancelled", "cancelled")
    assert app.backlog == 0


def test_merging_what_a_pull_request_is_stacked_on_judges_it_again(app, repo):
    repo.push(edit())
    lower = judged(app, repo, "feature")
    repo.move_branch("upper", lower.head)
    upper = repo.open_pull(edit(), branch="upper")
    app.work()
    play(repo.next_run(), "feature")
    app.work()
    compared = len(repo.calls("repos/compare-commits"))
    repo.push({"other.txt": "Squashed.\n"})
    app.work()
    assert len(repo.calls("repos/compare-commits")) == compared

    repo.webhooks.hold("pull_request")
    lower.merge()
    app.work()
    assert [repo.checks_on(pull.head, "tdd")[-1].conclusion for pull in (lower, upper)] == ["success", None]
    assert order_of(repo.next_run()).base == lower.head


def test_without_a_record_of_pushes_the_commits_say_who_pushed(app, repo):
    repo.fail_next("repos/list-activities", 404, "Not Found", times=1000)
    repo.push(edit(), by="bob", branch="shared")
    pull = repo.open_pull(branch="shared")
    app.work()
    play(repo.next_run(), "removal")
    app.work()
    pull.comment("bob", "/answer accept")
    app.work()
    assert "You pushed" in pull.bot_comments[-1].body


def test_a_workflow_for_use_without_a_server_is_told_how_to_change(app, repo):
    repo.push({WORKFLOW_PATH: standalone_workflow_text(f"acme/tddbot@{'0' * 40}")})
    pull = repo.open_pull(edit())
    app.work()
    assert f"`tddbot init --force --server {app.url}`" in pull.gate().summary


def test_a_key_that_github_refuses_is_logged_with_the_settings_to_check(app):
    app.github.app.id += 1
    with capture_logs() as lines:
        app.sweep()
    assert "TDDBOT_APP_ID" in lines[0]["fix"]


def test_a_command_brings_back_a_check_that_has_expired(app, repo):
    pull = judged(app, repo, "feature")
    repo.check_runs.clear()
    pull.comment("bob", "/tdd status")
    app.work(after=SHORTEST_RETENTION_SECONDS)
    assert [check.conclusion for check in pull.checks] == ["success"] * 3
    assert len(repo.runs) == 1
