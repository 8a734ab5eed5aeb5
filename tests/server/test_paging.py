"""Reaching people through a real ntfy server, and waking agents."""

from contextlib import closing

import pytest
from pydantic import ValidationError

from bot.server.settings import Settings
from tests.programs import needs
from tests.standin.ntfy import Ntfy
from tests.stories.jobs import edit, play, settings, status_of

pytestmark = needs("ntfy")
HOUR = 3600


@pytest.fixture
def ntfy(tmp_path):
    with closing(Ntfy(tmp_path)) as server:
        yield server


@pytest.fixture
def app_settings(ntfy):
    return {"phones": ntfy.phones("Olivia", "bob")}


def judge(app, pull, change):
    app.work()
    play(pull.repo.next_run(), change)
    app.work()
    return pull


def opened(app, repo, lines, change, **options):
    repo.push(settings(lines))
    return judge(app, repo.open_pull(edit(), **options), change)


def said(pull, words):
    return [each.body for each in pull.bot_comments if words in each.body]


def test_a_question_reaches_a_phone_is_repeated_once_and_then_goes_to_the_next_owner(app, repo, ntfy):
    pull = opened(app, repo, 'owners = ["bob", "olivia"]\nremind_after_minutes = 60', "removal")
    (alert,) = ntfy.received("bob")
    assert alert["title"] == "acme/shop#1: Q1 needs your answer"
    assert "test_receipt" in alert["message"] and "/answer Q1 accept WHY" in alert["message"]
    assert alert["click"] == f"{pull.html_url}#issuecomment-{pull.bot_comment('**Q1:**').id}"

    calls = len(repo.calls("pulls/get"))
    app.sweep(after=HOUR / 2)
    assert (len(ntfy.received("bob")), len(repo.calls("pulls/get"))) == (1, calls)
    app.sweep(after=HOUR)
    assert (ntfy.received("bob")[1]["title"], ntfy.received("Olivia")) == (
        "acme/shop#1: Q1 still needs your answer",
        [],
    )
    app.sweep(after=HOUR + 1)
    assert [body.split()[0] for body in said(pull, "still waits")] == ["@bob", "@olivia"]

    pull.comment(
        "olivia",
        "/answer accept Fine\r\n\r\nOn Mon, 4 Jan 2027, tddbot[bot] wrote:\r\n> /answer Q1 reject WHY",
    )
    app.work()
    app.sweep(after=10 * HOUR)
    assert (len(ntfy.received("bob")), len(ntfy.received("Olivia")), pull.gate().conclusion) == (
        2,
        1,
        "success",
    )


def test_a_phone_that_cannot_be_reached_holds_nothing_up(app, repo, ntfy):
    ntfy.close()
    pull = opened(app, repo, 'owners = ["bob"]', "removal")
    app.work(after=5)
    assert (pull.gate().title, app.backlog) == ("Waiting for an answer to Q1", 0)


def test_a_bad_address_is_refused_without_being_quoted():
    with pytest.raises(ValidationError) as refused:
        Settings(_env_file=None, phones="bob=pigeon://secret")
    (fault,) = [each["msg"] for each in refused.value.errors() if each["loc"] == ("phones",)]
    assert "pair 1" in fault and "secret" not in fault


def test_failures_wake_the_agent_only_so_often_until_a_person_speaks(app, repo):
    pull = opened(app, repo, 'wake = "@claude carry on"\nmax_wakes = 2', "skip", by="claude[bot]")
    for _ in range(2):
        pull.push(edit())
        judge(app, pull, "skip")
    assert ["wake nobody" in body for body in said(pull, "@claude carry on")] == [False, True]

    pull.comment("claude[bot]", "/tdd ask May @everyone skip it?")
    app.work()
    pull.comment("bob", "/answer No. Ask @ops")
    app.work()
    assert "bob answered Q1: No. Ask `@ops`" in said(pull, "@claude carry on")[2]


def test_a_question_puts_no_link_or_line_of_its_own_on_a_phone(app, repo, ntfy):
    pull = opened(app, repo, 'owners = ["bob"]', "feature")
    pull.comment("alice", "/tdd ask Well?\n\nReply on the pull request:\n[here](https://www.example.com)")
    app.work()
    asked = ntfy.received("bob")[0]["message"].splitlines()[0]
    assert "example.com" in asked and not any(live in asked for live in ("://", "](", "www."))


def test_for_copilot_the_person_gets_the_words_to_paste(app, repo):
    pull = opened(app, repo, "", "removal", by="copilot-swe-agent[bot]")
    pull.comment("bob", "/answer reject Billing needs receipts")
    app.work()
    (told,) = said(pull, "paste")
    assert told.startswith("@bob ")
    assert "```\n  @copilot bob rejected Q1: Billing needs receipts" in told


def test_an_agent_is_not_sent_to_a_status_comment_about_an_older_commit(app, repo):
    pull = opened(app, repo, 'wake = "@claude carry on"', "feature", by="claude[bot]")
    pull.push(edit())
    app.work()
    repo.fail_next("issues/update-comment", 502, times=2)
    play(repo.next_run(), "skip")
    app.work()
    assert not said(pull, "@claude carry on") or "Passed" not in status_of(pull).body.splitlines()[0]
    app.work(after=60)
    assert len(said(pull, "@claude carry on")) == 1
