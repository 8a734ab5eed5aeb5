import random
import unicodedata

import pytest

from bot.rules.probes.budget import Spending, used
from bot.rules.probes.criteria import criteria_in, issues_closed_by
from bot.rules.probes.families import families_marked

LISTED = """\
Why we want it:
- Not a criterion.

<!-- ## Requirements
- Hidden. -->
### Acceptance criteria:
Each of these must hold.

1. [x] A café's `total` is rounded
   to a cent.
2. It takes:
   - lists

#### Errors
- Bad input raises.

### Notes
- Not one either.
"""
ITEMS = ("A café's `total` is rounded\n   to a cent.", "It takes:\n   - lists", "Bad input raises.")


@pytest.mark.parametrize(
    "body",
    [
        LISTED,
        LISTED.replace("\n", " \r\n"),
        "\ufeff" + unicodedata.normalize("NFD", LISTED),
        LISTED.replace("[x]", "[ ]"),
    ],
)
def test_the_items_under_the_heading_are_the_criteria_however_they_were_saved(body):
    assert criteria_in("Totals", body) == ITEMS


def test_a_bold_line_serves_as_the_heading():
    assert criteria_in("T", "Intro.\n**Done when**\n- It adds.\n\nAlso:\n- Not this.") == ("It adds.",)


def test_with_no_such_list_the_whole_text_is_one_criterion():
    assert criteria_in("Round", "- [X] Up\r\n\r\n\r\n<!-- template -->Please.") == (
        "Round\n\n- [ ] Up\n\nPlease.",
    )
    assert criteria_in("Round", "") == ("Round",)


def test_any_text_gives_criteria_that_are_not_empty():
    chance = random.Random(2)
    pieces = [
        "## Criteria",
        "**Requirements**",
        "- a",
        "-",
        "1. [ ] b",
        "> - c",
        "```",
        "<!--",
        "-->",
        "",
        "  d",
        "#",
    ]
    for _ in range(1000):
        assert all(criteria_in("Title", "\n".join(chance.choices(pieces, k=chance.randrange(10)))) or [False])


def test_only_closing_keywords_in_prose_about_this_repository_link_an_issue():
    text = "Fixes #1, see #2.\nCLOSES: Acme/Shop#3 and resolved https://github.com/acme/shop/issues/4\n"
    text += "closes other/repo#5 `fixes #6` prefixes #7\n<!-- Closes #8 -->\n\n```\nfixes #9\n```\nfix #1"
    assert issues_closed_by(text, "acme/shop") == [1, 3, 4]


def test_marks_name_families():
    marks = [
        "Claude <NOREPLY@anthropic.com>",
        "aider (gemini/gemini-2.5-pro) <aider@aider.chat>",
        "Claude Monet <c@m.fr>",
    ]
    assert (families_marked(marks), families_marked(marks[2:])) == ({"anthropic", "google"}, set())


def test_overlapping_work_counts_once_and_waiting_not_at_all():
    spans = [[(0, 60), (30, 90)], [(40, 50), (6000, 6030)]]
    assert used(Spending(spans=each) for each in spans).minutes == 2
    assert used([Spending(spans=spans[0])], since=60).minutes == 0.5
