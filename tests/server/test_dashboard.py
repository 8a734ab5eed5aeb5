"""The dashboard's pages and answers. Who gets in is in test_sign_in.py."""

import json
from contextlib import closing

import pytest
from playwright.sync_api import expect
from sqlalchemy import delete, update

from bot.cli.commands import app as tddbot
from bot.ledger.tables import events
from bot.rules.config import CONFIG_PATH
from bot.server.dashboard import pages
from tests.programs import needs
from tests.server.scene import FAILS, PASSES
from tests.server.test_roadmap import Road
from tests.server.visitors import CLIENT, PHONE, Door, chromium
from tests.standin.models import GPT, Models, drafts, review, ruling
from tests.standin.project import CONFIG
from tests.stories.jobs import edit, play, questions_of, status_of

FIRST = "/r/acme/shop/1"


@pytest.fixture
def app_settings():
    with Models() as models:
        models.script("writer", drafts(("C1", PASSES), ("C2", f"{FAILS} # SECRET-OF-A-PROBE")))
        models.script("judge", ruling("demanded"))
        models.script("reviewer", review())
        yield CLIENT | models.settings("openai", writers=GPT, judges=GPT, reviewers=GPT)


@pytest.fixture
def door(app):
    with closing(Door(app)) as door:
        yield door


@pytest.fixture
def parked(app, repo):
    def park(by="alice"):
        pull = repo.open_pull(edit(), "receipts", by=by, branch="receipts")
        app.work()
        play(repo.next_run(), "removal")
        app.work()
        return pull

    return park


@needs("chromium")
def test_on_a_phone_an_admin_signs_in_reads_each_page_and_clears_their_own_finding(app, door, parked):
    pull, door.flow.login, complaints = parked(by="olivia"), "olivia", []
    with chromium() as browser:
        page = browser.new_page(viewport=PHONE, is_mobile=True, java_script_enabled=False)
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(app.url)
        for link, heading in (
            ("Sign in with GitHub", "1 question waiting"),
            ("Charts", "Charts"),
            ("Fleet", "Fleet"),
            (pull.branch, pull.branch),
            ("Questions", "1 question waiting"),
        ):
            page.get_by_role("link", name=link).click()
            expect(page.get_by_role("heading", level=1)).to_have_text(heading)
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        page.get_by_label("Your reason").fill("Receipts are gone for good")
        page.get_by_role("button", name="Accept").click()
        expect(page.get_by_role("status")).to_contain_text("Your answer is saved")
        app.work()
        expect(page.get_by_role("status")).to_contain_text("Q1 is recorded", timeout=60_000)
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("link", name="Sign in with GitHub")).to_be_visible()
    assert not complaints, "such as a style that the policy blocked"
    assert pull.gate().conclusion == "success"
    assert "olivia accepted Q1: Receipts are gone for good" in questions_of(pull)[0]
    assert "On the dashboard, olivia accepted Q1" in status_of(pull).body


def test_an_answer_counts_once_and_its_words_are_never_commands(door, parked):
    pull, bob, olivia = parked(), door.sign_in("bob"), door.sign_in("olivia")
    first, late, words = olivia.form(FIRST), bob.form(FIRST), "No.\r\n\r\n/tdd override <b>now</b>\r\n> 界"
    for _ in range(2):
        told = olivia.answer(FIRST, first, choice="reject", words=words)
        assert (
            "Q1 is recorded" in told
            and told.count("olivia rejected Q1: No. /tdd override <b>now</b> > 界") == 1
        )
    assert "did not count olivia has already answered Q1" in bob.answer(FIRST, late, choice="accept")
    assert pull.gate().conclusion == "failure"
    assert not [each for each in pull.bot_comments if "tddbot reply" in each.body]


def test_the_rules_for_comments_hold_whatever_the_form_says(app, repo, door, parked):
    repo.roles["robot"] = "write"
    repo.push({CONFIG_PATH: f'{CONFIG}agents = ["robot"]\n'})
    pull, people = parked(), {login: door.sign_in(login) for login in ("alice", "bob", "robot", "rita")}
    form = people["bob"].form(FIRST)
    repo.roles["bob"] = "read"
    for login, why in (
        ("alice", "You opened this pull request"),
        ("robot", "robot is listed as an agent"),
        ("bob", "need write access"),
    ):
        assert login == "bob" or (why in (page := people[login].read("/")) and "Accept" not in page)
        told = people[login].answer(FIRST, form | people[login].form(FIRST), choice="accept")
        assert "did not count" in told and why in told.partition("Pull request acme")[0]
    rita = people["rita"]
    assert "needs write access" in rita.read("/") and "question" not in rita.form(FIRST)
    sent = rita.post(f"{FIRST}/answer", data=form | rita.form(FIRST) | {"choice": "accept"})
    assert sent.status_code == 403 and pull.gate().conclusion == "action_required"


def test_an_answer_is_bound_to_the_commit_that_was_shown(app, repo, door, parked):
    pull, bob = parked(), door.sign_in("bob")
    form = bob.form(FIRST)
    pull.push(edit())
    assert f"Commit {pull.head[:7]} came after the page" in bob.answer(FIRST, form, choice="accept")
    play(repo.next_run(), "removal")
    app.work()
    assert pull.gate().conclusion == "action_required"
    assert "Passed, with 1 finding accepted" in bob.answer(FIRST, choice="accept")


def test_a_form_that_is_forged_or_malformed_changes_nothing(app, door, parked):
    parked()
    bob, other = door.sign_in("bob"), door.sign_in("bob")
    form = bob.form(FIRST) | {"choice": "accept"}
    for change, status in (
        ({"csrf": ""}, 403),
        ({"csrf": other.form(FIRST)["csrf"]}, 403),
        ({"question": "2"}, 404),
        ({"choice": "accept界"}, 400),
        ({"words": "x" * 4001}, 413),
        ({"words": "x" * 70_000}, 413),
    ):
        assert bob.post(f"{FIRST}/answer", data=form | change).status_code == status
    assert "did not count" in door.stranger().post(f"{FIRST}/answer", data=form).text
    assert bob.post("/sign-out").status_code == 403
    assert app.backlog == 0 and "1 question waiting" in bob.read("/")


def test_lists_come_in_pages_and_others_text_stays_text(app, repo, door, monkeypatch):
    monkeypatch.setattr(pages, "UNITS_A_PAGE", 2)
    names = [f"<img/src={number}>" for number in range(3)]
    first, *_ = [repo.open_pull(edit(), name, branch=name) for name in names]
    first.comment("alice", "/tdd ask Is `<script>` fine, or </textarea><script>?")
    app.work()
    bob = door.sign_in("bob")
    one, two = bob.read("/fleet"), bob.read("/fleet?page=99")
    assert one.partition("acme/shop#")[2].startswith("1") and "Page 1 of 2" in one and "Page 2 of 2" in two
    assert all((one + two).count(f"<img/src={number}>") == 1 for number in range(3))
    assert "Your answer to Q1 is recorded" not in bob.read(f"{FIRST}?answer=guess")
    for path in ("/", '/fleet?page=²&kind="><script>', FIRST, "/charts?days=<script>"):
        page = bob.get(path)
        assert page.status_code == 200 and "<script" not in page.text and "<img" not in page.text
        assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "bob answered Q1: It is" in bob.answer(FIRST, words="It is")
    assert "Waiting for an answer" not in bob.read("/fleet") and "Nothing waits" in bob.read("/")
    with app.services.transaction() as db:
        db.execute(update(events).where(events.c.unit.endswith("/pull/2")).values(at=0))
    assert "Its ledger is damaged" in bob.read("/fleet") + bob.read("/fleet?page=2")
    assert bob.get("/r/acme/shop/2").status_code == 500


def test_a_roadmap_shows_only_the_states_of_milestones_that_the_reader_cannot_reach(app, repo, door):
    road = Road(app, repo)
    vault = road.other("acme/vault")
    del vault.roles["rita"]
    road.start("- {id: a, title: First, criteria: It adds, repository: acme/vault}\n")
    road.tell("/tdd ask Which currency?")
    home, own = f"/r/acme/shop/{road.home.number}", f"/r/acme/vault/{road.issues(vault)[0].number}"
    rita, bob = door.sign_in("rita"), door.sign_in("bob")
    for path in ("/", "/fleet", home):
        assert "Sums" in rita.read(path) and "vault" not in rita.get(path).text
    assert own in bob.get("/fleet").text and "Milestone a: parked" in bob.read(own)
    assert rita.get(own).status_code == 404
    assert "Q1 is recorded" in bob.answer(home, words="Euros")
    assert "bob answered Q1: Euros" in questions_of(road.home)[0] and "Milestone a: plan" in bob.read(own)
    with app.services.transaction() as db:
        # As after a purge of the roadmap's repository, and a new command on its issue.
        db.execute(
            delete(events).where(events.c.unit == f"{repo.id}/issue/{road.home.number}", events.c.seq > 1)
        )
    assert bob.get(own).status_code == 404


def test_charts_and_the_terminal_give_the_same_figures_and_no_probe(app, repo, door, monkeypatch, capsys):
    scene, bob = Road(app, repo), door.sign_in("bob")
    scene.open(change="skip")
    scene.push(change="skip")
    scene.push()
    monkeypatch.setenv("TDDBOT_DATA_DIR", str(app.services.settings.data_dir))
    printed = []
    for flags in (["--json"], []):
        capsys.readouterr()
        with pytest.raises(SystemExit):
            tddbot(["metrics", "acme/shop", *flags])
        printed.append(capsys.readouterr().out)
    figures, charts = json.loads(printed[0]), bob.read("/charts")
    assert figures["findings_by_code"] == {"probe_failed": 1, "test_silenced": 1}
    assert len(figures["by_day"]) == 30
    assert "test_silenced 1" in charts and "test_silenced  1" in printed[1]
    assert "anthropic 3 33% 0% 33%" in charts and "anthropic  33% of 3 commits" in printed[1]
    spend = figures["spend_by_model"][GPT]
    assert (
        spend["dollars"] > 0
        and f"{GPT} {spend['calls']} {spend['tokens']:,} ${spend['dollars']:.2f}" in charts
    )
    assert "A blind probe of C2" in bob.read(FIRST)
    assert not [path for path in ("/", "/fleet", "/charts", FIRST) if "SECRET" in bob.get(path).text]
    app.skipped = 8 * 86400
    assert "Nothing was stopped" in door.sign_in("bob").read("/charts?days=7")
