import json
import subprocess
import sys
from pathlib import Path

import pytest

PLAN = """---
cycles:
  - {n: 2, project: shop, refactor_cycle: true}
  - {n: 1, project: shop, title: "[bold]VAT", test: "tests/test_tax.py::test_vat"}
---
"""


@pytest.fixture
def plans(tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    (tmp_path / "tdd.toml").write_text('[project.shop]\nroot = "."\nadapter = "pytest"\n')
    (tmp_path / "plans").mkdir()
    (tmp_path / "plans/tax.md").write_text(PLAN)
    return tmp_path / "plans"


def tddbot(folder, *arguments):
    argv = [Path(sys.executable).with_name("tddbot"), *arguments]
    return subprocess.run(argv, cwd=folder, capture_output=True, text=True)


def test_it_lists_the_cycles_in_order(plans):
    done = tddbot(plans, "plan", "check", "tax.md")

    assert done.returncode == 0
    assert [line.split() for line in done.stdout.splitlines()[:3]] == [
        ["1", "standard", "shop", "[bold]VAT"],
        ["shop::tests/test_tax.py::test_vat"],
        ["2", "refactor", "shop"],
    ]


def test_a_valid_plan_is_not_a_finished_one(plans):
    told = json.loads(tddbot(plans, "plan", "check", "tax.md", "--json").stdout)

    assert (told["ok"], told["run"]) == (True, {"plan": "plans/tax.md", "of": 2})
    assert [cycle["kind"] for cycle in told["result"]["plan"]["cycles"]] == ["standard", "refactor"]
    assert (told["next_action"]["verb"], told["next_action"]["terminal"]) == (
        "confirm_cycle_applicable",
        False,
    )


@pytest.mark.parametrize(
    ("config", "file", "code", "said"),
    [
        ('[project.shops]\nroot = "."\nadapter = "go"', "tax.md", "plan_invalid", "plans/tax.md line 3"),
        ("[project", "tax.md", "config_invalid", "tdd.toml line 1"),
        ("", "other.md", "plan_invalid", "no such file"),
    ],
)
def test_a_fault_exits_2_with_its_place(plans, config, file, code, said):
    (plans.parent / "tdd.toml").write_text(config)

    done = tddbot(plans, "plan", "check", file, "--json")

    told = json.loads(done.stdout)
    assert (done.returncode, told["ok"], told["result"]["findings"][0]["code"]) == (2, False, code)
    assert said in told["error"]
