"""`tddbot check --plan` on histories that could pass for a cycle, or hide one."""

from tests.cli.project import Project
from tests.cli.test_check_plan import (
    ADDS_VAT,
    IMPORT,
    SOURCE,
    STUB,
    TAX,
    TESTS,
    WRONG_TAX,
    ZERO,
    plan_of,
    planned,
    step,
    target,
)
from tests.programs import needs

VAT = target("test_adds_vat")


def test_a_merge_of_the_base_is_no_refactoring(tmp_path):
    project = planned(tmp_path, plan_of("refactor_cycle: true"), {TESTS: ADDS_VAT, SOURCE: TAX})
    project.git("switch", "--quiet", "main")
    project.commit({SOURCE: TAX.replace("cents", "net")}).git("switch", "--quiet", "pr")
    project.git("merge", "--no-edit", "main")
    assert step(project)[0] == (1, "AWAITING_REFACTOR", "refactor_or_advance")


def test_an_old_test_that_passes_does_no_cycle(tmp_path):
    at, checked = step(planned(tmp_path, plan_of(VAT), {TESTS: ADDS_VAT, SOURCE: TAX}))
    assert (at, set(checked.findings)) == ((1, "AWAITING_TEST", "write_test"), {"awaiting_test"})


def test_breaking_the_code_and_restoring_it_makes_no_red(tmp_path):
    project = planned(tmp_path, plan_of(VAT), {SOURCE: TAX})
    at, checked = step(project.commit({SOURCE: WRONG_TAX}).commit({TESTS: ADDS_VAT}).commit({SOURCE: TAX}))
    assert at == (1, "SENSITIVITY_REQUIRED", "run_sensitivity_check")
    assert "red_first_violation" in checked.findings


def test_a_pin_that_the_code_was_changed_for_is_pointed_out(tmp_path):
    project = planned(tmp_path, plan_of(f"pin_cycle: true, {VAT}"), {SOURCE: WRONG_TAX})
    assert "pin_needed_code" in step(project.commit({TESTS: ADDS_VAT}).commit({SOURCE: TAX}))[1].findings


def test_a_red_target_may_bring_other_failing_tests(tmp_path):
    project = planned(tmp_path, plan_of(VAT)).commit({TESTS: ADDS_VAT + ZERO, SOURCE: STUB})
    assert step(project)[0] == (1, "AWAITING_IMPL", "write_implementation")
    project.commit({SOURCE: TAX.replace("return", "return 1 if cents == 0 else")})
    assert step(project)[0] == (1, "AWAITING_REFACTOR", "fix_regression")


def test_code_that_does_not_load_after_red_is_still_to_be_written(tmp_path):
    project = planned(tmp_path, plan_of(VAT)).commit({TESTS: ADDS_VAT, SOURCE: STUB})
    assert step(project.commit({SOURCE: "def with_vat(:\n"}))[0] == (
        1,
        "AWAITING_IMPL",
        "write_implementation",
    )


def test_cycles_may_each_add_a_case_to_one_table(tmp_path):
    def table(*cases):
        rows = f'import pytest\n\n\n@pytest.mark.parametrize("net, gross", {list(cases)})\n'
        return {TESTS: IMPORT + rows + "def test_vat(net, gross):\n    assert with_vat(net) == gross\n"}

    project = planned(tmp_path, plan_of(target("test_vat[100-120]"), target("test_vat[-5-0]")))
    project.commit(table((100, 120)) | {SOURCE: STUB})
    project.commit({SOURCE: "def with_vat(cents):\n    vat = cents // 5\n    return cents + vat\n"})
    project.commit(table((100, 120), (-5, 0)))
    assert step(project)[0] == (2, "AWAITING_IMPL", "write_implementation")

    project.commit({SOURCE: "def with_vat(cents):\n    return max(0, cents + cents // 5)\n"})
    project.git("reset", "--soft", "main")
    assert step(project.commit({}))[0] == (2, "CLOSED", "complete")


def test_one_test_does_not_do_two_cycles_at_once(tmp_path):
    project = planned(tmp_path, plan_of(VAT, VAT)).commit({TESTS: ADDS_VAT, SOURCE: TAX})
    assert [each["phase"] for each in step(project)[1].envelope["run"]["cycles"]] == [
        "AWAITING_REFACTOR",
        "AWAITING_TEST",
    ]
    project.commit({TESTS: ADDS_VAT + "    assert with_vat(-5) == 0\n"})
    assert step(project)[0] == (2, "AWAITING_IMPL", "write_implementation")


@needs("go")
def test_a_subtest_that_does_not_compile_needs_a_stub(tmp_path):
    config = '[project.shop]\nroot = "."\nadapter = "go"\n'
    start = {"tdd.toml": config, "go.mod": "module shop\n\ngo 1.21\n", "tax.go": "package shop\n"}
    test = """
        package shop

        import "testing"

        func TestVat(t *testing.T) {
            t.Run("a fifth", func(t *testing.T) {
                if Vat(100) != 120 {
                    t.Fatal("wrong")
                }
            })
        }
    """
    project = Project(tmp_path, start).commit(
        {"plan.md": plan_of("test: TestVat/a_fifth"), "tax_test.go": test}
    )
    assert step(project)[0] == (1, "AWAITING_TEST", "create_stub")
    project.commit({"tax.go": "package shop\n\nfunc Vat(cents int) int { return 0 }\n"})
    assert step(project)[0] == (1, "AWAITING_IMPL", "write_implementation")
