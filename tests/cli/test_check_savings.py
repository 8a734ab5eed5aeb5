"""What `tddbot check` does not run twice, or does not run at all, and that no verdict is the worse for it."""

import subprocess
import sys

import pytest

from tests.cli.project import DISCOUNT, DISCOUNT_TEST, PRICES, Project

COUNTING = """
    import os


    def test_counted():
        with open(os.environ["TALLY"], "a") as tally:
            tally.write(".")
"""
PLAN = """
    ---
    cycles:
      - {n: 1, project: shop, test: "tests/test_discounts.py::test_halved"}
      - {n: 2, project: shop, test: "tests/test_tips.py::test_tip"}
    ---
"""
TIP = {
    "shop/tips.py": "def tip(cents):\n    return cents // 8\n",
    "tests/test_tips.py": "from shop.tips import tip\n\n\ndef test_tip():\n    assert tip(85) == 10\n",
}


class Counted(Project):
    """It has a test that no change affects, which counts the runs of the whole suite."""

    def __init__(self, folder, files=()):
        super().__init__(folder / "shop", {**PRICES, "tests/test_counted.py": COUNTING, **dict(files)})
        self._tally = folder / "tally"
        self._tally.touch()

    def run(self, *arguments, **variables):
        return super().run(*arguments, TALLY=str(self._tally), **variables)

    @property
    def runs(self):
        return len(self._tally.read_text())


def test_the_same_trees_are_tested_once_until_a_retry(tmp_path):
    shop = Counted(tmp_path).write(DISCOUNT)
    first = shop.check()
    shop.commit({}).git("commit", "--amend", "--quiet", "--message=Reworded")

    again = shop.check()

    assert (again.verdict, shop.runs) == ("pass", 1)
    assert again.envelope["result"] == first.envelope["result"]
    assert again.envelope["run"]["head"] != first.envelope["run"]["head"]
    assert "--retry" in shop.run().stderr
    assert (shop.check("--retry").verdict, shop.runs) == ("pass", 2)


def test_a_changed_dependency_variable_or_ignored_file_is_tested_again(tmp_path):
    library = tmp_path / "library" / "rates.py"
    library.parent.mkdir()
    library.write_text("RATE = 10\n")
    test = "import rates\n\n\ndef test_rate():\n    assert rates.RATE == 10\n"
    shop = Counted(tmp_path, {".gitignore": "*.local\n"}).commit({**DISCOUNT, "tests/test_rate.py": test})
    variables = {"PYTHONPATH": str(library.parent)}
    assert shop.check(**variables).verdict == "pass"

    assert (shop.check(**variables, REGION="eu").verdict, shop.runs) == ("pass", 2)
    assert (shop.write({"keys.local": "1"}).check(**variables).verdict, shop.runs) == ("pass", 3)
    library.write_text("RATE = 125\n")
    assert shop.check(**variables).stops == {"new_test_fails"}


def test_a_damaged_or_unwritable_cache_costs_only_time(tmp_path):
    shop, cache = Counted(tmp_path).commit(DISCOUNT), tmp_path / "cache"
    shop.check(XDG_CACHE_HOME=str(cache))
    (entry,) = cache.glob("tddbot/evidence/*")
    entry.write_bytes(entry.read_bytes()[:100])

    assert shop.check(XDG_CACHE_HOME=str(cache)).verdict == "pass"
    assert shop.check(XDG_CACHE_HOME=str(entry)).verdict == "pass"
    assert shop.runs == 3


def test_red_tests_alone_need_no_whole_suite_but_passing_ones_do(tmp_path):
    shop = Counted(tmp_path).commit({"tests/test_discounts.py": DISCOUNT_TEST})
    assert (shop.check().verdict, shop.runs) == ("unfinished", 0)

    shop.commit({"tests/test_discounts.py": PRICES["tests/test_prices.py"]})
    assert (shop.check().verdict, shop.runs) == ("pass", 1)


def test_a_plan_runs_the_affected_tests_until_its_last_cycle(tmp_path):
    receipt = {
        "shop/receipt.py": "from shop.prices import with_tax as due\ndef total(a, b): return due(a + b)\n",
        "tests/test_receipt.py": "from shop.receipt import total\ndef test_it(): assert total(5, 5) == 11\n",
    }
    shop = Counted(tmp_path, {"plan.md": PLAN, **receipt})
    broken = PRICES["shop/prices.py"].replace("cents // 10", "cents // 50 * 5")

    regressed = shop.commit({**DISCOUNT, "shop/prices.py": broken}).check("--plan", "plan.md")
    assert regressed.findings["regression"]["test"] == "tests/test_receipt.py::test_it"
    assert (shop.commit(PRICES).check("--plan", "plan.md").verdict, shop.runs) == ("unfinished", 0)
    assert (shop.commit(TIP).check("--plan", "plan.md").verdict, shop.runs) == ("pass", 1)


HALVED = DISCOUNT["shop/discounts.py"]
CHECKED_BY = {
    "a table made on import": {
        "shop/discounts.py": f"{HALVED}\n\nHALVES = [halved(250), halved(41)]\n",
        "tests/test_discounts.py": """
            from shop.discounts import HALVES, halved


            def test_halved():
                halved(1)
                assert HALVES == [125, 20]
        """,
    },
    "a late import": {
        "tests/test_discounts.py": """
            def test_halved():
                from shop.discounts import halved

                assert [halved(250), halved(41)] == [125, 20]
        """
    },
    "another process": {
        "tests/test_discounts.py": """
            import subprocess
            import sys

            from shop.discounts import halved


            def test_halved():
                code = f"from shop.discounts import *; print({halved.__name__}(41))"
                assert subprocess.check_output([sys.executable, "-c", code]) == b"20\\n"
        """
    },
}


@pytest.mark.parametrize("way", CHECKED_BY)
def test_a_mutant_is_seen_however_the_test_comes_by_the_function(tmp_path, way):
    checked = Project(tmp_path, PRICES).commit(DISCOUNT | CHECKED_BY[way]).check()

    assert checked.verdict == "pass"
    assert "mutant_survived" not in checked.findings
    assert "mutant" in checked.envelope["result"]["proofs"][4]["summary"]


@pytest.mark.parametrize(
    "spoiler",
    ["assert os.getpid() == STARTED_IN", "os.mkdir('.made')", "os.mkdir(f'{FOLDER}/made')"],
    ids=["any fork", "a second run in its tree", "a second run after one import"],
)
def test_a_test_that_fails_for_another_reason_catches_no_mutant(tmp_path, spoiler):
    test = f"""
        import os
        import tempfile

        from shop.discounts import halved

        STARTED_IN, FOLDER = os.getpid(), tempfile.mkdtemp()


        def test_halved():
            {spoiler}
            assert halved(250) is not None
    """
    shop = Project(tmp_path / "shop", PRICES).commit({**DISCOUNT, "tests/test_discounts.py": test})

    assert shop.check(TMPDIR=str(tmp_path)).stops == {"weak_tests"}


def test_a_mutant_that_loops_is_caught(tmp_path):
    source = """
        def halved(cents):
            half = cents
            while 2 * half > cents:
                half -= 1
            return half
    """

    checked = Project(tmp_path, PRICES).commit({**DISCOUNT, "shop/discounts.py": source}).check()

    assert checked.verdict == "pass"
    assert "mutant_survived" not in checked.findings


def test_compiled_tests_are_borrowed_only_for_the_same_text(tmp_path):
    shop = Project(tmp_path, PRICES).commit({**DISCOUNT, ".gitignore": "__pycache__\n.pytest_cache\n"})
    subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, env={}, check=True, capture_output=True)
    shop.commit({"shop/prices.py": "def with_tax(cents):\n    return cents\n"})
    assert shop.check().findings["regression"]["line"] == 5

    shop.commit({**PRICES, "tests/test_discounts.py": DISCOUNT_TEST.replace("125", "126")})
    shop.git("switch", "--quiet", "--detach", "pr~2")
    assert shop.check("--head", "pr").stops == {"new_test_fails"}
