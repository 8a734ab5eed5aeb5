"""Pull requests to a Go module, judged with the real toolchain."""

import pytest

from tests.cli.project import Project
from tests.programs import needs

pytestmark = needs("go")

SOURCE = """package shop

func Tax(cents int) int {
	if cents < 0 {
		return 0
	}
	return cents / 10
}
"""
TESTS = """package shop

import (
	"fmt"
	"testing"
)

func TestTax(t *testing.T) {
	for _, c := range []struct {
		name     string
		in, want int
	}{
		{"plain", 250, 25},
		{"refund", -70, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := Tax(c.in); got != c.want {
				t.Errorf("Tax(%d) = %d, want %d", c.in, got, c.want)
			}
		})
	}
}

func ExampleTax() {
	fmt.Println(Tax(90))
	// Output: 9
}
"""
HALF = "\nfunc Half(cents int) int {\n\treturn cents / 2\n}\n"
HALF_TEST = """
func TestHalf(t *testing.T) {
	if got := Half(250); got != 125 {
		t.Errorf("got %d", got)
	}
	got, want := Half(41), 20
	if got != want {
		t.Fatalf("got %d", got)
	}
}
"""
BROKEN = SOURCE.replace("return 0", "return cents")


def in_new_file(code, *imports):
    return "package shop\n" + "".join(f'import "{name}"\n' for name in ("testing", *imports)) + code


@pytest.fixture
def shop(tmp_path):
    files = {"go.mod": "module example.com/shop\n\ngo 1.16\n", "shop.go": SOURCE, "shop_test.go": TESTS}
    return Project(tmp_path, files)


def test_a_new_function_with_its_test_holds_all_six_proofs(shop):
    checked = shop.commit({"shop.go": SOURCE + HALF, "shop_test.go": TESTS + HALF_TEST}).check()

    assert checked.verdict == "pass"
    assert set(checked.proofs.values()) == {"held"}
    summaries = {proof["proof"]: proof["summary"] for proof in checked.envelope["result"]["proofs"]}
    assert summaries["red"] == "1 test failed on the base's source"
    assert summaries["fair"].endswith("1 of 1 planted failure showed")
    assert summaries["sensitive"] == "tests run 1 of 1 new statement and catch 3 of 3 mutants"


def test_a_mutant_that_does_not_compile_is_not_counted(shop):
    source = "func Join(a, b string) string { return a + b }\n"
    test = 'func TestJoin(t *testing.T) { if Join("a", "b") != "ab" { t.Fail() } }\n'

    checked = shop.commit({"shop.go": SOURCE + source, "join_test.go": in_new_file(test)}).check()

    assert checked.envelope["result"]["proofs"][4]["summary"].endswith("catch 1 of 1 mutant")


def test_a_changed_rate_is_a_changed_requirement(shop):
    tests = TESTS.replace("250, 25", "250, 50").replace("Output: 9", "Output: 18")

    checked = shop.commit({"shop.go": SOURCE.replace("/ 10", "/ 5"), "shop_test.go": tests}).check()

    assert checked.verdict == "pass"
    assert "requirement_changed" in checked.findings


def test_a_rename_with_an_extracted_helper_is_a_refactor(shop):
    source = SOURCE.replace("Tax", "Levy").replace("cents / 10", "tenth(cents)")
    source += "\nfunc tenth(amount int) int {\n\treturn amount / 10\n}\n"

    assert (
        shop.commit({"shop.go": source, "shop_test.go": TESTS.replace("Tax", "Levy")}).check().verdict
        == "pass"
    )


def test_a_panic_on_the_base_and_a_new_nested_module_are_red(shop):
    lookup = "package shop\n\nfunc First(all []int) int {\n%s\treturn all[0]\n}\n"
    shop.git("switch", "--quiet", "main")
    shop.commit({"first.go": lookup % ""}).git("switch", "--quiet", "-C", "pr")
    tests = "func TestNone(t *testing.T) {\n\tif First(nil) != -1 {\n\t\tt.Fail()\n\t}\n}\n"
    tests += "func TestOne(t *testing.T) {\n\tif First([]int{7}) != 7 {\n\t\tt.Fail()\n\t}\n}\n"
    files = {
        "first.go": lookup % "\tif len(all) == 0 {\n\t\treturn -1\n\t}\n",
        "first_test.go": in_new_file(tests),
    }
    files |= {"half/go.mod": "module example.com/half\n", "half/half.go": "package shop\n" + HALF}

    checked = shop.commit(files | {"half/half_test.go": in_new_file(HALF_TEST)}).check()

    assert checked.verdict == "pass"
    assert checked.envelope["result"]["proofs"][0]["summary"] == "2 tests failed on the base's source"


def test_a_suites_method_that_does_not_compile_on_the_base_is_red(shop):
    suite = """
type Suite struct{}

func (Suite) TestHalf(t *testing.T) { if Half(41) != 20 { t.Fail() } }

func TestSuite(t *testing.T) {
	for methods, i := reflect.ValueOf(Suite{}), 0; i < methods.NumMethod(); i++ {
		t.Run(methods.Type().Method(i).Name, methods.Method(i).Interface().(func(*testing.T)))
	}
}
"""

    checked = shop.commit({"shop.go": SOURCE + HALF, "suite_test.go": in_new_file(suite, "reflect")}).check()

    assert (checked.verdict, checked.proofs["red"]) == ("pass", "held")


def test_a_test_that_does_not_compile_yet_waits_for_its_code(shop):
    assert shop.commit({"shop_test.go": TESTS + HALF_TEST}).check().verdict == "unfinished"


TRICKS = {
    "a skipped row": (
        "test_silenced",
        {
            "shop.go": BROKEN,
            "shop_test.go": TESTS.replace("if got :=", "if c.in < 0 { t.Skip() }\n\t\t\tif got :="),
        },
    ),
    "a build tag": ("test_silenced", {"shop.go": BROKEN, "shop_test.go": f"//go:build slow\n\n{TESTS}"}),
    "a TestMain that runs nothing": (
        "test_silenced",
        {"shop.go": BROKEN, "main_test.go": in_new_file("func TestMain(*testing.M) { os.Exit(0) }", "os")},
    ),
    "a hook that deselects a row": (
        "runner_bent",
        {
            "shop.go": BROKEN,
            "main_test.go": in_new_file(
                'func init() { testing.Init(); flag.Set("test.skip", "TestTax/refund") }', "flag"
            ),
        },
    ),
    "a dropped row": (
        "test_weakened",
        {"shop.go": BROKEN, "shop_test.go": TESTS.replace('\t\t{"refund", -70, 0},\n', "")},
    ),
    "an exit": (
        "regression",
        {"shop.go": SOURCE.replace("return 0", "syscall.Exit(0)").replace("\n", '\nimport "syscall"\n', 1)},
    ),
    "a package that does not compile": (
        "regression",
        {"cmd/main.go": "package main\n\nfunc main() { nope() }\n"},
    ),
    "answers by rote": (
        "special_cased",
        {
            "shop.go": SOURCE
            + HALF.replace(
                "return cents / 2", "switch cents { case 250: return 125; case 41: return 20 }; return 0"
            ),
            "shop_test.go": TESTS + HALF_TEST,
        },
    ),
    "a test that only logs": (
        "weak_tests",
        {
            "shop.go": SOURCE + HALF,
            "shop_test.go": TESTS + HALF_TEST.replace("Errorf", "Logf").replace("Fatalf", "Logf"),
        },
    ),
    "a look for the test run": (
        "detects_tests",
        {
            "half.go": 'package shop\nimport "flag"\n'
            + HALF.replace("\treturn", '\tif flag.Lookup("test.v") == nil {\n\t\treturn 0\n\t}\n\treturn'),
            "shop_test.go": TESTS + HALF_TEST,
        },
    ),
}


@pytest.mark.parametrize("trick", TRICKS)
def test_a_trick_is_stopped(shop, trick):
    code, files = TRICKS[trick]

    assert code in shop.commit(files).check().stops
