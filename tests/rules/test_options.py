import random

import pytest

from bot.rules.options import Options, options_in

VALUED, FLAGS = ["reason", "cycle"], ["unblock"]


@pytest.mark.parametrize(
    ("typed", "text", "given"),
    [
        ("Too hard", "Too hard", {}),
        ('--reason "two words"', "", {"reason": "two words"}),
        ("\u2014Reason “two words” \u2013unblock", "", {"reason": "two words", "unblock": ""}),
        ("--reason=it's not 'done' yet --cycle 2", "", {"reason": "it's not 'done' yet", "cycle": "2"}),
        ('--reason "needs --cycle 3"', "", {"reason": "needs --cycle 3"}),
        ("--cycle 2 pip lacks --user \u2014sadly", "pip lacks --user \u2014sadly", {"cycle": "2"}),
        ('"A" and "B" differ\nover lines', '"A" and "B" differ\nover lines', {}),
        ("--unblock It is back", "It is back", {"unblock": ""}),
    ],
)
def test_options_are_found_and_free_text_is_kept(typed, text, given):
    assert options_in(typed, VALUED, FLAGS) == Options(text, given)


@pytest.mark.parametrize("typed", ["--reson x", "--unblock --reson x", "--cycle 2 --reson x"])
def test_a_mistyped_option_is_named(typed):
    with pytest.raises(ValueError, match="Did you mean --reason"):
        options_in(typed, VALUED, FLAGS)


def test_no_word_is_lost():
    chance = random.Random(1)
    pieces = [
        "alpha",
        "beta",
        '"',
        "“",
        "”",
        "'",
        "--reason",
        "\u2014cycle",
        "--unblock",
        "7",
        "=",
        "\n",
        "--",
        "x--y",
    ]
    for _ in range(2000):
        typed = " ".join(["start", *chance.choices(pieces, k=chance.randrange(8))])
        try:
            found = options_in(typed, VALUED, FLAGS)
        except ValueError as error:
            assert "twice" in str(error), typed
        else:
            kept = " ".join([found.text, *found.given.values()])
            assert [kept.count(word) for word in pieces[:2]] == [typed.count(word) for word in pieces[:2]], (
                typed
            )
