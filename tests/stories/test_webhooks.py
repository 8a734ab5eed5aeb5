"""Webhooks that are forged, lost, repeated or late, calls that fail, and a server that dies."""

import json
import math

import pytest
from sqlalchemy import delete, update

from bot.ledger import inbox, tables
from bot.rules.signals import Look, Mail
from bot.rules.units import Unit
from bot.server.feeder import LANE_WIDTH, QUEUES
from tests.standin.webhooks import Delivery
from tests.stories.jobs import (
    edit,
    judged,
    order_of,
    play,
    questions_of,
    report_for,
    say,
    settled,
    status_of,
    stored,
)


def test_a_wrong_or_missing_signature_gets_401_and_nothing_is_stored(repo, server, github):
    repo.webhooks.hold()
    repo.open_pull(edit())
    delivery = repo.webhooks.last("pull_request.opened")
    body = json.dumps(delivery.payload).encode()
    headers = github.courier.headers(delivery, body)
    right = headers.pop("X-Hub-Signature-256")
    for signature in (None, "", "sha256=" + "0" * 64, right.replace("sha256", "sha1"), "sha256=é".encode()):
        given = {} if signature is None else {"X-Hub-Signature-256": signature}
        assert server.http.post("/webhook", content=body, headers=headers | given).status_code == 401
    signed = headers | {"X-Hub-Signature-256": right}
    assert server.http.post("/webhook", content=body + b" ", headers=signed).status_code == 401
    assert stored(server, "SELECT 1 FROM inbox WHERE key = :guid", guid=delivery.guid) == []

    assert server.http.post("/webhook", content=body, headers=signed).status_code == 202
    assert stored(server, "SELECT 1 FROM inbox WHERE key = :guid", guid=delivery.guid) == [(1,)]
    assert 'tddbot_requests_total{route="webhook",status="401"}' in server.http.get("/metrics").text


@pytest.mark.parametrize(
    ("event", "body", "status"),
    [
        ("ping", b'{"zen": "Keep it logically awesome."}', 202),
        ("ping", b"payload=%7B%22zen%22%3A+%22Form%22%7D", 202),
        ("sponsorship", b'{"action": "created"}', 202),
        ("pull_request", b"payload=", 400),
        ("pull_request", b"[]", 400),
        ("pull_request", b'{"action": "opened", "repository": []}', 400),
        ("pull_request", b'{"action": "opened"}', 400),
    ],
)
def test_a_signed_body_of_the_wrong_shape_gets_a_plain_answer(server, github, event, body, status):
    headers = github.courier.headers(Delivery(event, {}, None), body)
    assert server.http.post("/webhook", content=body, headers=headers).status_code == status


def test_repeated_deliveries_give_one_of_everything(repo):
    repo.webhooks.hold()
    pull = repo.open_pull(edit())
    pull.label("ready")
    opened, labeled = repo.webhooks.last("pull_request.opened"), repo.webhooks.last("pull_request.labeled")
    assert repo.webhooks.deliver(opened, opened, labeled) == [202] * 3
    repo.webhooks.release()
    play(repo.next_run(), "feature")
    settled(repo)
    assert sorted(check.name for check in pull.checks) == ["tdd", "tdd / green", "tdd / red"]
    assert (len(repo.runs), len(pull.bot_comments)) == (1, 1)

    say(pull, "alice", "/tdd advance --retry")
    repo.webhooks.deliver(repo.webhooks.last("issue_comment.created"))
    settled(repo)
    assert len(repo.runs) == 2


def test_deliveries_in_reverse_leave_the_final_result(repo):
    repo.webhooks.hold("workflow_run")
    pull = judged(repo, "feature")
    repo.webhooks.release(reverse=True)
    settled(repo)
    assert pull.gate().history[-1] == "success"

    repo.webhooks.hold()
    pull.close()
    pull.reopen()
    pull.push(edit())
    pull.push(edit())
    repo.webhooks.release(reverse=True)
    settled(repo)
    assert order_of(repo.runs[-1]).head == pull.head


def test_the_timer_catches_up_when_no_webhook_comes_at_all(repo):
    settled(repo)
    repo.webhooks.drop(logged=False)
    pull = repo.open_pull(edit())
    play(repo.next_run(), "removal")
    pull.bot_comment("**Q1:**")
    with repo.github.changing():
        pull.comment("olivia", "Let me see.").edit("/answer accept", by="alice")
        answer = pull.comment("bob", "/answer reject We need it")
    assert answer.reaction() == "+1"
    assert "bob rejected" in pull.gate("failure").summary


def test_a_button_and_a_merge_group_are_recovered_from_the_delivery_log(repo):
    pull = judged(repo, "removal")
    repo.webhooks.drop()
    pull.gate().click("bob", "Accept Q1")
    pull.gate("success")
    group = pull.enqueue()
    assert repo.check(group, "tdd").conclusion == "success"


def test_work_that_was_acknowledged_survives_sigkill(repo, server):
    pull = judged(repo, "skip")
    stall = repo.stall_next("pulls/get")
    waiver = pull.comment("bob", "/tdd waive test_silenced it hangs")
    repo.webhooks.flush()
    assert repo.webhooks.last("issue_comment.created").status == 202
    repo.github.wait_until(lambda: stall.hits)
    server.kill()
    # The sweep skips an edited comment, so only the inbox can still know of the command.
    waiver.edit("Done.")
    stall.release()

    server.start()
    assert pull.gate("success")
    assert waiver.reaction() == "+1"


def test_sigkill_in_the_middle_of_a_write_repeats_nothing(repo, server):
    pull = repo.open_pull(edit())
    run = repo.next_run()
    stall = repo.stall_next(
        "issues/create-comment", after=True, when=lambda call: "**Q1:**" in call.body["body"]
    )
    run.report(report_for(order_of(run), "removal"))
    pull.bot_comment("**Q1:**")
    server.kill()
    stall.release()

    server.start()
    say(pull, "bob", "/answer accept")
    assert (pull.gate().conclusion, len(questions_of(pull)), len(pull.bot_comments)) == ("success", 1, 2)


def test_writes_whose_replies_were_lost_are_not_made_twice(repo):
    for operation in ("actions/create-workflow-dispatch", "checks/create", "issues/create-comment"):
        repo.fail_next(operation, 502, after=True)
    pull = judged(repo, "feature")
    assert (len(repo.runs), len(pull.bot_comments), len(repo.checks_on(pull.head, "tdd"))) == (1, 1, 1)
    assert pull.gate().conclusion == "success"


def test_the_status_comment_is_found_on_a_later_page_and_a_copy_is_not_taken_for_it(repo):
    pull = repo.open_pull(edit())
    run = repo.next_run()
    repo.webhooks.drop("issue_comment", logged=False)
    copy = pull.comment("alice", "Mine\n\n<!-- tddbot status -->")
    for number in range(118):
        pull.comment("bob", f"Remark {number}")
    repo.fail_next("issues/create-comment", 502, after=True)
    play(run, "skip")
    settled(repo)
    for number in range(10):
        pull.comment("bob", f"Afterthought {number}")

    pull.push(edit())
    play(repo.next_run(), "feature")
    settled(repo)
    assert (len(pull.comments), pull.comments[119]) == (130, status_of(pull))
    assert "Passed" in status_of(pull).body
    assert copy.earlier_bodies == []


def test_a_flood_holds_up_neither_another_installation_nor_a_verdict_of_its_own(make_repo, github):
    busy, quiet = make_repo(), make_repo()
    pull = busy.open_pull(edit())
    run, opened = busy.next_run(), busy.webhooks.last("pull_request.opened").payload
    stall = busy.stall_next("pulls/get", when=lambda call: not call.path.endswith(f"/{pull.number}"))
    stall.times = math.inf
    try:
        for number in range(100, 101 + QUEUES["settle"]):
            payload = opened | {"pull_request": opened["pull_request"] | {"number": number}}
            github.courier.send(Delivery("pull_request", payload, busy))
        busy.webhooks.flush()
        github.wait_until(lambda: stall.hits >= LANE_WIDTH)
        assert judged(quiet, "feature").gate().conclusion == "success"
        play(run, "feature")
        assert pull.gate("success")
        assert stall.hits == LANE_WIDTH
    finally:
        github.uninstall(busy)
        stall.release()


def test_a_letter_from_a_newer_version_is_kept_for_later(repo, server):
    where = tables.inbox.c.unit == str(unit := Unit.pull(repo.id, 1))
    with server.database.begin() as db:
        inbox.post(db, [Mail(unit, Look())], 1)
        db.execute(update(tables.inbox).where(where).values(kind="Unheard of"))
    query = "SELECT 1 FROM inbox WHERE kind = 'Unheard of' AND offer_at > 1"
    repo.github.wait_until(lambda: stored(server, query), "the letter to be put off")
    with server.database.begin() as db:
        assert db.execute(delete(tables.inbox).where(where)).rowcount == 1
