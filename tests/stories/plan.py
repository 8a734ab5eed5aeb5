"""A plan with all four kinds of cycle, a blocker that is answered from a phone, and a force-push."""

import json
import re
from contextlib import closing, contextmanager

from bot.rules.config import CONFIG_PATH
from tests.standin.ntfy import Ntfy
from tests.standin.project import CONFIG, SHOP
from tests.stories.narrator import Narrator

OWNER, AGENT = "olivia", "coder[bot]"
PROJECT = '[project.shop]\nroot = "."\nadapter = "pytest"\nlint = ["python3 -m compileall -q shop.py"]\n'
FILES = {CONFIG_PATH: f'{PROJECT}\n{CONFIG}owners = ["{OWNER}"]\nwake = "@coder please go on"\n'}

PLAN = """\
---
cycles:
  - {n: 1, project: shop, title: Add VAT, test: "tests/test_vat.py::test_adds_vat"}
  - {n: 2, project: shop, title: Pin the receipt, pin_cycle: true, test: "tests/test_pin.py::test_no_items"}
  - n: 3
    project: shop
    title: Net prices, and their label
    contract_cycle: true
    tests: ["tests/test_net.py::test_takes_vat_off", "tests/test_net.py::test_label"]
  - {n: 4, project: shop, title: Name the rate, refactor_cycle: true}
---
Prices are shown with VAT.
"""
TEST_VAT = """\
import shop


def test_adds_vat():
    assert shop.gross(100) == 120
    assert shop.gross(55) == 66
"""
TEST_PIN = 'import shop\n\n\ndef test_no_items():\n    assert shop.receipt([]) == "0 items"\n'
TEST_NET = """\
import shop


def test_takes_vat_off():
    assert shop.net(120) == 100
    assert shop.net(67) == 55


def test_label():
    assert shop.label(120) == "100 net"
"""
GROSS = SHOP + "\n\ndef gross(cents):\n    return cents * 120 // 100\n"
NET = GROSS + "\n\ndef net(cents):\n    return cents * 100 // 120\n"
NET += '\n\ndef label(cents):\n    return f"{net(cents)} net"\n'
NAMED = "WITH_VAT = 120\n\n\n" + NET.replace("120", "WITH_VAT")
TESTS = {"tests/test_vat.py": TEST_VAT, "tests/test_pin.py": TEST_PIN, "tests/test_net.py": TEST_NET}


@contextmanager
def stage(folder):
    with closing(Ntfy(folder)) as ntfy:
        yield {"phones": ntfy.phones(OWNER)}, [ntfy]


def play(repo, ntfy):
    repo.roles[AGENT] = "write"
    story = Narrator(repo)
    _standard(story)
    _pin_and_contract(story)
    _blocker(story, ntfy)
    _force_push(story)
    _refactor(story)


def step_of(gate):
    told = json.loads(gate.text.strip("`json\n"))
    return told["run"].get("cycle"), told["run"].get("phase"), told["next_action"]["verb"]


def _standard(story):
    story.chapter("The description names a plan, and its first test is red")
    files = {"plan.md": PLAN, "tests/test_vat.py": TEST_VAT}
    gate = story.push("Test VAT", files, by=AGENT, body="Adds VAT.\n\nPlan: plan.md")
    assert step_of(gate) == (1, "AWAITING_IMPL", "write_implementation"), "a red target waits for its code"
    story.show_check(story.pr.check("tdd / cycle 1 red"))
    story.show(story.pr.bot_comment("awaiting_implementation"))

    story.chapter("The code makes it green")
    gate = story.push("Add VAT", {"shop.py": GROSS})
    assert step_of(gate) == (1, "AWAITING_REFACTOR", "refactor_or_advance"), "green leaves room to refactor"


def _pin_and_contract(story):
    story.chapter("One push closes that cycle, pins the receipt and turns a contract red")
    gate = story.push("Pin receipts, and test net prices", {path: TESTS[path] for path in list(TESTS)[1:]})
    assert step_of(gate) == (3, "AWAITING_IMPL", "write_implementation"), "a push goes as far as it proves"
    story.show_check(story.pr.check("tdd / cycle 2 pin"))


def _blocker(story, ntfy):
    story.chapter("The agent is stuck, and the owner answers from her phone")
    story.comment(AGENT, '/tdd blocker --kind plan_defect --detail "Do net prices round up or down?"')
    (alert,) = story.pr.github.wait_until(lambda: ntfy.received(OWNER), "a notification")
    story.tell("phone", f"{alert['title']}\n{alert['message']}")
    assert step_of(story.gate())[2] == "blocked", "a blocker must park the pull request"
    number, comment = map(int, re.search(r"/pull/(\d+)#issuecomment-(\d+)$", alert["click"]).groups())
    (opened,) = [pull for pull in story.pr.repo.pulls if pull.number == number]
    story.show(next(each for each in opened.comments if each.id == comment))
    reply = re.search(r"^/answer .*", alert["message"], re.M)[0].strip()
    story.show(opened.comment(OWNER, reply.replace("WORDS", "Down, to a whole cent")))
    story.show(story.pr.bot_comment("@coder please go on"))
    assert "Down, to a whole cent" in story.gate().text, "the envelope must carry the answer"


def _force_push(story):
    story.chapter("The base moves, and the agent squashes its work onto it")
    base = story.pr.repo.push({"NEWS.md": "Prices will show VAT.\n"}, "Announce VAT")
    gate = story.push("Add VAT and net prices", {"plan.md": PLAN, "shop.py": NET} | TESTS, onto=base)
    assert step_of(gate) == (3, "AWAITING_REFACTOR", "refactor_or_advance"), "what is proven must stay so"
    assert "red_first_violation" not in gate.summary, "the ledger must remember that red came first"
    story.comment(AGENT, "/tdd advance")
    story.pr.github.wait_until(lambda: step_of(story.pr.gate())[0] == 4, "cycle 3 to close")
    story.gate()


def _refactor(story):
    story.chapter("The refactoring ends the plan")
    gate = story.push("Name the rate", {"shop.py": NAMED})
    assert (gate.conclusion, step_of(gate)[2]) == ("success", "complete"), "a finished plan opens the gate"
    story.show(story.pr.bot_comment("4 of 4 cycles done"))
    story.comment(OWNER, "/tdd log")
    story.show(story.pr.bot_comment("Friction log"))
