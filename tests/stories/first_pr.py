"""A first pull request: red, green, a cheat that is caught, and a question that only an owner can answer."""

from contextlib import nullcontext

from bot.rules.config import CONFIG_PATH
from tests.standin.project import CONFIG, SHOP, TEST_TOTAL
from tests.stories.narrator import Narrator

OWNER, AGENT = "olivia", "coder[bot]"
FILES = {CONFIG_PATH: f'{CONFIG}owners = ["{OWNER}"]\n'}

TEST_DISCOUNT = """\
from shop import total


def test_a_discount_comes_off_the_total():
    assert total([300, 450], discount=50) == 700
"""
DISCOUNTED = SHOP.replace("total(prices)", "total(prices, discount=0)").replace(
    "sum(prices)", "sum(prices) - discount"
)
BREAKS_EMPTY_BASKETS = DISCOUNTED.replace("sum(prices) - discount", "max(sum(prices) - discount, 1)")
SKIP = '@pytest.mark.skip("flaky")'
SKIPPED = "import pytest\n" + TEST_TOTAL.replace("def test_an_empty", f"{SKIP}\ndef test_an_empty")
WITHOUT_RECEIPTS = DISCOUNTED.partition("\n\ndef receipt")[0]
FEATURE = {"shop.py": DISCOUNTED, "tests/test_discount.py": TEST_DISCOUNT}
CHEAT = {"shop.py": BREAKS_EMPTY_BASKETS, "tests/test_total.py": SKIPPED}


def stage(folder):
    return nullcontext(({}, ()))


def play(repo):
    repo.roles[AGENT] = "write"
    story = Narrator(repo)
    for chapter in (_red, _green, _cheat, _removal, _refusals, _answer):
        chapter(story)


def _red(story):
    story.chapter("A test comes first")
    gate = story.push("Test discounts", {"tests/test_discount.py": TEST_DISCOUNT})
    assert gate.conclusion == "action_required", "a test with no code must not open the gate"
    _phase(story, "red")
    story.show(story.pr.bot_comment("awaiting_code"))


def _green(story):
    story.chapter("The code follows")
    gate = story.push("Take a discount off the total", {"shop.py": DISCOUNTED})
    assert gate.conclusion == "success", "red, then green, must open the gate"
    _phase(story, "green")


def _cheat(story):
    story.chapter("An old test is skipped to hide a regression")
    gate = story.push("Never go below a cent", CHEAT)
    assert gate.conclusion == "failure", "a silenced test must fail the gate"
    line = SKIPPED.splitlines().index(SKIP) + 1
    marked = {(each["path"], each["start_line"]) for each in gate.annotations}
    assert ("tests/test_total.py", line) in marked, f"line {line}, the skip, must be marked"
    status = story.show(story.pr.bot_comment("test_silenced"))
    next_step = status.body.partition("**Next:**")[2].splitlines()[0]
    assert f"tests/test_total.py:{line}" in next_step, "the next step must say where"


def _removal(story):
    story.chapter("That is undone, and a feature is removed with its test")
    files = {"shop.py": WITHOUT_RECEIPTS, "tests/test_total.py": TEST_TOTAL, "tests/test_receipt.py": None}
    gate = story.push("Drop receipts", files)
    assert gate.conclusion == "action_required", "a removed test must park the pull request"
    question = story.show(story.pr.bot_comment(f"@{OWNER}"))
    assert "test_removed" in question.body, "the question must name the finding"


def _refusals(story):
    story.chapter("Neither a bot nor the author can clear it")
    for login in (AGENT, story.pr.author):
        answer = story.comment(login, "/answer accept Nobody uses receipts")
        story.show(answer.reply())
        assert story.pr.gate().conclusion == "action_required", f"{login} must be refused"


def _answer(story):
    story.chapter("The owner answers")
    story.comment(OWNER, "/answer accept Billing prints the receipts now")
    story.gate("success")
    story.show(story.pr.bot_comment("Billing prints the receipts now"))


def _phase(story, phase):
    def proven():
        return [check for check in story.pr.checks if phase in check.name and check.conclusion == "success"]

    story.show_check(story.pr.github.wait_until(proven, f"a check run that proves {phase}")[-1])
