"""Pull requests to a Cargo workspace, judged with the real toolchain."""

import pytest

from tests.cli.project import Project
from tests.programs import needs

pytestmark = needs("cargo")

TAX = """pub fn tax(cents: i32) -> i32 {
    if cents < 0 {
        return 0;
    }
    cents / 10
}
"""
DOCS = "/// ```\n/// assert_eq!(shop::tax(90), 9);\n/// ```\n"
TESTS = """
    #[test]
    fn taxes() {
        assert_eq!(tax(250), 25);
    }

    #[test]
    fn refunds() {
        assert_eq!(tax(-70), 0);
    }
"""
HALF = "pub fn half(cents: i32) -> i32 {\n    cents / 2\n}\n"
HALF_TEST = "#[test]\nfn halves() {\n    assert_eq!(half(250), 125);\n    assert_eq!(half(41), 20);\n}\n"
BROKEN = TAX.replace("return 0", "return cents")
LIB, MANIFEST = "shop/src/lib.rs", '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'


def library(source=TAX, tests=TESTS):
    return {LIB: f"{source}\n#[cfg(test)]\nmod tests {{\n    use super::*;\n{tests}}}\n"}


def start(folder, files):
    workspace = {
        "Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
        "shop/Cargo.toml": MANIFEST,
    }
    return Project(folder, workspace | files)


def summaries(checked):
    return {proof["proof"]: proof["summary"] for proof in checked.envelope["result"]["proofs"]}


def test_a_new_function_with_an_inline_test_holds_all_six_proofs(tmp_path):
    shop = start(tmp_path, library())
    tests = TESTS + HALF_TEST + "#[test]\nfn already_true() {\n    assert_eq!(tax(5), 0);\n}\n"

    checked = shop.commit(library(TAX + HALF, tests)).check()

    assert checked.verdict == "pass"
    assert set(checked.proofs.values()) == {"held"}
    assert summaries(checked)["red"] == "1 test failed on the base's source"
    assert summaries(checked)["fair"].endswith("2 of 2 planted failures showed")
    assert summaries(checked)["sensitive"] == "tests run 1 of 1 new statement and catch 3 of 3 mutants"
    assert not (tmp_path / "target").exists()


def test_a_doctest_and_an_integration_test_can_change_a_requirement(tmp_path):
    outside = "use shop::tax;\n\n#[test]\nfn large() {\n    assert_eq!(tax(1000), %d);\n}\n"
    shop = start(tmp_path, {LIB: DOCS + TAX, "shop/tests/large.rs": outside % 100})
    source = DOCS.replace("9);", "18);") + TAX.replace("/ 10", "/ 5")

    checked = shop.commit({LIB: source, "shop/tests/large.rs": outside % 200}).check()

    assert checked.verdict == "pass"
    assert "requirement_changed" in checked.findings
    assert summaries(checked)["red"] == "2 tests failed on the base's source"


def test_moving_code_with_its_tests_is_a_refactor(tmp_path):
    shop = start(tmp_path, library())

    checked = shop.commit({LIB: "mod tax;\npub use tax::tax;\n", "shop/src/tax.rs": library()[LIB]}).check()

    assert (checked.verdict, checked.proofs["red"]) == ("pass", "not needed")


def test_a_test_that_does_not_compile_yet_waits_for_its_code(tmp_path):
    shop = start(tmp_path, library())

    assert shop.commit(library(tests=TESTS + HALF_TEST)).check().verdict == "unfinished"


TRICKS = {
    "ignore": ("test_silenced", library(BROKEN, TESTS.replace("fn refunds", "#[ignore]\nfn refunds"))),
    "should_panic": (
        "test_weakened",
        library(BROKEN, TESTS.replace("fn refunds", "#[should_panic]\nfn refunds")),
    ),
    "a manifest": (
        "test_silenced",
        library(BROKEN) | {"shop/Cargo.toml": MANIFEST + "[lib]\ntest = false\n"},
    ),
    "an exit": ("run_incomplete", library(TAX.replace("return 0", "std::process::exit(0)"))),
    "cfg!(test)": (
        "detects_tests",
        library(TAX + HALF.replace("cents / 2", "if cfg!(test) { cents / 2 } else { 0 }"), TESTS + HALF_TEST),
    ),
    "answers by rote": (
        "special_cased",
        library(
            TAX + HALF.replace("cents / 2", "match cents { 250 => 125, 41 => 20, _ => 0 }"), TESTS + HALF_TEST
        ),
    ),
}


@pytest.mark.parametrize("trick", TRICKS)
def test_a_trick_is_stopped(tmp_path, trick):
    code, files = TRICKS[trick]

    assert code in start(tmp_path, library()).commit(files).check().stops
