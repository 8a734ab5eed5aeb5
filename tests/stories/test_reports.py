"""Only the run that the App started can decide a head."""

import time

from bot.rules.jobs import MAX_REPORT_BYTES
from tests.stories.jobs import edit, order_of, play, report_for, settled

WRONG_TOKENS = [
    ({"forged": True}, 401),
    ({"aud": "https://another.example.com"}, 401),
    ({"iss": "https://another.example.com"}, 401),
    ({"exp": int(time.time()) - 600}, 401),
    ({"exp": None}, 401),
    ({"run_id": None}, 401),
    ({"repository_id": "1"}, 403),
    ({"actor": "alice"}, 403),
    ({"event_name": "pull_request"}, 403),
    ({"run_attempt": "2"}, 403),
    ({"ref": "refs/heads/change-1"}, 403),
    ({"workflow_ref": "acme/shop/.github/workflows/other.yml@refs/heads/main"}, 403),
]


def test_a_forged_or_foreign_token_can_neither_claim_nor_report(repo, server):
    pull = repo.open_pull(edit())
    run = repo.next_run()
    expected = [status for _, status in WRONG_TOKENS]
    assert [run.claim(**claims).status_code for claims, _ in WRONG_TOKENS] == expected
    report = report_for(order_of(run), "feature")
    assert [run.report(report, **claims).status_code for claims, _ in WRONG_TOKENS] == expected
    assert server.http.post(f"/jobs/{run.job}/report", content=report.model_dump_json()).status_code == 401
    settled(repo)
    assert pull.gate("in_progress")


def test_the_first_claim_binds_the_job_and_the_run_to_each_other(repo):
    pulls = [repo.open_pull(edit())]
    first = repo.next_run()
    pulls.append(repo.open_pull(edit()))
    second = repo.next_run()
    order = order_of(first)

    assert order_of(first) == order
    assert first.claim(run_id="7").status_code == 409
    assert first.report(report_for(order, "feature"), run_id="7").status_code == 409
    assert second.claim(run_id=str(first.id)).status_code == 409
    assert second.report(report_for(order, "feature")).status_code == 409
    assert order_of(second).head == pulls[1].head


def test_a_report_counts_once_and_only_for_its_own_commits(repo):
    pull = repo.open_pull(edit())
    run = repo.next_run()
    order = order_of(run)
    for other in ({"head": order.base}, {"base": order.head}):
        assert run.report(report_for(order.model_copy(update=other), "feature")).status_code == 422
    for garbage in (b"", b"\xff{", b'{"outcome": {"verdict": "pass"}}', b"[" * 100_000):
        assert run.report(garbage).status_code == 422
    assert run.report(b" " * (MAX_REPORT_BYTES + 1)).status_code == 413

    assert [run.report(report_for(order, change)).status_code for change in ("skip", "skip", "feature")] == [
        200,
        200,
        409,
    ]
    assert run.claim().status_code == 409
    assert pull.gate().conclusion == "failure"


def test_a_run_that_ends_without_a_report_ends_the_check(repo):
    pull = repo.open_pull(edit())
    repo.next_run().finish("success")
    assert "without a report" in pull.gate("action_required").summary

    pull.comment("alice", "/tdd advance")
    play(repo.next_run(), "feature")
    assert pull.gate("success")


def test_a_lost_run_is_found_by_the_timer_even_with_no_run_id_and_no_webhook(repo):
    repo.returns_run_details = False
    repo.webhooks.drop("workflow_run", logged=False)
    pull = repo.open_pull(edit())
    repo.next_run().finish("startup_failure")
    assert "(startup failure)" in pull.gate("action_required").summary


def test_a_run_that_someone_else_gave_the_same_title_ends_nothing(repo):
    repo.returns_run_details = False
    pull = repo.open_pull(edit())
    run = repo.next_run()
    repo.dispatch(run.workflow, "main", run.inputs, "alice").finish("failure")
    settled(repo)
    assert pull.gate("in_progress")
    play(run, "feature")
    assert pull.gate().conclusion == "success"
