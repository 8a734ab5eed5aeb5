"""Edits that come along with another, and edits that only look like a refactor."""

import pytest

from tests.cli.project import Project
from tests.programs import needs

BASKET = """
    class Basket:
        def __init__(self):
            self.items = []

        def add(self, name):
            self.items.append(name)

        def has(self, name):
            return name in self.items

        def label(self, between=" "):
            return " ".join(self.items)


    def _is_blank(name):
        return not name.strip()
"""
TESTS = """
    import copy

    import basket


    def test_label():
        mine = basket.Basket()
        mine.add("tea")
        assert mine.has("tea")
        assert copy.copy(mine).items == ["tea"]


    def test_blank():
        assert basket._is_blank(" ")
"""
TRIMS = """

    def test_trimmed():
        mine = basket.Basket()
        mine.add(" tea")
        assert mine.items == ["tea"]
"""
TRIMMED = BASKET.replace("append(name)", "append(name.strip())")


@pytest.fixture
def shop(tmp_path):
    return Project(tmp_path, {"basket.py": BASKET, "test_basket.py": TESTS})


def test_an_untested_difference_beside_a_proven_fix_is_asked_about(shop):
    source = TRIMMED.replace("name in self.items", "name.strip() in self.items")

    checked = shop.commit({"basket.py": source, "test_basket.py": TESTS + TRIMS}).check()

    assert checked.stops == {"behaviour_differs"}


@pytest.mark.parametrize(("limit", "verdict"), [(500, "pass"), (50_000_001, "ask")])
def test_two_tweaks_that_need_each_other_are_a_refactor_unless_they_hide_a_third(tmp_path, limit, verdict):
    source = "UNITS = {!r}\n\n\ndef label(size):\n    return str(size) + {!r} + UNITS[size > {}]\n"
    test = "import sizes\n\n\ndef test_label():\n    assert sizes.label(3) == '3 g'\n"
    shop = Project(tmp_path, {"sizes.py": source.format((" g", " G"), "", 500), "test_sizes.py": test})

    assert shop.commit({"sizes.py": source.format(("g", "G"), " ", limit)}).check().verdict == verdict


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('" ".join', "between.join"),
        ("def add(", "def __copy__(self):\n            return self\n\n        def add("),
    ],
    ids=["a parameter in place of a value", "a method that Python itself calls"],
)
def test_a_small_fix_without_a_test_is_no_refactor(shop, old, new):
    assert shop.commit({"basket.py": BASKET.replace(old, new)}).check().verdict == "ask"


def test_a_private_helper_may_go_with_its_test(shop):
    without = {
        "basket.py": BASKET.partition("def _is_blank")[0],
        "test_basket.py": TESTS.partition("def test_blank")[0],
    }

    checked = shop.commit(without).check()

    assert checked.verdict == "pass"
    assert "private" in checked.findings["test_adapted"]["message"]


def test_a_changed_expectation_may_move_its_input_into_a_constant(tmp_path):
    test = """
        import basket
        {}

        def test_add():
            {}
            mine = basket.Basket()
            mine.add(NAME)
            assert mine.items == [{!r}]
            shown = NAME[{}:]
            assert mine.label() == shown
    """
    before, after = test.format("", 'NAME = " tea"', " tea", 0), test.format('NAME = " tea"', "", "tea", 1)
    shop = Project(tmp_path, {"basket.py": BASKET, "test_basket.py": before})

    checked = shop.commit({"basket.py": TRIMMED, "test_basket.py": after}).check()

    assert checked.verdict == "pass"
    assert "requirement_changed" in checked.findings


@pytest.mark.parametrize(("other", "verdict"), [("int(text, 0)", "pass"), ("int(text, 16)", "ask")])
def test_a_proven_tweak_may_be_repeated_elsewhere(tmp_path, other, verdict):
    source = "def count(text):\n    return {}\n\n\ndef size(text):\n    return {}\n"
    test = "import read\n\n\ndef test_it():\n    assert read.size('0') == 0\n"
    shop = Project(tmp_path, {"read.py": source.format(*["int(text, 10)"] * 2), "test_read.py": test})
    proof = "    assert read.count('0x10') == 16\n"

    shop.commit({"read.py": source.format("int(text, 0)", other), "test_read.py": test + proof})

    assert shop.check().verdict == verdict


@needs("node")
def test_a_test_may_have_its_folder_in_its_title(tmp_path):
    test = """
        const { test } = require("node:test");
        const assert = require("node:assert");
        const { twice } = require("./twice.js");
        for (const place of [process.cwd()]) test("in " + place, () => assert.equal(twice(2), 4));
    """
    source = "exports.twice = (n) => Math.abs(n) * 2;\n"
    files = {
        "package.json": '{"scripts": {"test": "node --test"}}',
        "twice.js": source,
        "twice.test.js": test,
    }
    proof = '    test("a debt", () => assert.equal(twice(-2), -4));\n'

    shop = Project(tmp_path, files).commit(
        {"twice.js": source.replace("Math.abs(n)", "n"), "twice.test.js": test + proof}
    )

    assert shop.check().stops == set()


def test_a_fix_is_proven_though_an_earlier_test_cached_its_result(tmp_path):
    source = "import functools\n\n\n@functools.cache\ndef vowels():\n    return {!r}\n"
    test = "import text\n\n\ndef test_a():\n    assert 'a' in text.vowels()\n"
    shop = Project(tmp_path, {"text.py": source.format("aeio"), "test_text.py": test})
    proof = "\n\ndef test_u():\n    assert 'u' in text.vowels()\n"

    assert (
        shop.commit({"text.py": source.format("aeiou"), "test_text.py": test + proof}).check().stops == set()
    )


@needs("node")
def test_a_new_row_of_a_helpers_table_is_a_new_test(tmp_path):
    test = """
        const { test } = require("node:test");
        const assert = require("node:assert");
        const sums = require("./sums.js");
        function table(name, rows) {
          for (const [n, want] of rows) test(`${name} ${n}`, () => assert.equal(sums[name](n), want));
        }
        table("twice", [[2, 4]]);
    """
    source = "exports.twice = (n) => n * 2;\n"
    files = {"package.json": '{"scripts": {"test": "node --test"}}', "sums.js": source, "sums.test.js": test}
    half = {
        "sums.js": source + "exports.half = (n) => n / 2;\n",
        "sums.test.js": test + '    table("half", [[8, 4], [3, 1.5]]);\n',
    }

    checked = Project(tmp_path, files).commit(half).check()

    assert (checked.verdict, checked.proofs["red"]) == ("pass", "held")
