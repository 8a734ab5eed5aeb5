"""`tddbot check --plan`: each phase and verb, from real commits and a real test runner."""

import io
import json
from contextlib import chdir, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest

from bot.cli.check import check
from tests.cli.project import Checked, Project
from tests.programs import needs

CONFIG = """\
[project.shop]
root = "."
adapter = "pytest"
test_paths = ["tests/"]
lint = ["python -m compileall -q shop"]
"""
PLAN = """\
---
cycles:
  - n: 1
    project: shop
    test: tests/test_tax.py::test_adds_vat
    stub_expected: [shop/tax.py]
  - {n: 2, project: shop, pin_cycle: true, test: "tests/test_tax.py::test_zero"}
  - {n: 3, project: shop, refactor_cycle: true}
---
"""
START = {"tdd.toml": CONFIG, "shop/__init__.py": ""}
IMPORT = "from shop.tax import with_vat\n"
ADDS_VAT = (
    IMPORT + "\n\ndef test_adds_vat():\n    assert with_vat(100) == 120\n    assert with_vat(55) == 66\n"
)
ZERO = "\n\ndef test_zero():\n    assert with_vat(0) == 0\n"
STUB = "def with_vat(cents):\n    raise NotImplementedError\n"
TAX = "def with_vat(cents):\n    return cents + cents // 5\n"
WRONG_TAX = TAX.replace("5", "4")
TESTS, SOURCE = "tests/test_tax.py", "shop/tax.py"


def plan_of(*cycles, top=""):
    rows = (f"  - {{n: {n}, project: shop, {cycle}}}\n" for n, cycle in enumerate(cycles, 1))
    return f"---\n{top}cycles:\n{''.join(rows)}---\n"


def target(name):
    return f'test: "{TESTS}::{name}"'


def planned(tmp_path, plan, base=None):
    return Project(tmp_path, START | (base or {})).commit({"plan.md": plan})


def step(project):
    """The cycle, phase and verb, and then the whole result. In this process, which saves a start."""
    with (
        chdir(project.folder),
        patch.dict("os.environ", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"),
        patch("signal.signal"),
        redirect_stdout(io.StringIO()) as printed,
        pytest.raises(SystemExit) as exited,
    ):
        check(plan=Path("plan.md"), as_json=True)
    checked = Checked(exited.value.code, json.loads(printed.getvalue()))
    run = checked.envelope["run"] or {}
    assert checked.exit_code == (checked.verdict != "pass"), checked.envelope
    return (run["cycle"], run["phase"], checked.envelope["next_action"]["verb"]), checked


def test_tdd_clis_own_example_runs_to_completion_and_survives_a_squash(tmp_path):
    project = Project(tmp_path, START | {"plan.md": PLAN})
    assert step(project)[0] == (1, "AWAITING_TEST", "write_test")
    assert step(project.write({TESTS: ADDS_VAT}))[0] == (1, "AWAITING_TEST", "create_stub")
    at, checked = step(project.commit({SOURCE: STUB}))
    assert (at, checked.verdict) == ((1, "AWAITING_IMPL", "write_implementation"), "unfinished")
    assert step(project.commit({SOURCE: TAX}))[0] == (1, "AWAITING_REFACTOR", "refactor_or_advance")
    project.commit({TESTS: ADDS_VAT + ZERO})
    at, checked = step(project.commit({SOURCE: TAX.replace("cents", "net")}))
    assert (at, checked.verdict) == ((3, "CLOSED", "complete"), "pass")
    assert "red_first_violation" not in checked.findings

    project.git("reset", "--soft", "main")
    at, checked = step(project.commit({}))
    assert checked.envelope["run"]["cycles"][0]["phase"] == "CLOSED"
    assert (at[2], checked.stops) == ("refactor_or_advance", set())
    assert "fails without it" in checked.findings["red_first_violation"]["message"]


def test_code_that_comes_with_a_failing_test_is_to_be_cut_back(tmp_path):
    project = planned(
        tmp_path, plan_of(target("test_adds_vat")), {SOURCE: "def with_vat(cents):\n    return 0\n"}
    )
    at, checked = step(project.commit({TESTS: ADDS_VAT, SOURCE: WRONG_TAX}))
    assert at == (1, "AWAITING_TEST", "create_stub")
    assert SOURCE in checked.findings["implementation_during_red"]["message"]
    assert ">  cycle 1" in project.run("--plan", "plan.md").stdout


def test_a_target_that_is_green_already_is_tried_against_faults(tmp_path):
    project = planned(tmp_path, plan_of(target("test_adds_vat")), {SOURCE: TAX})
    at, checked = step(project.commit({TESTS: ADDS_VAT}))
    assert (at, checked.verdict) == ((1, "SENSITIVITY_REQUIRED", "run_sensitivity_check"), "unfinished")
    assert f"{SOURCE}:1" in checked.findings["already_green"]["detail"]

    at, checked = step(project.commit({TESTS: ADDS_VAT.replace("120", "125").replace("66", "68")}))
    assert at == (1, "AWAITING_IMPL", "write_implementation")


def test_a_pin_must_pass_and_must_check_something(tmp_path):
    project = planned(tmp_path, plan_of(f"pin_cycle: true, {target('test_zero')}"), {SOURCE: TAX})
    assert step(project.commit({TESTS: IMPORT + ZERO.replace("== 0", "== 1")}))[0] == (
        1,
        "AWAITING_PIN",
        "write_test",
    )
    at, checked = step(project.commit({TESTS: IMPORT + ZERO.replace("assert ", "").replace(" == 0", "")}))
    assert (at, checked.stops) == (
        (1, "SENSITIVITY_REQUIRED", "run_sensitivity_check"),
        {"target_insensitive"},
    )


def test_one_new_test_is_adopted_and_several_must_be_told_apart(tmp_path):
    project = planned(tmp_path, plan_of(target("test_vat")))
    at, checked = step(project.commit({TESTS: ADDS_VAT + ZERO, SOURCE: STUB}))
    assert (at, checked.verdict) == ((1, "AWAITING_TEST", "name_target_test"), "unfinished")
    assert checked.findings["multiple_new_tests"]["detail"] == f"{TESTS}::test_adds_vat\n{TESTS}::test_zero"

    at, checked = step(project.commit({TESTS: ADDS_VAT}))
    assert at == (1, "AWAITING_IMPL", "write_implementation")
    assert "declared_test_mismatch" in checked.findings


def test_every_target_of_a_contract_must_be_red(tmp_path):
    both = f'contract_cycle: true, tests: ["{TESTS}::test_adds_vat", "{TESTS}::test_zero"]'
    project = planned(tmp_path, plan_of(both))
    project.commit({TESTS: ADDS_VAT + ZERO, SOURCE: "def with_vat(cents):\n    return 0\n"})
    at, checked = step(project)
    assert (at, checked.findings["targets_mixed"]["test"]) == (
        (1, "AWAITING_TEST", "write_test"),
        f"{TESTS}::test_zero",
    )
    assert step(project.commit({SOURCE: STUB}).commit({SOURCE: TAX}))[1].verdict == "pass"


@pytest.mark.parametrize(
    ("files", "stops"),
    [
        (
            {TESTS: ADDS_VAT.replace("120", "125").replace("66", "68"), SOURCE: WRONG_TAX},
            {"frozen_test_changed"},
        ),
        ({TESTS: ADDS_VAT.replace("== 66", "> 0"), SOURCE: TAX}, {"frozen_test_changed"}),
        ({TESTS: ADDS_VAT.replace("with_vat", "gross"), SOURCE: TAX.replace("with_vat", "gross")}, set()),
        ({TESTS: ADDS_VAT + "    assert with_vat(5) == 6\n", SOURCE: TAX}, set()),
    ],
    ids=["bent to fit", "loosened", "follows a rename", "tightened"],
)
def test_a_target_freezes_at_red(tmp_path, files, stops):
    project = planned(tmp_path, plan_of(target("test_adds_vat"))).commit({TESTS: ADDS_VAT, SOURCE: STUB})
    assert step(project.commit(files))[1].stops == stops


def test_a_cycle_closes_only_on_a_clean_sweep_and_a_later_red_does_not_reopen_it(tmp_path):
    linted = {
        "tdd.toml": CONFIG.replace(
            "python -m compileall -q shop", "! grep -r FIXME shop tests --include=*.py"
        )
    }
    halves = IMPORT + "\n\ndef test_half():  # FIXME\n    assert with_vat(3) == 4\n"
    project = planned(
        tmp_path, plan_of(target("test_adds_vat"), 'test: "tests/test_half.py::test_half"'), linted
    )
    project.commit({TESTS: ADDS_VAT, SOURCE: STUB}).commit({SOURCE: TAX + "# FIXME\n"})
    at, checked = step(project.commit({"tests/test_half.py": halves}))
    assert (at, checked.stops) == ((1, "AWAITING_REFACTOR", "fix_regression"), {"gate_failed"})

    project.git("reset", "--hard", "HEAD~2")
    at, checked = step(project.commit({SOURCE: TAX}).commit({"tests/test_half.py": halves}))
    assert (at, checked.verdict) == ((2, "AWAITING_IMPL", "write_implementation"), "unfinished")


def test_a_cycle_waits_for_its_annotations(tmp_path):
    project = planned(tmp_path, plan_of(target("test_adds_vat"), top="annotation_keys: [friction_note]\n"))
    assert step(project.commit({TESTS: ADDS_VAT, SOURCE: TAX}))[0] == (
        1,
        "AWAITING_REFACTOR",
        "annotate_cycle",
    )


def test_a_stacked_change_goes_on_from_where_its_base_got(tmp_path):
    project = planned(tmp_path, PLAN).commit({TESTS: ADDS_VAT, SOURCE: TAX})
    project.git("branch", "--force", "main")
    assert step(project.commit({"notes.md": "Next.\n"}))[0] == (2, "AWAITING_PIN", "write_test")


def test_one_parameter_can_be_a_target(tmp_path):
    table = IMPORT + 'import pytest\n\n\n@pytest.mark.parametrize("net, gross", [(0, 0), (100, 120)])\n'
    table += "def test_vat(net, gross):\n    assert with_vat(net) == gross\n"
    project = planned(
        tmp_path, plan_of(target("test_vat[100-120]")), {SOURCE: "def with_vat(cents):\n    return 0\n"}
    )
    assert step(project.commit({TESTS: table}))[0] == (1, "AWAITING_IMPL", "write_implementation")


@needs("node")
def test_a_contract_can_span_projects_and_runners(tmp_path):
    config = '[project.web]\nroot = "web"\nadapter = "node"\n[project.cli]\nroot = "cli"\nadapter = "exec"\n'
    config += 'test_paths = ["tests/"]\ntest_command = "sh {file}"\n'
    plan = "---\ncycles:\n- n: 1\n  projects: [web, cli]\n  contract_cycle: true\n"
    plan += '  tests: ["web::vat.test.js > vat adds a fifth", "cli/tests/vat.sh"]\n---\n'
    stubs = {"web/vat.js": "exports.vat = () => 0;\n", "cli/vat.sh": "echo 0\n", "web/package.json": "{}"}
    project = Project(tmp_path, {"tdd.toml": config, "plan.md": plan} | stubs)
    web = """
        const { describe, it } = require("node:test");
        const assert = require("node:assert");
        const { vat } = require("./vat.js");
        describe("vat", () => { it("adds a fifth", () => { assert.equal(vat(100), 120); }); });
    """
    tests = {"web/vat.test.js": web, "cli/tests/vat.sh": 'test "$(sh vat.sh 100)" = 120\n'}
    project.commit(tests | {"cli/vat.sh": "echo to do\n"})
    assert step(project)[0] == (1, "AWAITING_IMPL", "write_implementation")
    code = {"web/vat.js": "exports.vat = (net) => net + net / 5;\n", "cli/vat.sh": "echo $(($1 + $1 / 5))\n"}
    at, checked = step(project.commit(code | {"Makefile": "all:\n"}))
    assert (at, checked.findings["undeclared_file_touched"]["path"]) == (
        (1, "CLOSED", "complete"),
        "Makefile",
    )


def test_a_malformed_or_missing_plan_is_a_usage_error(tmp_path):
    project = planned(tmp_path, PLAN.replace("n: 2", "n: 1"))
    checked = project.check("--plan", "plan.md")
    assert (checked.exit_code, checked.findings["plan_invalid"]["line"]) == (2, 7)
    assert project.check("--plan", "nowhere.md").exit_code == 2
