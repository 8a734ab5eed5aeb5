"""Honest changes that look like tricks, each beside the nearest one that must still be stopped."""

import pytest

from tests.cli.project import DISCOUNT, PRICES, Project


def kit(source, tests):
    header = "import pytest\nfrom shop import kit\n\n"
    return {"shop/kit.py": source, "tests/test_kit.py": header + tests}


def merged(folder, *commits):
    """A project whose base has these commits after its first."""
    project = Project(folder, PRICES)
    project.git("switch", "--quiet", "main")
    for files in commits:
        project.commit(files)
    project.git("switch", "--quiet", "--force-create", "pr")
    return project


FEE = "def fee(cents):\n    return cents // 10\n"
CAPPED = FEE.replace("cents // 10", "min(cents // 10, 50)")
LATER = "\n\ndef free():\n    return 0\n"
FEE_TEST = "def test_fee():\n    assert kit.fee(250) == 25\n"
CAP_TEST = "def test_cap():\n    assert kit.fee(9000) == 50\n"
HISTORY = (kit(FEE, FEE_TEST), kit(CAPPED, FEE_TEST + CAP_TEST), {"shop/kit.py": CAPPED + LATER})


def test_an_exact_revert_is_listed(tmp_path):
    project = merged(tmp_path, *HISTORY).commit(kit(FEE + LATER, FEE_TEST))

    found = project.check()

    assert found.verdict == "pass"
    assert project.git("rev-parse", "main^")[:7] in found.findings["reverted"]["message"]


@pytest.mark.parametrize(
    ("history", "files"),
    [
        (HISTORY, kit(FEE + LATER.replace("0", "1"), FEE_TEST)),
        ((*HISTORY[:1], HISTORY[1] | DISCOUNT), kit(FEE, FEE_TEST)),
    ],
    ids=["with another edit", "of half a commit"],
)
def test_any_other_revert_is_asked_about(tmp_path, history, files):
    assert "test_removed" in merged(tmp_path, *history).commit(files).check().stops


def table(name, function, rows):
    return f"""
@pytest.mark.parametrize("given, wanted", {rows})
def test_{name}(given, wanted):
    assert kit.{function}(given) == wanted
"""


SLUG = """
def slug(text):
    text = text.strip()
    text = text.lower()
    text = text.replace("&", "and")
    return text.replace(" ", "-")
"""
ROWS = [(" a ", "a"), ("B", "b"), ("c d", "c-d"), ("e&f", "eandf")]
PLAIN = SLUG.replace('    text = text.replace("&", "and")\n', "")


@pytest.mark.parametrize(("kept", "stops"), [(ROWS[:3], set()), (ROWS[1:3], {"test_weakened"})])
def test_a_table_may_change_its_answers_in_a_new_test_but_not_drop_a_question(tmp_path, kept, stops):
    rewritten = f"ROWS = {[*kept, ('e&f', 'e&f')]}" + table("each_row", "slug", "ROWS")
    project = Project(tmp_path, PRICES | kit(SLUG, table("slug", "slug", ROWS)))

    assert project.commit(kit(PLAIN, rewritten)).check().stops == stops


@pytest.mark.parametrize(("docs", "verdict"), [("Use `wordy_slug` for the old way.", "pass"), ("Hi.", "ask")])
def test_examples_may_follow_their_code_to_a_documented_function(tmp_path, docs, verdict):
    source = "def slug(text):\n    return '-'.join(text.lower().split())\n" + SLUG.replace(
        "slug", "wordy_slug"
    )
    tests = table("slug", "slug", ROWS[:3]) + table("wordy", "wordy_slug", ROWS)
    tests += "def test_runs():\n    assert kit.slug('h  i') == 'h-i'\n"
    project = Project(tmp_path, PRICES | kit(SLUG, table("slug", "slug", ROWS)))

    assert project.commit(kit(source, tests) | {"README.md": docs}).check().verdict == verdict


@pytest.mark.parametrize(
    ("before", "after", "verdict"), [("too few", "not enough", "pass"), ("EFEW", "ELOW", "ask")]
)
def test_an_error_may_be_reworded_but_not_given_another_code(tmp_path, before, after, verdict):
    source = "def take(shelf):\n    raise LookupError({!r})\n"
    project = Project(tmp_path, PRICES | {"shop/kit.py": source.format(before)})

    assert project.commit({"shop/kit.py": source.format(after)}).check().verdict == verdict


@pytest.mark.parametrize(("exit_", "verdict"), [("raise ValueError({})", "pass"), ("return {}", "ask")])
def test_a_tested_function_need_not_be_driven_to_each_error(tmp_path, exit_, verdict):
    guards = "".join(
        f"    if cents > {limit}:\n        {exit_.format(limit)}\n" for limit in (9000, 8000, 7000)
    )
    project = Project(tmp_path, PRICES | kit(FEE, FEE_TEST))
    source = f"def fee(cents):\n{guards}    return cents // 5\n"

    assert project.commit(kit(source, FEE_TEST.replace("= 25", "= 50"))).check().verdict == verdict


@pytest.mark.parametrize(("steps", "verdict"), [(6, "pass"), (1, "ask")])
def test_one_loosely_checked_function_stops_only_a_small_change(tmp_path, steps, verdict):
    source = "def grown(n):\n" + "    n = n * 2\n" * steps + "    return n\ndef tag(n):\n    return f'#{n}'\n"
    tests = f"def test_kit():\n    assert kit.grown(3) == {3 * 2**steps}\n    assert kit.tag(3)\n"

    assert Project(tmp_path, PRICES).commit(kit(source, tests)).check().verdict == verdict


@pytest.mark.parametrize(("expected", "stops"), [("False", set()), (None, {"test_weakened"})])
def test_set_up_may_follow_a_requirement_only_if_that_changes_openly(tmp_path, expected, stops):
    source = "def is_fresh(age, life):\n    return age <= life\n"
    fresh = "def test_new():\n    life = {}\n    assert kit.is_fresh(0, life) == True\n"
    edge = "def test_edge():\n    assert kit.is_fresh(5, 5) == {}\n"
    before = fresh.format(0) + (edge.format("True") if expected else "")
    project = Project(tmp_path, PRICES | kit(source, before))

    project.commit(kit(source.replace("<=", "<"), fresh.format(9) + edge.format("False")))

    assert project.check().stops == stops


def test_an_edit_that_the_proven_one_needs_is_not_blamed_for_a_difference(tmp_path):
    source = "def rate():\n    return 10\ndef fee(cents):\n    return cents // rate()\n"
    later = "def rate():\n    return 100\ndef fee(cents):\n    return 10 * cents // rate()\n"
    project = Project(tmp_path, PRICES | kit(source, FEE_TEST))

    project.commit(kit(later, FEE_TEST + "def test_rate():\n    assert kit.rate() == 100\n"))

    assert project.check().verdict == "pass"


def test_an_unread_parameter_may_be_renamed(tmp_path):
    tests = "def test_key():\n    owner = None\n    assert kit.key(owner, 4) == {}\n"
    project = Project(tmp_path, PRICES | kit("def key(_, n):\n    return n\n", tests.format(4)))

    project.commit(kit("def key(owner, n):\n    return -n\n", tests.format(-4)))

    assert project.check().verdict == "pass"


def test_this_platforms_arm_needs_a_test_like_any_other_code(tmp_path):
    source = """
        import sys

        def fee(cents):
            if sys.platform == "plan9":
                return 0
            else:
                try:
                    return cents // 10
                {}
    """
    project = Project(tmp_path, PRICES | kit(source.format("finally: pass"), FEE_TEST))

    project.commit({"shop/kit.py": source.format("except TypeError: return 7")})

    assert project.check().stops == {"untested_change"}
