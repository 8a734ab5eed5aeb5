from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.rules.commands import commands_in, may_hold_commands
from bot.rules.pull.conversation import TABLE

ADVANCE = [("advance", [])]
RETRY = [("advance", ["--retry"])]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("/tdd advance\r\n\r\nTests are in.", ADVANCE),
        ("/Tdd Advance", ADVANCE),
        ("/tdd advance. ", ADVANCE),
        ("\ufeff /tdd\u00a0advance\u200b", ADVANCE),
        ("/tdd advance\nlooks god", ADVANCE),
        ("/tdd advance \u2014retry", RETRY),
        ("/tdd advance \u2013Retry.", RETRY),
        ("/tdd advance “--retry”", RETRY),
        ("Looks fine.\n/tdd advance", ADVANCE),
        ("- one\n- two\n/tdd advance", ADVANCE),
        ("/tdd advance\n-- \nBob", ADVANCE),
        ("```\ncode\n```\n/tdd advance", ADVANCE),
        ("On Monday, Bob wrote:\n> /tdd trust\n\n/tdd advance", ADVANCE),
        ("/tdd advance\n\n-----Original Message-----\n/tdd trust", ADVANCE),
        ("/tdd advance\n____________\nFrom: Bob\nSent: Monday\n\n/tdd trust", ADVANCE),
        ("/tdd advance\n\nOn Monday, Bob\n<***@***.***> wrote:\n\n/tdd trust", ADVANCE),
        ("/tdd status\n/TDD ADVANCE", [("status", []), *ADVANCE]),
        ("/tdd", [("", [])]),
        ("> /tdd advance\n\nWhy did this not work?", []),
        ("Next, type:\n```\n/tdd advance\n```\nand wait.", []),
        ("Next, type:\n~~~\n/tdd advance\n~~~\nand wait.", []),
        ("````\n```\n/tdd advance\n```\n````", []),
        ("```\n/tdd advance", []),
        ("`/tdd advance`", []),
        ("Type `this\n/tdd advance\n` next.", []),
        ("    /tdd advance", []),
        ("<!--\n/tdd advance\n-->", []),
        ("Hi <!--\n/tdd advance\n--> there", []),
        ("<pre>\n\n/tdd advance\n</pre>", []),
        ("&#xe000;2&#xe000;\n```\n/tdd advance\n```", []),
        ("Try /tdd advance", []),
        ("/tddbot/README.md is wrong", []),
        ("/tdd/docs is the folder", []),
        ("/answers are below", []),
    ],
)
def test_commands_are_found_only_in_the_writers_own_prose(comment, expected):
    assert [(typed.name, typed.words) for typed in commands_in(comment)] == expected


@pytest.mark.parametrize(
    ("comment", "text"),
    [
        ("/Answer Use “EUR” \u2014 Always", "Use “EUR” \u2014 Always"),
        ("/answer\r\nOne\r\n\r\nTwo\r\n", "One\n\nTwo"),
        ("/answer Use this:\n```\n/tdd a & b\n```", "Use this:\n```\n/tdd a & b\n```"),
        ("/answer Yes\n\nSent from my iPhone", "Yes"),
        ("/answer Yes\r\n\r\nOn Mon, 4 Jan, tddbot[bot] <\r\n***@***.***> wrote:\r\n\r\n> Q1", "Yes"),
        ("/answer Yes\n/tdd status", "Yes"),
    ],
)
def test_free_text_is_kept_as_typed_without_the_mail_around_it(comment, text):
    assert commands_in(comment)[0].text == text


def test_a_command_right_under_a_quote_is_told_apart():
    assert [typed.under_quote for typed in commands_in("> Q1\n/answer yes\n\n/answer no")] == [True, False]


fragments = st.sampled_from(
    ["/tdd advance", "/answer é", "```", "~~~", "> ", "`", "<!--", "-->", "- ", "    ", "\n", "\n\n"]
)
comments = st.lists(fragments | st.text(st.characters(exclude_characters="\r"), max_size=4), max_size=12).map(
    "".join
)


@seeded
@given(comments)
def test_line_ends_change_nothing_and_the_quick_test_misses_nothing(comment):
    found = commands_in(comment)
    assert commands_in(comment.replace("\n", "\r\n")) == found
    assert may_hold_commands(comment) or not found


@seeded
@given(comments)
def test_a_comment_that_is_quoted_or_fenced_gives_no_command(comment):
    assert commands_in("\n".join(f"> {line}" for line in comment.split("\n"))) == []
    assert commands_in(f"{'~' * 50}\n{comment}\n{'~' * 50}") == []


def test_the_manual_lists_every_command_and_who_may_give_it():
    manual = (Path(__file__).parents[2] / "docs/pull-requests.md").read_text().partition("## Questions")[0]
    for page in ("plans.md", "probes.md", "run.md"):
        text = (Path(__file__).parents[2] / "docs" / page).read_text()
        manual += text.partition("## Commands")[2].partition("\n## ")[0]
    rows = [line.split("|") for line in manual.splitlines() if line.startswith("| `/")]
    listed = {commands_in(row[1].strip(" `"))[0].name: row[3].strip() == "yes" for row in rows}
    assert listed == {command.name: command.needs_person for command in TABLE.commands}
