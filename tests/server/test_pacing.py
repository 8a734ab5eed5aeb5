"""Writes stay within GitHub's limits, and verdicts get the last of them."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from bot.ledger import inbox
from bot.ledger.database import open_database
from bot.rules.signals import Mail, Poll
from bot.rules.units import Unit
from bot.server.pacing import HOUR, MINUTE, Limits, Paced, Pacer
from bot.server.settle import settle
from tests.ledger.due import due_units
from tests.standin.project import shop_files
from tests.stories.jobs import edit, play, status_of

A_MINUTE, AN_HOUR = 20, 30


@pytest.fixture
def app_settings(database_url):
    return {"writes_per_minute": A_MINUTE, "writes_per_hour": AN_HOUR, "database_url": database_url}


def test_verdicts_come_first_and_the_rest_follows_within_the_limits(app, repo):
    times = []

    def work(after=0):
        app.sweep(after)
        times.extend([app.skipped] * (sum(bool(call.body) for call in repo.calls()) - len(times)))

    pulls = [repo.open_pull(edit()) for _ in range(6)]
    work()
    for run in repo.runs[:2]:
        play(run, "feature")
    work()
    play(repo.runs[2], "feature")
    work()
    assert [pull.gate().conclusion for pull in pulls[:3]] == ["success"] * 3
    assert (len(pulls[2].checks), pulls[2].bot_comments) == (1, []), "only its verdict had room"

    other = app.github.create_repo("other/shop", shop_files(app.url))
    other.hold_runs()
    unhindered = other.open_pull(edit())
    work()
    play(other.next_run(), "feature")
    work()
    assert "Passed" in status_of(unhindered).body

    for run in repo.runs[3:]:
        play(run, "feature")
    work()
    work(after=MINUTE + 1)
    assert [pull.gate().conclusion for pull in pulls] == ["success"] * 6
    work(after=MINUTE + 1)
    reads = len(repo.calls("pulls/get"))
    work(after=HOUR / 2)
    assert len(repo.calls("pulls/get")) == reads, "waiting costs no calls"

    work(after=HOUR)
    assert [(len(pull.checks), len(pull.bot_comments)) for pull in pulls] == [(3, 1)] * 6
    assert (len(times), app.backlog) == (36, 0)
    for allowed, seconds in ((A_MINUTE, MINUTE), (AN_HOUR, HOUR)):
        assert all(later - at >= seconds for at, later in zip(times, times[allowed:], strict=False))


def test_nodes_share_one_allowance(database_url):
    nodes = [Pacer(open_database(database_url), Limits(_env_file=None), time.time) for _ in range(2)]

    def write(nth):
        with suppress(Paced):
            return nodes[nth % 2].spend(7, "verdict") is None
        return False

    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(write, range(100))) == 80


def retried_with_no_room(app, repo, rank):
    pull = repo.open_pull(edit())
    app.work()
    play(repo.next_run(), "feature")
    app.work()
    with suppress(Paced):
        while True:
            app.services.pacer.spend(app.services.repo(repo.id).home.installation, rank)
    pull.comment("alice", "/tdd advance --retry")
    app.work()
    return pull


@pytest.mark.parametrize("database_url", [None])
def test_a_lost_job_is_noticed_while_a_comment_waits_for_room(app, repo):
    pull = retried_with_no_room(app, repo, "talk")
    repo.next_run().finish("failure")
    app.work()
    assert pull.checks[-1].conclusion == "action_required"


@pytest.mark.parametrize("database_url", [None])
def test_a_green_gate_is_withdrawn_though_no_write_has_room(app, repo):
    pull = retried_with_no_room(app, repo, "verdict")
    assert (pull.checks[-1].name, pull.checks[-1].conclusion, len(repo.runs)) == ("tdd", None, 1)
    app.work(after=HOUR)
    play(repo.next_run(), "feature")
    app.work()
    assert pull.gate().conclusion == "success"


@pytest.mark.parametrize("database_url", [None])
def test_more_letters_than_a_settle_takes_wait_with_the_rest(app):
    unit, services = Unit.pull(1, 1), app.services
    services.post([Mail(unit, Poll())] * (inbox.BATCH + 1))
    with services.transaction() as db:
        inbox.put_off(db, inbox.waiting(db, unit), services.clock() + HOUR, failed=False)
    settle(services, unit)
    with services.transaction() as db:
        assert due_units(db, services.clock()) == [], "or it would be settled without end, to no effect"
