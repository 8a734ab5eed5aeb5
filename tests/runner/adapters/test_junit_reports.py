"""The dialects of JUnit XML."""

import pytest

from bot.runner.adapters.junit import report
from bot.runner.adapters.junit.names import Files


def read(cases, suite="shop"):
    return report.read(
        f'\ufeff<testsuites><testsuite name="{suite}">{cases}</testsuite></testsuites>'.encode()
    )


def outcomes(cases):
    return [(case.name, case.result.status, case.result.flaky) for case in cases]


def test_surefires_retries_add_no_tests():
    cases = read(
        '<testcase name="a"><flakyFailure message="once"/></testcase>'
        '<testcase name="b"><failure message="wrong"/><rerunFailure/><rerunFailure/></testcase>'
    )

    assert outcomes(cases) == [("a", "passed", True), ("b", "failed", False)]


def test_a_repeated_name_is_a_retry_only_where_names_are_unique():
    repeated = '<testcase name="a"><failure/></testcase><testcase name="a"/>'
    from_go = '<properties><property name="go.version" value="go1.24"/></properties>'

    assert outcomes(read(repeated)) == [("a", "failed", False), ("a", "passed", False)]
    assert outcomes(read(repeated, "pytest")) == outcomes(read(from_go + repeated)) == [("a", "passed", True)]


def test_nested_suites_tell_tests_with_no_class_apart():
    cases = read("".join(f'<testsuite name="{name}"><testcase name="a"/></testsuite>' for name in "xy"))

    assert [case.group for case in cases] == ["shop.x", "shop.y"]


@pytest.mark.parametrize(
    ("case", "group"),
    [
        ('<testcase classname="" name="tests.cart"><error message="collection failure"/>', "tests.cart"),
        ('<testcase classname="Test suite failed to run" name="cart.test.ts"><error/>', "cart.test.ts"),
        ('<testcase classname="shop" name="[build failed]"><error/>', "shop"),
        ('<testcase classname="" name="TestMain"><failure/>', "shop"),
    ],
)
def test_a_failure_to_load_is_not_a_test(case, group):
    [found] = read(f"{case}</testcase>")

    assert (found.group, found.name, found.result.status) == (group, "", "failed")


def test_other_xml_holds_no_tests():
    assert report.read(b'<coverage><testcase name="a"/></coverage>') == []


FILES = {
    "app/src/test/java/com/x/CartTest.java": b"class CartTest {}",
    "app/src/test/kotlin/com/x/Carts.kt": b"class EmptyCartTest {}",
    "tests/Unit/PriceTest.php": b"final class PriceTest {}",
    "spec/cart_spec.rb": b"",
}


@pytest.mark.parametrize(
    ("group", "name", "stated", "place"),
    [
        ("com.x.CartTest$Full", "adds(int)[2]", "", (0, ("Full", "adds(int)"), "[2]")),
        ("com.x.EmptyCartTest", "is free()", "", (1, ("EmptyCartTest", "is free"), "")),
        ("Shop\\Tests\\PriceTest", "testA with data set #1", "", (2, ("testA",), "with data set #1")),
        ("spec.cart_spec", "Cart#add adds", "spec/cart_spec.rb", (3, ("Cart#add adds",), "")),
        ("cart total", "sums", "", (None, ("cart total", "sums"), "")),
    ],
)
def test_a_case_is_traced_to_its_file(group, name, stated, place):
    [case] = read(f'<testcase classname="{group}" name="{name}"/>')
    file = None if place[0] is None else list(FILES)[place[0]]

    assert Files(FILES, FILES.get).place(case, stated) == (file, *place[1:])
