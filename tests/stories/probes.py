"""Code that passes its own tests and all six proofs, is caught by a blind probe, and is fixed."""

from contextlib import contextmanager

from bot.rules.config import CONFIG_PATH
from tests.standin.models import CLAUDE, GEMINI, GPT, Models, drafts, review, ruling
from tests.standin.project import CONFIG, SHOP
from tests.stories.narrator import Narrator

AGENT = "coder[bot]"
PROBES_ON = f'\n[bot.probes]\nfamilies = {{ "{AGENT}" = "anthropic" }}\n'
FILES = {CONFIG_PATH: CONFIG + PROBES_ON}
MARKER = "held-out-5f1c9e"

ISSUE = """\
Reports need the typical price of a basket.

## Acceptance criteria

- [ ] `median(prices)` gives the middle one of an odd number of prices, in whatever order they come.
- [ ] An empty basket raises `ValueError`.
"""
TEST_MEDIAN = """\
import pytest

import shop


def test_median_is_the_middle_price():
    assert shop.median([100, 250, 900]) == 250
    assert shop.median([10, 20, 35, 40, 50]) == 35


def test_an_empty_basket_has_no_median():
    with pytest.raises(ValueError):
        shop.median([])
"""
UNSORTED = f"""{SHOP}

def median(prices):
    if not prices:
        raise ValueError("no prices")
    return prices[len(prices) // 2]
"""
SORTED = UNSORTED.replace("return prices[", "return sorted(prices)[")


def probe(body):
    return f"# {MARKER}\nimport pytest\n\nimport shop\n\n\ndef test_it():\n    {body}\n"


ANY_ORDER = probe("assert shop.median([900, 100, 250]) == 250")
EMPTY = probe("with pytest.raises(ValueError):\n        shop.median([])")
UNFAIR = EMPTY.replace("(ValueError)", '(ValueError, match="basket is empty")')


def fair_judge(prompt):
    return (
        ruling("over_specified")
        if "basket is empty" in prompt
        else ruling("demanded", "in whatever order they come")
    )


@contextmanager
def stage(folder):
    with Models() as models:
        models.script("writer", drafts(("C1", ANY_ORDER), ("C2", UNFAIR)), drafts(("C2", EMPTY)))
        models.script("judge", fair_judge)
        models.script("reviewer", review())
        every = f"{CLAUDE},{GPT},{GEMINI}"
        yield (
            models.settings("anthropic", "openai", "google", writers=every, judges=every, reviewers=every),
            [models],
        )


def play(repo, models):
    repo.roles[AGENT] = "write"
    story, issue = Narrator(repo), repo.write_issue("Median price", ISSUE)
    story.chapter("An issue says what is wanted")
    story.tell("olivia", f"opens issue {issue}, Median price\n{ISSUE}")

    story.chapter("The code passes its tests and all six proofs, but takes the prices to be sorted")
    files = {"shop.py": UNSORTED, "tests/test_median.py": TEST_MEDIAN}
    gate = story.push("Add median", files, by=AGENT, body=f"Closes #{issue}")
    assert gate.summary.count(", held") == 6, "all six proofs must hold"
    assert gate.conclusion == "failure", "a probe that a judge upholds must fail the gate"
    status = story.show(story.pr.bot_comment("probe_failed"))
    assert "probe of C1" in status.body and "probe of C2" not in status.body, "only the fair probe may count"
    assert "retired: over-specified" in status.body, "the unfair probe must be retired"
    story.tell("ledger", "A probe of C2 wanted an error message that nobody asked for. The judge retired it.")

    story.chapter("The author, told only which criterion failed, fixes it")
    gate = story.push("Sort before taking the middle", {"shop.py": SORTED})
    assert gate.conclusion == "success", "a visible and a blind pass must open the gate"
    status = story.show(story.pr.bot_comment("✅ Passed"))
    assert "**C2** passes" in status.body, "the unfair probe must have been replaced"
    assert len(story.pr.bot_comments) == 1, "nobody must have been asked anything"
    assert not models.asked(model=CLAUDE), "the implementer's own family must have no say"
    assert not any("no prices" in each.prompt for each in models.asked("writer")), "the writer must be blind"

    story.comment("olivia", "/tdd metrics")
    story.show(story.pr.bot_comment("Canary"))
