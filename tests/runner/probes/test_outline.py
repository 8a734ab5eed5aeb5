"""What the writer and the reviewer are told of a change."""

import pytest

from bot.rules.probes.outline import MAX_BRIEF_CHARACTERS, MAX_DIFF_CHARACTERS
from bot.runner.change.source import Source
from bot.runner.probes.outline import outline
from tests.runner.probes.scenes import change_of

BASE = {
    "pyproject.toml": "",
    "src/shop/__init__.py": "",
    "src/shop/tax.py": "from shop.money import cents\ndef tax(price):\n    return 1\ndef same(): pass\n",
    "src/shop/money.py": "def cents(amount):\n    return amount\n",
    "tests/conftest.py": "# the base's fixtures\n",
    "tests/test_a.py": "def test_other():\n    assert 1\n",
    "tests/unit/test_tax.py": "def test_old():\n    assert tax(1) == 1\n",
}


def outline_of(folder, base, head, toml=""):
    change = change_of(folder, base, head, toml)
    return outline(change, Source(change))


def test_the_brief_has_the_heads_names_and_the_bases_tests_and_the_diff_has_the_rest(tmp_path):
    head = {
        "src/shop/tax.py": BASE["src/shop/tax.py"].replace(
            "(price):\n    return 1", "(price, zone):\n    OWN"
        )
        + "# OWN remark\n",
        "src/shop/rates.csv": "OWN,1\n",
        "tests/conftest.py": "def OWN(): pass\n",
        "tests/unit/test_tax.py": "def test_OWN():\n    assert tax(1, 2) == 1\n",
        "tests/unit/test_OWN.py": "def test_new():\n    assert ) (\n",
    }

    found = outline_of(tmp_path, BASE, head)

    brief, (place,) = found.brief, found.brief.places
    assert "OWN" not in brief.model_dump_json()
    assert (place.template, "shop.tax" in place.preamble) == ("tests/unit/test_tax_{id}.py", True)
    assert [one.path for one in brief.signatures] == ["src/shop/tax.py", "src/shop/money.py"]
    assert "def tax(price, zone):" in brief.signatures[0].text
    assert [one.text for one in brief.style[:2]] == [
        BASE["tests/unit/test_tax.py"],
        BASE["tests/conftest.py"],
    ]
    diffs = {(one.path, one.symbol): one.diff for one in found.diff}
    assert {symbol for path, symbol in diffs if path == "src/shop/tax.py"} == {"tax", "(top level)"}
    assert "-    return 1\n+def tax(price, zone):\n+    OWN" in diffs["src/shop/tax.py", "tax"]
    assert "+OWN,1" in diffs["src/shop/rates.csv", "(whole file)"]
    assert "+    assert ) (" in diffs["tests/unit/test_OWN.py", "(whole file)"]
    assert "+def test_OWN" in diffs["tests/unit/test_tax.py", "test_OWN"]


def test_a_large_change_keeps_within_the_limits(tmp_path):
    functions = "".join(f"def {'long_' * 40}{number}(a):\n    return 1\n" for number in range(100))
    head = {f"src/shop/part{number}.py": functions for number in range(8)}

    found = outline_of(tmp_path, BASE, head | {"src/shop/rates.csv": "1\n" * MAX_DIFF_CHARACTERS})

    assert MAX_BRIEF_CHARACTERS * 0.9 < len(found.brief.model_dump_json()) <= MAX_BRIEF_CHARACTERS
    assert found.brief.style
    assert (found.diff, found.diff_is_whole) == ((), False)


@pytest.mark.parametrize(
    ("base", "head", "toml", "expected"),
    [
        pytest.param(
            {"go.mod": "module x.io/shop\n", "a_test.go": "package shop\n"},
            {"a.go": "package shop\n", "b.go": "package shop\n", "tax/tax.go": "package tax\n"},
            "",
            {"held_{id}_test.go": '"x.io/shop"', "tax/held_{id}_test.go": 'tax "x.io/shop/tax"'},
            id="go",
        ),
        pytest.param(
            {"Cargo.toml": '[package]\nname = "my-shop"\n', "src/lib.rs": "#[test]\nfn a() {}\n"},
            {"src/tax.rs": "pub fn tax() {}\n"},
            "",
            {"tests/held_{id}.rs": "my_shop::"},
            id="cargo",
        ),
        pytest.param(
            {
                "package.json": '{"scripts": {"test": "jest"}}',
                "test/a.js": "",
                "test/b.spec.ts": "it('b', f)",
            },
            {"lib/tax.ts": "export const a = 1"},
            "",
            {"test/b_{id}.spec.ts": "../lib/tax.ts"},
            id="jest",
        ),
        pytest.param(
            {"checks/a.sh": "true"},
            {"tax.sh": "echo"},
            '[project.a]\nroot = "."\nadapter = "exec"\n'
            'test_paths = ["checks/*.sh"]\ntest_command = "sh {file}"',
            {"checks/a_{id}.sh": "sh {file}"},
            id="exec",
        ),
        pytest.param(
            {"pom.xml": "", "src/test/ATest.java": ""}, {"src/main/A.java": "a"}, "", {}, id="junit"
        ),
    ],
)
def test_each_runner_has_its_places(tmp_path, base, head, toml, expected):
    places = outline_of(tmp_path, base, head, toml).brief.places

    assert [place.template for place in places] == list(expected)
    assert all(expected[place.template] in place.preamble for place in places)
