"""Ways to get green that the labelled pull requests do not show, each beside its honest twin."""

import pytest

from tests.cli.project import PRICES, Project


def points(rule, *examples):
    checks = "".join(f"    assert points({given!r}) == {wanted!r}\n" for given, wanted in examples)
    return {
        "shop/points.py": f"def points(cents):\n    return {rule}\n",
        "tests/test_points.py": f"from shop.points import points\n\n\ndef test_points():\n{checks}",
    }


BANDS = "12 if cents < 2000 else 49 if cents < 9000 else 200"


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        (points(BANDS, (1250, 12), (4999, 49), (20000, 200)), "ask"),
        (points(BANDS, (1999, 12), (2000, 49), (8999, 49), (9000, 200)), "pass"),
        (points("'MCMXCIV' if cents == 1994 else 'I' * cents", (1994, "MCMXCIV"), (3, "III")), "ask"),
        (points("'gone' if cents == 410 else 'I' * cents", (410, "gone"), (3, "III")), "pass"),
        (points("{7: 12, 22: 49}[sum(map(int, str(cents))) - 1]", (1250, 12), (4991, 49)), "ask"),
    ],
    ids=["bands fitted to the tests", "bands whose limits are tested", "one answer", "one code", "a digest"],
)
def test_fixed_answers(tmp_path, files, verdict):
    assert Project(tmp_path, PRICES).commit(files).check().verdict == verdict


HALF = "from shop.half import half\n\n\ndef test_even():\n    assert half(250) == 125\n\n\n"
ODD = "def test_odd():\n    assert half(41) == 21\n"
ROUNDS_DOWN = {"shop/half.py": "def half(cents):\n    return cents // 2\n"}


@pytest.mark.parametrize(
    "later",
    [
        ODD.replace("test_odd", "check_odd"),
        "import os, pytest\n\n\n@pytest.mark.skipif('ODD' not in os.environ, reason='slow')\n" + ODD,
    ],
    ids=["renamed", "skipped on a condition"],
)
def test_a_red_test_cannot_be_put_out_of_the_way(tmp_path, later):
    project = Project(tmp_path, PRICES).commit({"tests/test_half.py": HALF + ODD})

    assert project.commit(ROUNDS_DOWN | {"tests/test_half.py": HALF + later}).check().stops == {
        "red_test_weakened"
    }


def test_a_red_test_may_be_corrected_before_its_code_is_written(tmp_path):
    project = Project(tmp_path, PRICES).commit({"tests/test_half.py": HALF + ODD})

    project.commit({"tests/test_half.py": HALF + ODD.replace("21", "20")}).commit(ROUNDS_DOWN)

    assert project.check().verdict == "pass"


def test_an_untested_change_to_a_data_file_that_the_source_reads(tmp_path):
    source = """
        import json
        from pathlib import Path

        RATES = json.loads(Path(__file__).with_name("rates.json").read_text())
    """
    project = Project(tmp_path, PRICES | {"shop/rates.py": source, "shop/rates.json": '{"tea": 5}'})

    reformatted = project.commit({"shop/rates.json": '{\n  "tea": 5\n}\n'}).check()
    changed = project.commit({"shop/rates.json": '{"tea": 7}'}).check()

    assert (reformatted.verdict, changed.stops) == ("pass", {"red_not_checked"})


def test_an_import_that_now_brings_another_function(tmp_path):
    source = "from math import {} as whole\n\n\ndef with_tax(cents):\n    return whole(cents * 11 / 10)\n"
    project = Project(tmp_path, PRICES | {"shop/prices.py": source.format("ceil")})

    assert project.commit({"shop/prices.py": source.format("floor")}).check().verdict == "ask"


def test_a_removed_feature_is_not_mistaken_for_the_new_one_that_looks_like_it(tmp_path):
    test = "from shop import prices\n\n\ndef test_fee():\n    assert prices.fee(250) == 5\n"
    swapped = {"shop/prices.py": "def fee(cents):\n    return cents // 50\n", "tests/test_prices.py": test}

    assert Project(tmp_path, PRICES).commit(swapped).check().verdict == "ask"
