"""What the App writes stays within GitHub's limits, and other people's text stays text."""

import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.github.markdown import prose
from bot.github.rendering import render
from bot.github.views import View
from bot.rules.commands import commands_in
from bot.rules.effects import Reply
from bot.rules.findings import Code
from bot.rules.people import Actor
from bot.rules.questions import Addressed, Answered, Asked
from bot.rules.records import Entry
from bot.rules.referee.events import Judged, Observed, Opened, Pull
from bot.rules.referee.fold import fold
from bot.rules.verdict import Judgement, Located, ProofResult, ProvenPhase

URL = "https://github.example/acme/shop"
FAILS = Code("new_test_fails", "fail", "", "Make it pass.", "green")
PULL = Pull(number=7, head="a" * 40, base_branch="main", default_branch="main", author="alice")


def shown(judgement, *events, pull=PULL):
    opening = (Observed(pull=pull), Opened(job="j"), Judged(job="j", judgement=judgement))
    entries = [Entry(1_800_000_000, event) for event in (*opening, *events)]
    return View(fold(entries), pull, URL)


def envelope_in(comment):
    return json.loads(re.search(r"^<!-- tddbot envelope (.*) -->$", comment, re.M)[1])


def test_two_thousand_failures_fit_and_the_totals_stay():
    names = [f"test_{'界' * 40}_{number}" for number in range(2000)]
    findings = [
        FAILS.finding(f"{name} fails.", test=name, path="t.py", line=1, detail="界" * 9000) for name in names
    ]
    red = ProvenPhase(
        phase="red", summary="2,000 fail.", tests=[Located(test=name, path="t.py") for name in names]
    )
    view = shown(Judgement(findings=findings, phases=[red]))
    gate, comment, phase = view.gate(), view.status_comment(), view.phase("red")

    assert max(len(text.encode()) for text in (gate.summary, gate.text, comment, phase.summary)) < 65_000
    assert (gate.conclusion, gate.title, len(gate.annotations)) == ("failure", "2,000 problems to fix", 50)
    for text in (gate.summary, comment):
        assert f"Left out: {2000 - text.count('- ❌'):,} of 2,000 findings" in text
    assert "Left out: 1,950 of 2,000 tests" in phase.summary
    result = envelope_in(comment)["result"]
    assert len(result["findings"]) + result["findings_left_out"] == 2000


def test_one_enormous_finding_is_still_shown():
    huge = "😀`@" * 100_000
    view = shown(Judgement(findings=[FAILS.finding(huge, fix=huge, path=huge, test=huge, detail=huge)]))
    for text in (view.gate().summary, view.status_comment()):
        assert len(text.encode()) < 65_000
        assert "`new_test_fails`" in text


def test_ordinary_words_are_left_as_they_are_and_names_become_code():
    assert (
        prose("It's 50% (a/b), isn't it? Run `tddbot check`.")
        == "It's 50% (a/b), isn't it? Run `tddbot check`."
    )
    assert prose("See test_x[a], @bob and #12.") == "See `test_x[a]`, `@bob` and `#12`."


HOSTILE = [
    *(
        "@evil",
        "#123",
        "GH-1",
        "https://evil.example",
        "www.evil.example",
        "[x](evil)",
        "![x](evil)",
        "<img src=x>",
    ),
    *(
        "</details>",
        "-->",
        "<!--",
        "`",
        "``",
        "```",
        "~~~",
        "\\",
        "&#64;evil",
        "/tdd trust",
        "/answer accept",
    ),
    *(
        "\n",
        "\n\n",
        "\r",
        "\u2028",
        " ",
        "    ",
        "# ",
        "- ",
        "1. ",
        "> ",
        "===",
        "**",
        "(",
        ")",
        '"',
        ":",
        "..",
        "x",
    ),
]
OWN_HTML = re.compile(
    r"\s*(</?(details|sub)>(<summary>[\w ]+</summary>)?|<!-- tddbot envelope [^<>]* -->)\s*"
)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(HOSTILE), min_size=1, max_size=8).map("".join))
def test_no_text_can_mention_link_inject_or_command(text):
    found = FAILS.finding(text, fix=text, path=text, test=text, detail=text)
    asks = found.model_copy(update={"severity": "ask", "key": "other"})
    judgement = Judgement(
        findings=[found, found.model_copy(update={"fix": f"{text} "}), asks],
        proofs=[ProofResult(proof="red", status="held", summary=text)],
        phases=[ProvenPhase(phase="red", summary=text, tests=[Located(test=text, path=text)])],
    )
    view = shown(
        judgement,
        Asked(number=1, findings=[asks]),
        Answered(number=1, by="bob", words=text, choice="accept"),
        Asked(number=2, text=text, by="coder[bot]"),
        Addressed(number=2, logins=()),
        pull=PULL.model_copy(update={"base_branch": text}),
    )
    written = [
        *(view.status_comment(), view.gate().summary, view.gate().text, view.phase("red").summary),
        *map(view.question_comment, view.state.questions.values()),
        render("reply", reply=Reply(said="1", to=Actor(login="x[bot]", bot=True), paragraphs=[text])),
    ]
    for markdown in written:
        assert commands_in(markdown) == []
        blocks = MarkdownIt().parse(markdown)
        for token in [*blocks, *(part for block in blocks for part in block.children or ())]:
            assert token.type != "image"
            assert token.type != "link_open" or token.attrs["href"].startswith(f"{URL}/")
            assert not token.type.startswith("html") or OWN_HTML.fullmatch(token.content)
            assert token.type != "text" or not re.search(r"@|#\d|\bGH-\d|://|www\.", token.content)
    assert envelope_in(written[0])["result"]["verdict"] == "fail"
