"""Force-pushes, other bases, shared heads, forks, renames and the merge queue."""

from tests.stories.jobs import (
    edit,
    judged,
    order_of,
    play,
    questions_of,
    report_for,
    say,
    settings,
    settled,
    status_of,
)


def test_a_force_push_cancels_the_run_and_its_late_report_decides_nothing(repo):
    pull = repo.open_pull(edit())
    old_head, old_run = pull.head, repo.next_run()
    order = order_of(old_run)
    pull.push(edit(), onto=repo.branches["main"])
    settled(repo)

    assert old_run.cancel_requested
    assert old_run.report(report_for(order, "feature")).status_code == 409
    assert repo.check(old_head, "tdd").conclusion == "cancelled"
    assert pull.gate("in_progress")
    play(repo.next_run(), "skip")
    assert pull.gate().conclusion == "failure"


def test_closing_cancels_the_run_and_reopening_starts_another(repo):
    pull = repo.open_pull(edit())
    run = repo.next_run()
    pull.close()
    assert (run.wait(), pull.gate().conclusion) == ("cancelled", "cancelled")
    pull.reopen()
    play(repo.next_run(), "feature")
    assert pull.gate("success")


def test_retargeting_withdraws_the_verdict(make_repo):
    repo = make_repo(settings('branches = ["main", "release/*"]'))
    repo.move_branch("release/1", repo.branches["main"])
    pull = judged(repo, "feature")
    pull.retarget("release/1")
    run = repo.next_run()
    assert pull.gate("in_progress")
    play(run, "skip")
    assert "release/1" in pull.gate("failure").summary


def test_a_pass_against_another_branch_never_goes_by_the_gates_name(repo):
    repo.move_branch("release", repo.branches["main"])
    pull = judged(repo, "feature")
    pull.retarget("release")
    play(repo.next_run(), "feature")
    assert pull.check("tdd (into release)", "success")
    assert pull.gate().conclusion == "cancelled"


def test_rewriting_the_base_judges_again_from_the_new_merge_base(repo):
    first = repo.branches["main"]
    repo.push({"mistake.txt": "Undone later.\n"})
    pull = judged(repo, "feature")
    repo.push({"better.txt": "In its place.\n"}, onto=first)
    assert order_of(repo.next_run()).base == first
    assert pull.gate("in_progress")


def test_a_shared_head_shows_its_worst_verdict(make_repo):
    repo = make_repo(settings('branches = ["main", "release"]'))
    repo.move_branch("release", repo.branches["main"])
    failing = judged(repo, "skip")
    passing = repo.open_pull(branch=failing.branch, base="release")
    play(repo.next_run(), "feature")
    settled(repo)
    assert "Passed" in status_of(passing).body
    assert passing.gate().conclusion == "failure"
    assert "2 pull requests share this commit" in passing.gate().summary

    failing.close()
    assert passing.gate("success")


def test_a_renamed_repository_keeps_its_state_and_links_to_the_new_name(repo):
    pull = judged(repo, "removal")
    repo.rename("store")
    say(pull, "bob", "/answer accept")
    assert pull.gate().conclusion == "success"
    assert f"{repo.html_url}/actions/runs/" in status_of(pull).body
    say(pull, "bob", "/tdd advance --retry")
    play(repo.next_run(), "removal")
    assert pull.gate("success")
    assert not [call for call in repo.calls() if call.body and call.status == 307]


def test_an_outsiders_fork_waits_for_a_writer_on_each_head_until_trusted(make_repo):
    repo = make_repo(private=False)
    pull = repo.open_pull(edit(), by="stranger", fork=True)
    assert pull.gate("action_required").title == "Waiting for approval to run the tests"
    assert "write access" in say(pull, "stranger", "/tdd advance")
    assert "write access" in say(pull, "stranger", "/tdd trust")
    assert repo.runs == []

    say(pull, "bob", "/tdd advance")
    assert play(repo.next_run(), "feature").fork
    assert pull.gate("success")

    pull.push(edit())
    pull.gate("action_required").click("bob", "Run the tests")
    play(repo.next_run(), "feature")
    assert pull.gate("success")

    say(pull, "bob", "/tdd trust")
    pull.push(edit())
    assert order_of(repo.next_run()).head == pull.head


def test_an_approval_does_not_cover_a_commit_pushed_after_it(make_repo):
    repo = make_repo(private=False)
    pull = repo.open_pull(edit(), by="stranger", fork=True)
    settled(repo)
    stall = repo.stall_next("pulls/get")
    approval = pull.comment("bob", "/tdd advance")
    repo.webhooks.flush()
    repo.github.wait_until(lambda: stall.hits)
    pull.push(edit())
    stall.release()
    assert "after you wrote that" in approval.reply().body
    assert repo.runs == []


def test_a_writers_private_fork_runs_at_once_without_secrets_and_can_be_rerun(repo):
    pull = repo.open_pull(edit(), fork=True)
    assert play(repo.next_run(), "skip").fork
    pull.gate("failure").rerun("bob")
    play(repo.next_run(), "feature")
    assert pull.gate("success")


def test_a_merge_group_is_judged_on_its_own_commit(repo):
    pull = judged(repo, "feature")
    assert repo.check(pull.enqueue(), "tdd").conclusion == "success"
    assert len(repo.runs) == 1, "the very same tree needs no second run"

    repo.push({"other.txt": "Merged meanwhile.\n"})
    group = pull.enqueue()
    assert play(repo.next_run(), "skip").head == group
    assert repo.check(group, "tdd").conclusion == "failure"
    assert (pull.gate().conclusion, len(pull.bot_comments)) == ("success", 1)


def test_a_merge_group_inherits_decisions_and_never_parks(repo):
    pull = judged(repo, "skip")
    say(pull, "bob", "/tdd waive test_silenced it hangs")
    for change in ("skip", "removal"):
        repo.push({f"{change}.txt": "Merged meanwhile.\n"})
        group = pull.enqueue()
        play(repo.next_run(), change)
        assert repo.check(group, "tdd").conclusion == "success"
    assert questions_of(pull) == []


def test_a_merge_group_fails_if_its_pull_request_has_not_passed(repo):
    group = judged(repo, "removal").enqueue()
    assert "member_not_passed" in repo.check(group, "tdd", "failure").summary
