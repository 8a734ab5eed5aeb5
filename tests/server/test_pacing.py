"""Writes stay within GitHub's limits, and verdicts get the last of them."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from bot.ledger.database import open_database
from bot.server.pacing import HOUR, MINUTE, Limits, Paced, Pacer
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
