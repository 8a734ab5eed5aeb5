"""A node that falls silent, or is given up for dead and then comes back."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from structlog.testing import capture_logs

from bot.ledger import presence
from bot.ledger.database import lock, open_database
from bot.rules.units import Unit
from bot.server.settle import settle
from tests.standin.web import Response
from tests.stories.jobs import edit, play, status_of


@pytest.mark.parametrize("reply_is_lost", [False, True])
def test_a_node_that_was_taken_over_leaves_no_old_verdict(app, repo, reply_is_lost):
    pull = repo.open_pull(edit())
    app.work()
    play(repo.next_run(), "feature")
    app.github.wait_until(lambda: app.github.courier.idle)
    stall = repo.stall_next("checks/update")
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(settle, app.services, Unit.pull(repo.id, pull.number))
        app.github.wait_until(lambda: stall.hits)
        pull.comment("alice", "/tdd advance --retry")
        app.work()
        if reply_is_lost:
            stall.response = Response(502, b"")
        stall.release()
        slow.result()
    app.work(after=1)
    assert ([each.conclusion for each in pull.checks if each.name == "tdd"][-1], app.backlog) == (None, 0)
    assert not pull.bot_comments or "Passed" not in status_of(pull).body.splitlines()[0]


def test_a_silent_node_does_not_keep_its_transactions_locks(postgresql, monkeypatch):
    monkeypatch.setattr(presence, "SILENCE_SECONDS", 0.2)
    database = open_database(postgresql)
    presence.Presence(database).leave()
    silent = database.connect()
    lock(silent, 7)
    with open_database(postgresql).begin() as other:
        other.exec_driver_sql("SET lock_timeout = '5s'")
        lock(other, 7)
        assert other.exec_driver_sql("SELECT count(*) FROM pg_locks WHERE objid = 7").scalar() == 1
    silent.invalidate()


def test_a_database_that_is_away_gets_a_503_and_no_traceback(app, repo):
    with app.services.transaction() as db:
        db.exec_driver_sql("ALTER TABLE inbox RENAME TO away")
    with capture_logs() as logs:
        repo.open_pull(edit())
        app.github.wait_until(lambda: app.github.courier.idle)
    assert {(each["event"], each["status"]) for each in logs} == {("request refused", 503)}
