import pytest

from bot.runner.syntax import parse
from bot.runner.syntax.language import Strength


def module(code):
    return parse("src/lib.rs", code.encode())


@pytest.mark.parametrize(
    ("body", "strength", "expected"),
    [
        ('assert_eq!(f(1), vec![2, 3], "why {}", 4);', Strength.EXACT, "vec![2, 3]"),
        ("assert_eq!(Some(Cents::new(2)), f(1));", Strength.EXACT, "Some(Cents::new(2))"),
        ("assert_eq!(f(1), g(2));", Strength.EXACT, None),
        ("assert!(f(1) == 2);", Strength.EXACT, "2"),
        ("assert_eq!(f().len(), 2);", Strength.PARTIAL, "2"),
        ("assert!(f().is_ok());", Strength.LOOSE, None),
        ("assert!(true);", Strength.NONE, None),
        ("let _ = catch_unwind(|| assert!(f()));", Strength.NONE, None),
    ],
)
def test_how_much_a_check_pins(body, strength, expected):
    parsed = module(f"#[test]\nfn a() {{ {body} }}")
    [check] = parsed.units[0].checks
    where = check.expected and check.expected.range()

    assert (check.strength, where and parsed.text[where.start.index : where.end.index]) == (
        strength,
        expected,
    )


@pytest.mark.parametrize(
    ("condition", "is_for_tests"),
    [
        ("test", True),
        ('all(feature = "a", test)', True),
        ("not(test)", False),
        ("all(unix, not(test))", False),
        ('any(test, feature = "a")', False),
        ('feature = "test"', False),
    ],
)
def test_only_what_no_other_build_has_belongs_to_the_tests(condition, is_for_tests):
    assert module(f"#[cfg({condition})]\nfn a() {{}}").units[0].inline_test == is_for_tests


def documented(prose, example):
    return f"/// {prose}\n/// ```\n/// {example}\n/// ```\n#[inline]\nfn a() {{}}\n"


def test_a_doctest_is_its_examples_alone():
    texts = (
        documented("Café.", "a(1);"),
        documented("Other words.", "a( 1 );"),
        documented("Café.", "a(2);"),
    )
    first, reworded, edited = (module(text).by_names["a", "doctest"].fingerprint() for text in texts)

    assert first == reworded != edited


def test_a_graft_has_one_sides_code_and_the_others_tests():
    code = module(documented("Old.", "old();") + "#[cfg(test)]\nmod tests { #[test] fn old() {} }\n")
    tests = module(
        documented("New.", "new();")
        + "fn b() {}\n#[cfg(test)]\nuse std::fs;\n#[cfg(test)]\nmod tests { #[test] fn new() {} }\n"
    )

    grafted = module(code.language.graft(code, tests))

    assert [unit.title for unit in grafted.units] == ["a.doctest", "a", "fs", "tests", "tests.new"]
    assert "old" not in grafted.text


def test_imports_are_taken_out_one_by_one():
    parsed = module("use a::{b, c::{d, e}};\n#[cfg(test)]\nuse f::g;\n")

    left = parsed.language.without(parsed, [parsed.by_names["d",], parsed.by_names["g",]])

    assert left == "use a::{b, c::{ e}};\n\n\n"


@pytest.mark.parametrize(
    ("code", "is_sign"),
    [
        ("if cfg!(any(test, miri)) {}", True),
        ("#[cfg(not(test))] fn a() {}", True),
        ('if cfg!(feature = "test-utils") {}', False),
        ("#[cfg_attr(test, derive(Debug))] struct A;", False),
    ],
)
def test_signs_that_source_looks_for_the_test_run(code, is_sign):
    assert bool(module("").language.test_run_signs.search(code)) == is_sign
