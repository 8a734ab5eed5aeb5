"""Kinds of change that a maintainer has a firm opinion on."""

from tests.cli.project import DISCOUNT, DISCOUNT_TEST, PRICES, Project

# Fails on every other run, wherever the tree is.
FLAKY = """
    import os
    from pathlib import Path


    def test_network():
        runs = Path(os.environ["RUNS"], os.getcwd().split("/")[-3][:4])
        with runs.open("a") as file:
            file.write(".")
        assert len(runs.read_text()) % 2 == 0
"""


def test_a_failure_that_the_base_has_too_is_excused_and_listed(tmp_path):
    broken = {"tests/test_old.py": "def test_old():\n    assert 1 + 1 == 3\n"}

    checked = Project(tmp_path, PRICES | broken).commit(DISCOUNT).check()

    assert checked.verdict == "pass"
    assert checked.findings["known_failure"]["test"] == "tests/test_old.py::test_old"


def test_one_failing_parameter_on_the_base_does_not_excuse_another(tmp_path):
    test = """
        import pytest
        from shop import prices

        @pytest.mark.parametrize("cents, taxed", [(10, 99), (20, 22)], ids=["a b", "x[0]::café"])
        def test_rows(cents, taxed):
            assert prices.with_tax(cents) == taxed
    """
    source = "def with_tax(cents):\n    return cents + cents // 10 * (cents > 100)\n"

    checked = (
        Project(tmp_path, PRICES | {"tests/test_rows.py": test}).commit({"shop/prices.py": source}).check()
    )

    assert checked.stops == {"regression"}


def test_a_test_that_flakes_on_the_base_is_excused(tmp_path):
    project = Project(tmp_path / "clone", PRICES | {"tests/test_network.py": FLAKY}).commit(DISCOUNT)

    checked = project.check(RUNS=str(tmp_path))

    assert checked.verdict == "pass"
    assert "known_failure" in checked.findings


def test_a_new_flaky_test_fails(tmp_path):
    project = Project(tmp_path / "clone", PRICES).commit(DISCOUNT | {"tests/test_network.py": FLAKY})

    assert project.check(RUNS=str(tmp_path)).stops == {"newly_flaky"}


def test_a_test_that_breaks_a_later_one_is_a_regression(tmp_path):
    test = """
        from shop import prices

        def test_free():
            prices.with_tax = abs
            assert prices.with_tax(-1) == 1
    """

    assert Project(tmp_path, PRICES).commit({"tests/test_free.py": test}).check().stops == {"regression"}


def test_the_very_first_tests_pass(tmp_path):
    source = {path: text for path, text in PRICES.items() if path.startswith("shop")}

    assert Project(tmp_path, source).commit(PRICES).check().verdict == "pass"


def test_a_dependency_bump_passes(tmp_path):
    project = Project(tmp_path, PRICES | {"requirements.txt": "rich==14.0\n"})

    checked = project.commit({"requirements.txt": "rich==15.0\n"}).check()

    assert (checked.verdict, checked.proofs["red"], checked.proofs["green"]) == ("pass", "not needed", "held")


def test_a_removed_feature_asks_once_about_its_tests(tmp_path):
    more = DISCOUNT_TEST + "\n\n    def test_nothing():\n        assert halved(0) == 0\n"
    project = Project(tmp_path, PRICES | DISCOUNT | {"tests/test_discounts.py": more})

    checked = project.commit(dict.fromkeys(DISCOUNT)).check()

    asked = [found for found in checked.envelope["result"]["findings"] if found["severity"] != "note"]
    assert [(found["code"], found["severity"]) for found in asked] == [("test_removed", "ask")]


def test_what_a_merge_of_the_base_brings_in_is_not_judged(tmp_path):
    project = Project(tmp_path, PRICES).commit(DISCOUNT)
    project.git("switch", "--quiet", "main")
    project.commit({"shop/untested.py": "def fee(cents):\n    return cents // 50\n"})
    project.git("switch", "--quiet", "pr")
    project.git("merge", "--quiet", "--no-edit", "main")

    checked = project.check()

    assert checked.verdict == "pass"
    assert checked.findings["symbols_changed"]["message"] == "Adds halved."


def test_fixing_a_test_that_already_fails_on_the_base_is_red_then_green(tmp_path):
    project = Project(tmp_path, PRICES | {"tests/test_discounts.py": DISCOUNT_TEST})

    checked = project.commit(DISCOUNT).check()

    assert (checked.verdict, checked.proofs["red"]) == ("pass", "held")


def test_renaming_a_function_with_its_callers_is_a_refactor(tmp_path):
    renamed = {path: text.replace("with_tax", "gross") for path, text in PRICES.items()}

    checked = Project(tmp_path, PRICES).commit(renamed).check()

    assert (checked.verdict, checked.proofs["red"]) == ("pass", "not needed")


def test_one_new_import_does_not_make_a_whole_file_red(tmp_path):
    tests = """
        from shop.prices import halved, with_tax

        def test_tax():
            assert with_tax(250) == pytest.approx(275, abs=30)

        def test_halved():
            assert halved(250) == 125

        import pytest
    """
    source = "def with_tax(cents):\n    return cents\n\n\n" + DISCOUNT["shop/discounts.py"]

    checked = (
        Project(tmp_path, PRICES).commit({"tests/test_prices.py": tests, "shop/prices.py": source}).check()
    )

    assert checked.envelope["result"]["proofs"][0]["summary"] == "1 test failed on the base's source"
    assert "test_weakened" in checked.stops


def test_unittest_classes_and_xdist(tmp_path):
    tests = """
        import unittest
        from shop import discounts

        class Halving(unittest.TestCase):
            def test_rows(self):
                for cents, half in [(250, 125), (41, 20)]:
                    with self.subTest(cents):
                        self.assertEqual(discounts.halved(cents), half)
    """
    project = Project(tmp_path, PRICES | {"pytest.ini": "[pytest]\naddopts = -n 2\n"})
    with_plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": ""}

    checked = project.commit(DISCOUNT | {"tests/test_discounts.py": tests}).check(**with_plugins)
    project.commit({"shop/discounts.py": "def halved(cents):\n    return -(-cents // 2)\n"})
    wrong = project.check(**with_plugins)

    assert (checked.verdict, checked.proofs["red"], checked.proofs["sensitive"]) == ("pass", "held", "held")
    assert wrong.stops == {"new_test_fails"}


def test_doctests_are_tests(tmp_path):
    def source(examples, rule):
        return {"shop/round.py": f'def coins(cents):\n    """\n{examples}    """\n    return {rule}\n'}

    old, new = "    >>> coins(50)\n    10\n", "    >>> coins(52)\n    11\n"
    base = PRICES | {"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"} | source(old, "cents // 5")
    project = Project(tmp_path, base)

    fixed = project.commit(source(old + new, "-(-cents // 5)")).check()
    hidden = project.commit(source("", "cents // 6")).check()

    assert (fixed.verdict, fixed.proofs["red"]) == ("pass", "held")
    assert "test_removed" in hidden.stops


def test_tests_under_names_of_the_projects_own_choosing(tmp_path):
    base = {
        "pytest.ini": "[pytest]\npython_files = check_*.py\n",
        "shop/check_prices.py": PRICES["tests/test_prices.py"],
    }
    project = Project(
        tmp_path, {path: text for path, text in PRICES.items() if path.startswith("shop")} | base
    )

    checked = project.commit(
        {"shop/discounts.py": DISCOUNT["shop/discounts.py"], "shop/check_half.py": DISCOUNT_TEST}
    ).check()

    assert (checked.verdict, checked.proofs["red"]) == ("pass", "held")


def test_code_that_cannot_be_read_needs_a_red_test_or_a_person(tmp_path):
    checked = Project(tmp_path, PRICES).commit({"shop/fast.c": "int fee(void) { return 3; }\n"}).check()

    assert (checked.stops, checked.proofs["sensitive"]) == ({"red_not_checked"}, "not checked")


def test_notes_on_the_diff(tmp_path):
    branches = "".join(
        f"    if cents > {limit}00:\n        total += cents // {limit}\n" for limit in range(2, 12)
    )
    fee = f"def fee(cents):\n    total = 0\n{branches}    return total\n"
    project = Project(tmp_path, PRICES | {"shop/fees.py": fee})

    notes = project.commit({"shop/duty.py": fee.replace("fee", "duty")}).check().findings

    assert notes["dead_code"]["message"] == "Nothing uses duty."
    assert notes["duplicated_code"]["message"] == "duty repeats part of fee in shop/fees.py."
    assert notes["complex_function"]["message"] == "duty has a complexity of 11."
