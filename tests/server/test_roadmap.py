"""Roadmaps, step by step. `script/tour roadmap` runs one with real jobs."""

import re

import pytest
from markdown_it import MarkdownIt

from bot.rules.config import CONFIG_PATH
from tests.server.scene import AGENT, KNOWN, PASSES, Scene
from tests.standin.models import GPT, Models, criteria_in, drafts, review, ruling
from tests.standin.project import CONFIG, SHOP, TEST_RECEIPT, shop_files
from tests.stories.jobs import carry_out, edit, order_of, questions_of

TWO = """\
- {id: a, title: First, criteria: It adds}
- {id: b, title: Second, criteria: It halves, depends_on: a}
"""
APART = TWO.replace(", depends_on: a", "")
CLAIM = "{id: notes, statement: Notes stay short., paths: notes.txt, command: ls, invalidated_by: shop.py}"


def probe_for(criterion, text):
    if text.startswith("shop."):
        return criterion, f"import shop\n\n\ndef test_blind():\n    assert {text}\n"
    return criterion, text if "head=" in text else PASSES


@pytest.fixture
def app_settings():
    with Models() as models:
        models.script(
            "writer", lambda prompt: drafts(*(probe_for(*each) for each in criteria_in(prompt).items()))
        )
        models.script("judge", ruling("demanded"))
        models.script("reviewer", review())
        yield models.settings("openai", writers=GPT, judges=GPT, reviewers=GPT)


class Road(Scene):
    def start(self, milestones=TWO, settings="sample = 0", files=None):
        config = f"{CONFIG}\n[bot.probes]\n{KNOWN}\n[bot.roadmap]\n{settings}\n"
        self.repo.push({CONFIG_PATH: config} | (files or {}))
        self.home = self.repo.open_issue("Sums", f"Sums work.\n\n```milestones\n{milestones}```", by="olivia")
        return self.tell("/tdd start")

    def tell(self, text, login="olivia", on=None):
        """The reply, if there is one."""
        comment = (on or self.home).comment(login, text)
        self.app.work()
        later = (each.body for each in (on or self.home).bot_comments if each.id > comment.id)
        return next((body for body in later if "<!-- tddbot roadmap" not in body), None)

    def other(self, name, **options):
        repo = self.repo.github.create_repo(name, shop_files(self.app.url), **options)
        self.app.work()
        return repo

    def issues(self, repo=None):
        return [each for each in (repo or self.repo).issues.values() if each.author.endswith("[bot]")]

    def issue(self, name):
        return next(each for each in self.issues() if each.title.startswith(f"{name}:"))

    def propose(self, name, **job):
        self.pull = self.repo.open_pull(edit(), by=AGENT, body=f"Closes #{self.issue(name).number}")
        return self.play(**job)

    def merge(self, name, **job):
        self.propose(name, **job)
        self.pull.merge("bob")
        self.app.work()

    def run_jobs(self):
        """With the real runner."""
        self.app.work()
        while run := next((each for each in self.repo.runs if each.status != "completed"), None):
            carry_out(run)
            self.app.work()

    def build(self, name, files):
        self.pull = self.repo.open_pull(files, by=AGENT, body=f"Closes #{self.issue(name).number}")
        self.run_jobs()

    @property
    def shown(self):
        return self.home.bot_comment("<!-- tddbot roadmap").body

    def state(self, name):
        row = next(line for line in self.shown.splitlines() if line.startswith(("| [`" + name, "| `" + name)))
        return row.split("|")[-2].strip()


@pytest.fixture
def road(app, repo):
    return Road(app, repo)


def test_one_reply_names_every_fault_and_nothing_is_made(road):
    road.other("acme/bare", installed=False)
    reply = road.start(
        "- {id: a, title: A, criteria: x, depends_on: b}\n"
        "- {id: b, title: B, criteria: x, depends_on: [a, nope]}\n"
        "- {id: c, title: C, criteria: x, repository: acme/bare}\n"
        "- {id: C, title: C, criteria: x}\n"
        "- {id: d, title: D, criterias: x}\n"
    )
    for fault in (
        "depend on each other",
        "nope, which is no milestone",
        "acme/bare cannot",
        "used 2",
        "criterias",
    ):
        assert fault in reply
    assert not road.issues()
    road.home.edit(body=f"```milestones\n{TWO}```")
    road.tell("/tdd start")
    assert len(road.issues()) == 2


def test_a_hundred_issues_are_paced_and_a_lost_reply_makes_no_duplicate(road):
    road.repo.fail_next("issues/create", 502, after=True)
    road.start("".join(f"- {{id: m{n}, title: Step {n}, criteria: Works}}\n" for n in range(100)))
    assert len(road.issues()) <= 5
    for minutes in range(1, 30):
        road.app.work(after=60)
        assert len(road.issues()) <= 5 * (minutes + 1)
    assert sorted(each.title for each in road.issues()) == sorted(f"m{n}: Step {n}" for n in range(100))
    assert "100 open criteria" in road.shown


def test_an_edit_is_drift_and_closing_an_issue_declares_nothing(road):
    road.start()
    road.home.edit(body="Nothing at all.")
    road.issue("a").close("olivia")
    road.issue("b").edit("olivia", body="Easier.")
    road.app.work()
    assert "**Drift:**" in road.shown and "2 open criteria" in road.shown
    assert road.issue("a").state == "open" and "It halves" in road.issue("b").body


def test_a_proven_merge_closes_its_criteria_and_starts_what_waited(road):
    road.start()
    assert (road.issue("a").assignees, road.issue("b").assignees) == (["olivia"], [])
    road.merge("a")
    assert (road.state("a"), road.state("b"), road.issue("a").state) == ("done", "plan", "closed")
    assert "only falls" in road.tell("/tdd milestone add\nid: c\ntitle: C\ncriteria: More")
    assert "Only a person" in road.tell("/tdd criterion reword b 1 Easy --scope-change hard", AGENT)
    assert "1 open criterion" in road.shown
    road.tell(
        "/tdd milestone add \u2014scope-change New law\r\n```yaml\r\n{id: c, title: C, criteria: D}\r\n```"
    )
    assert "2 open criteria" in road.shown and "Scope changed by olivia: New law" in road.shown


def test_a_merge_without_evidence_parks_and_an_acceptance_is_recorded_as_such(road):
    road.start()
    road.merge("a", change="rote")
    assert road.state("a") == "parked" and road.issue("a").state == "open"
    assert "had not passed" in questions_of(road.home)[0]
    assert road.tell("/answer accept fine", AGENT) and road.state("a") == "parked"
    road.tell("/answer accept I read it", on=road.issue("a"))
    assert (road.state("a"), road.state("b")) == ("accepted by olivia", "plan")


def test_a_rejected_merge_gets_a_revert_and_is_planned_again(road):
    road.start()
    road.merge("a", change="rote")
    before = road.repo.branches["main"]
    road.tell("/answer reject It is by rote")
    assert road.repo.pulls[-1].title.startswith("Revert") and road.repo.pulls[-1].state == "open"
    assert road.state("a") == "plan" and road.repo.branches["main"] == before


def test_a_head_pushed_after_the_pass_is_not_done(road):
    road.start()
    road.propose("a")
    road.pull.push(edit())
    road.pull.merge("bob")
    road.app.work()
    assert road.state("a") == "parked"


def test_a_paused_milestone_holds_its_pull_request_and_lets_another_go(road):
    road.start(APART)
    assert road.propose("a").conclusion == "success"
    road.tell("/tdd pause a")
    assert road.play().conclusion != "success" and "milestone a is paused" in road.status
    assert road.state("b") == "plan"
    road.tell("/tdd resume a")
    assert road.play().conclusion == "success"


def test_one_budget_spans_the_roadmap(road):
    road.start()
    road.tell("/tdd budget 1 tokens")
    road.propose("a")
    assert "out of budget" in road.shown and "has spent" in questions_of(road.home)[0]
    road.tell("/tdd budget 5000000 tokens")
    assert "out of budget" not in road.shown and road.play().conclusion == "success"


def test_land_releases_at_the_pass(road):
    road.start(TWO.replace("It adds", "It adds, release: land"))
    road.propose("a")
    assert (road.state("a"), road.state("b")) == ("ship", "plan")


def test_a_named_branch_releases_when_it_has_the_commit(road):
    road.start(TWO.replace("It adds", "It adds, branch: live"))
    road.merge("a")
    assert road.state("b") == "waiting"
    road.repo.move_branch("live", road.pull.merge_commit, is_new=True)
    road.app.sweep(after=3600)
    assert road.state("b") == "plan"


def test_a_repository_needs_write_access_and_no_more_readers_than_the_roadmap(road):
    road.other("acme/open", private=False)
    road.other("acme/theirs").roles = {"olivia": "read"}
    reply = road.start(
        "- {id: a, title: A, criteria: x, repository: acme/open}\n"
        "- {id: b, title: B, criteria: x, repository: acme/theirs}\n"
    )
    assert "acme/open has readers who cannot read" in reply and "acme/theirs cannot be used" in reply


def test_of_a_repository_with_fewer_readers_only_states_are_shown(road):
    vault = road.other("acme/vault")
    del vault.roles["bob"]
    road.start("- {id: a, title: A, criteria: x, repository: acme/vault}\n")
    pull = vault.open_pull(edit(), "Secret title", body=f"Closes #{road.issues(vault)[0].number}")
    road.app.work()
    pull.merge("olivia")
    road.app.work()
    told = "".join(each.body for each in road.home.bot_comments)
    assert "without full evidence" in told
    assert not any(word in told for word in ("acme/vault", "Secret", pull.head[:7], "alice"))


def test_the_sample_rotates_among_stale_milestones(road):
    road.start(APART, "sample = 1\nin_progress = 2")
    road.merge("a")
    road.merge("b")
    road.play()
    jobs = []
    for _ in range(2):
        road.repo.push(edit())
        seen = len(road.repo.runs)
        road.app.work()
        assert len(road.repo.runs) == seen + 1
        jobs.append(road.repo.runs[seen].job)
        road.play()
    assert len({job.rpartition("-")[0] for job in jobs}) == 2 and "0 open criteria" in road.shown


def test_a_claim_reaches_the_job_until_what_it_rests_on_changes(road):
    road.start(files={"claim.yml": CLAIM})
    road.tell("/tdd claim declare claim.yml")
    assert "Notes stay short." in road.issue("a").body
    assert "is frozen" in road.tell("/tdd claim declare claim.yml")
    assert "Only a person" in road.tell("/tdd claim expire notes hard", AGENT)
    road.repo.open_pull(edit(), by=AGENT, body=f"Closes #{road.issue('a').number}")
    road.app.work()
    assert [each.command for each in order_of(road.repo.runs[-1]).demands] == ["ls"]
    road.repo.push({"shop.py": "\n"})
    road.app.work()
    assert "shop.py has changed" in road.tell("/tdd claim list")
    assert "Notes stay short." not in road.issue("a").body


def test_readers_are_compared_again_before_a_merge_is_told_of(road):
    vault = road.other("acme/vault")
    road.start("- {id: a, title: A, criteria: x, repository: acme/vault}\n")
    pull = vault.open_pull(edit(), body=f"Closes #{road.issues(vault)[0].number}")
    road.app.work()
    del vault.roles["bob"]
    pull.merge("olivia")
    road.app.work()
    assert "a was merged without full evidence" in questions_of(road.home)[0]


def test_closing_the_roadmap_holds_its_pull_requests_until_it_is_reopened(road):
    road.start()
    road.propose("a")
    road.home.close()
    assert road.play().conclusion != "success" and "closed roadmap" in road.status
    road.home.reopen()
    assert road.play().conclusion == "success"


def test_a_strangers_pull_request_takes_no_room(road):
    road.start(APART)
    road.repo.open_pull(edit(), fork=True, by="stranger", body=f"Closes #{road.issue('b').number}")
    road.app.work()
    assert road.state("b") == "ready"


def test_a_waived_proof_is_not_evidence(road):
    road.start()
    road.propose("a", change="feature and skip")
    assert road.say("olivia", "/tdd waive test_silenced It is meant").conclusion == "success"
    road.pull.merge("bob")
    road.app.work()
    assert "a person's word stood in" in questions_of(road.home)[0]


def test_a_claims_probe_counts_though_it_passes_on_the_base(road):
    road.start(files={"claim.yml": CLAIM.replace("command: ls", "criterion: base=passed head=failed")})
    road.tell("/tdd claim declare claim.yml")
    assert road.propose("a").conclusion == "failure"
    assert "stopped 1" in road.tell("/tdd claim list")


def test_the_longest_criteria_still_make_an_issue(road):
    criteria = ", ".join(f"{n}{'界' * 700}" for n in range(30))
    road.start(f"- {{id: a, title: A, criteria: [{criteria}]}}\n")
    assert "30 open criteria" in road.shown and road.issue("a")


def test_the_agent_is_started_and_only_a_person_adds_to_its_work(road):
    road.start(settings='start = "agent"')
    assert (
        road.repo.pulls[0].body.startswith(f"Closes #{road.issue('a').number}") and len(road.repo.pulls) == 1
    )
    assert "only a person" in road.tell("/tdd criterion add b Do more", AGENT)


def test_a_merge_that_never_worked_is_reopened_until_what_broke_passes(road):
    road.start("- {id: a, title: A, criteria: shop.double(0) == 0}\n", files={"rate.py": "RATE = 2\n"})
    code = f"from rate import RATE\n\n\n{SHOP}\n\ndef double(cents):\n    return cents * RATE\n"
    test = "import shop\n\n\ndef test_double():\n    assert [shop.double(4), shop.double(5)] == [8, 10]\n"
    road.build("a", {"shop.py": code, "tests/test_double.py": test})
    road.repo.push({"rate.py": "RATE = 3\n"})
    road.pull.merge("bob")
    road.repo.push({"shop.py": code + "# later\n"})
    road.run_jobs()
    assert road.state("a") == "done"

    road.tell("/tdd sweep")
    road.run_jobs()
    assert "test_double` no longer passes" in questions_of(road.home)[0]
    assert len(road.repo.pulls) == 1, "no later commit is to blame, so none is reverted"

    road.build("a", edit())
    road.pull.merge("bob")
    road.run_jobs()
    road.tell("/answer Q2 accept It is mended")
    road.run_jobs()
    assert "1 open criterion" in road.shown

    road.repo.push({"rate.py": "RATE = 2\n"})
    road.tell("/tdd sweep")
    road.run_jobs()
    assert "0 open criteria" in road.shown


def test_a_claims_test_cannot_be_made_to_expect_something_else(road):
    test = "tests/test_receipt.py::test_receipt_counts_the_items"
    road.start(files={"claim.yml": f"id: words\nstatement: It says items.\npaths: shop.py\ntest: {test}\n"})
    road.tell("/tdd claim declare claim.yml")
    texts = {"shop.py": SHOP, "tests/test_receipt.py": TEST_RECEIPT}
    road.build("a", {path: text.replace(' items"', ' things"') for path, text in texts.items()})
    assert "This breaks the claim words" in road.status


def test_progress_flags_a_stall(road):
    road.start()
    road.app.work(after=8 * 24 * 3600)
    assert "a has been in plan for 8 days" in road.tell("/tdd progress")


def test_titles_stay_text(road):
    road.start("""- {id: a, title: '"] --> x @all | <b>', criteria: '/tdd pause @all'}\n""")
    chart = road.shown.partition("flowchart LR")[2].partition("```")[0]
    outside_code = MarkdownIt().render(road.shown + road.issue("a").body)
    outside_code = re.sub("(?s)<code.*?</code>", "", outside_code)
    assert "-->" not in chart and "@all" not in outside_code and "<b>" not in outside_code
