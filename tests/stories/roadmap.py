"""Four milestones over two repositories: scheduled, parked, broken and mended, until no criterion is open."""

from contextlib import contextmanager

from bot.rules.config import CONFIG_PATH
from tests.standin.models import GPT, Models, criteria_in, drafts, review
from tests.standin.project import CONFIG, SHOP, shop_files
from tests.stories.narrator import Narrator

OWNER = "olivia"
SETTINGS = '[bot.probes]\nfamilies = { alice = "human" }\n[bot.roadmap]\nsample = 0\n'
CLAIM = """\
id: full-vat
statement: VAT is 20% of any price, however large.
paths: shop.py
command: python3 -c "import shop; assert shop.gross(90000) == 108000"
"""
FILES = {CONFIG_PATH: CONFIG + SETTINGS, "claims/full-vat.yml": CLAIM}

OUTCOME = """\
Customers see prices with VAT, and can pay them at the till.

```milestones
- {id: change, title: Give change, repository: acme/till, size: 3, criteria: Change is what is left over}
- {id: tip, title: Add a tip, repository: acme/till, depends_on: change, criteria: A tip is a tenth}
- {id: vat, title: Add VAT, criteria: VAT is a fifth of the price}
- {id: sale, title: Hold a sale, depends_on: vat, criteria: A sale halves the gross price}
```
"""
LATE = "A tip is rounded down"
PROBED = {
    "VAT is a fifth of the price": "gross(50000) == 60000",
    "A sale halves the gross price": "on_sale(200) == 120",
    "Change is what is left over": "change(70, 100) == 30",
    "A tip is a tenth": "tip(700) == 70",
    LATE: "tip(99) == 9",
}
GROSS = "\n\ndef gross(cents):\n    return cents * 120 // 100\n"
CAPPED = "\n\ndef gross(cents):\n    return cents + min(cents // 5, 2000)\n"
SALE = "\n\ndef on_sale(cents):\n    return gross(cents) // 2\n"
CHANGE = "\n\ndef change(price, paid):\n    return paid - price\n"
TIP = "\n\ndef tip(cents):\n    return cents // 10\n"


def written(name, *checks):
    lines = "".join(f"    assert shop.{check}\n" for check in checks)
    return f"import shop\n\n\ndef test_{name}():\n{lines}"


def writer(prompt):
    return drafts(*((id, written("blind", PROBED[text])) for id, text in criteria_in(prompt).items()))


@contextmanager
def stage(folder):
    with Models() as models:
        models.script("writer", writer)
        models.script("reviewer", review())
        yield models.settings("openai", writers=GPT, judges=GPT, reviewers=GPT), []


class Story(Narrator):
    def __init__(self, shop):
        super().__init__(shop)
        self.shop, self.github = shop, shop.github
        self.till = shop.github.create_repo("acme/till", shop_files(shop.github.server.url) | FILES)
        self.till.open_issue("Hello", "").comment(OWNER, "/tdd help").reply()  # so the App has met it
        self.roadmap = shop.open_issue("Prices with VAT", OUTCOME, by=OWNER)

    def say(self, text, reply=None):
        comment = self.show(self.roadmap.comment(OWNER, text))
        return self.show(self.roadmap.bot_comment(reply)) if reply else comment.reaction()

    def issue(self, name):
        def found():
            every = (*self.shop.issues.values(), *self.till.issues.values())
            return next((each for each in every if each.title.startswith(f"{name}:")), None)

        return self.github.wait_until(found, f"the issue of {name}")

    def started(self, name):
        self.github.wait_until(lambda: self.issue(name).assignees, f"{name} to be started")
        self.tell("tddbot[bot]", f"assigns {name} to {self.issue(name).assignees[0]}")

    def propose(self, name, code, *checks):
        issue = self.issue(name)
        self.pr = issue.repo.open_pull(
            {"shop.py": SHOP + code, f"tests/test_{name}.py": written(name, *checks)},
            body=f"Closes #{issue.number}",
        )
        self.tell("alice", f"opens a pull request for {name}")
        return self.gate()

    def merge(self, left):
        assert self.pr.gate().conclusion == "success", "its tests, a judge and blind probes must pass"
        self.pr.merge("bob")
        self.tell("bob", "merges it")
        self.count(left)

    def count(self, left):
        headline = self.roadmap.bot_comment(f" {left} open criteri").body.partition("\n")[0]
        self.tell("roadmap", headline.lstrip("# "))


def play(repo):
    story = Story(repo)
    for chapter in (_start, _late_criterion, _parking, _regression, _claim, _finish):
        chapter(story)


def _start(story):
    story.chapter("An outcome is frozen, and the best milestone starts")
    story.tell(OWNER, f"opens an issue\n{OUTCOME}")
    story.say("/tdd start")
    story.started("vat")
    schedule = story.say("/tdd schedule", "### Schedule").body
    assert "at most 1: vat" in schedule and not story.issue("change").assignees, "one goes at a time"
    story.propose("vat", GROSS, "gross(150) == 180", "gross(55) == 66")
    story.merge(left=3)
    story.started("sale")


def _late_criterion(story):
    story.chapter("A late criterion is refused, and then admitted with a reason")
    story.say(f"/tdd criterion add tip {LATE}", "the count only falls")
    story.say(f"/tdd criterion add tip {LATE} --scope-change Tills hold no half cents")
    story.count(4)


def _parking(story):
    story.chapter("One milestone is parked, and another goes ahead")
    story.say("/tdd ask sale Is the sale still on?", "**Q1:**")
    story.started("change")
    story.propose("change", CHANGE, "change(30, 50) == 20", "change(15, 100) == 85")
    story.merge(left=3)
    story.started("tip")
    story.say("/answer Yes, from Monday")


def _regression(story):
    story.chapter("A later merge breaks a done milestone, and is caught")
    culprit = story.shop.open_pull({"shop.py": SHOP + CAPPED}, "Cap VAT")
    culprit.merge(OWNER)
    story.shop.push({"NEWS.md": "VAT is shown.\n"})
    story.tell(
        OWNER, f"merges pull request {culprit.number}, Cap VAT, past the gate. Its old tests still pass."
    )
    question = story.say("/tdd sweep", "is broken now").body
    revert = story.shop.pulls[-1]
    assert f"began with pull request {culprit.number} " in question and revert.title.startswith("Revert")
    story.count(4)
    story.github.wait_until(lambda: story.issue("vat").state == "open", "vat to be reopened")
    revert.merge("bob")
    story.tell("bob", f'merges pull request {revert.number}, "{revert.title}"')
    story.say("/tdd sweep")
    story.count(3)


def _claim(story):
    story.chapter("The lesson becomes a claim, which stops a repeat")
    story.say("/tdd claim declare claims/full-vat.yml")
    story.github.wait_until(lambda: "however large" in story.issue("sale").body, "sale to be told")
    gate = story.propose("sale", CAPPED + SALE, "on_sale(100) == 60", "on_sale(55) == 33")
    assert gate.conclusion == "failure" and "claim_broken" in gate.summary, "the claim must stop it"
    story.show(story.pr.bot_comment("claim_broken"))
    story.push("Leave VAT alone", {"shop.py": SHOP + GROSS + SALE})
    story.merge(left=2)
    assert "stopped 1" in story.say("/tdd claim list", "### Claims").body


def _finish(story):
    story.chapter("The count reaches zero")
    story.propose("tip", CHANGE + TIP, "tip(500) == 50", "tip(38) == 3")
    story.merge(left=0)
    story.show(story.roadmap.bot_comment("4 of 4 milestones done"))
    story.github.wait_until(lambda: story.issue("vat").state == "closed", "every issue to be closed")
    story.say("/tdd progress", "### Progress")
