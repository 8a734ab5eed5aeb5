import pytest

from bot.runner.change.examples import examples
from bot.runner.experiments.mutations import mutations
from bot.runner.syntax import parse
from bot.runner.syntax.language import Strength


def module(code):
    return parse("a_test.go", f"package a\n{code}\n".encode())


def with_body(body):
    return module(f"func TestA(t *testing.T) {{\n{body}\n}}").units[0]


@pytest.mark.parametrize(
    ("body", "strength", "expected"),
    [
        ('if got := f(1); got != 2 { t.Errorf("no") }', Strength.EXACT, "2"),
        ("want := 2\nif want != f(1) { t.Fail() }", Strength.EXACT, "2"),
        ("if !reflect.DeepEqual(f(), []int{1}) { t.Fatal() }", Strength.EXACT, "[]int{1}"),
        ('if diff := cmp.Diff(tc.want, f()); diff != "" { t.Error(diff) }', Strength.EXACT, "tc.want"),
        ("if len(f()) != 3 { t.Fail() }", Strength.PARTIAL, "3"),
        ("if f() < 0 { t.Fail() }", Strength.LOOSE, None),
        ("if f() != 2 && f() != 3 { t.Fail() }", Strength.LOOSE, None),
        ("if false && f() != 2 { t.Fail() }", Strength.NONE, None),
        ('assert.Equal(t, 2, f(1), "why")', Strength.EXACT, "2"),
        ("s.Require().Equal(2, f(1))", Strength.EXACT, "2"),
        ("require.NoError(t, err)", Strength.PARTIAL, None),
        ("assert.NotNil(t, f())", Strength.LOOSE, None),
        ("assert.True(t, true)", Strength.NONE, None),
    ],
)
def test_how_much_a_check_pins(body, strength, expected):
    [check] = with_body(body).checks

    assert (check.strength, check.expected and check.expected.text()) == (strength, expected)


def test_the_wording_of_a_failure_leaves_no_mark():
    first, second = (with_body(f'if f() != 2 {{ t.Errorf("{text} %d", f()) }}') for text in ("got", "have"))

    assert first.fingerprint() == second.fingerprint()


@pytest.mark.parametrize("row", ["{1, 2, false}", "{in: 1, want: 2, wantErr: false}"])
def test_a_rows_result_is_found_by_its_fields_name(row):
    [example] = examples([with_body(f"_ = []struct {{ in, want int; wantErr bool }}{{{row}}}")])

    assert (example.inputs, example.expected) == (("1", "false"), ("2",))


def test_what_each_function_is_to_the_runner():
    units = module(
        "func Testify() {}\nfunc ExampleA() {}\nfunc ExampleB() {\n// Output: 1\n}\n"
        'func TestMain(m *testing.M) { m.Run() }\nfunc init() { flag.Set("test.run", "A") }'
    ).units

    assert [unit.kind for unit in units] == ["function", "function", "test", "function", "hook"]


def test_passing_an_error_on_gets_no_mutant():
    assert mutations(with_body('if err != nil {\nreturn 0, fmt.Errorf("reading: %w", err)\n}')) == []
    assert mutations(with_body("if err != nil {\nreturn 0, nil\n}"))


def test_an_import_goes_with_its_last_user():
    parsed = module('import (\n"fmt"\n"os"\n)\nfunc a() { fmt.Print(os.Args) }\nfunc b() { os.Exit(1) }')

    left = parsed.language.without(parsed, [parsed.by_names["a",]])

    assert left == 'package a\nimport (\n\n"os"\n)\n\nfunc b() { os.Exit(1) }\n'
