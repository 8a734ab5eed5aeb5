import subprocess
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.rules.config import Config, Project
from bot.rules.findings import UsageError
from bot.rules.plan import reading
from bot.rules.plan.contract import Cycle
from bot.rules.plan.mention import plan_named_in
from bot.rules.plan.reading import plan_path, read_plan, read_target

ADAPTERS = ["vitest", "jest", "node", "gradle", "junit", "xctest", "cargo", "exec", "go", "plugin"]
CONFIG = Config(
    project={"shop": Project(root=".", adapter="pytest", test_paths=("tests/",))}
    | {adapter: Project(root=adapter, adapter=adapter) for adapter in ADAPTERS}
)
TDD_CLI_EXAMPLE = """---
cycles:
  - n: 1
    project: shop
    test: tests/test_tax.py::test_adds_vat
    stub_expected: [shop/tax.py]
  - {n: 2, project: shop, pin_cycle: true, test: "tests/test_tax.py::test_zero"}
  - {n: 3, project: shop, refactor_cycle: true}
---
"""
ACCENTED = TDD_CLI_EXAMPLE.replace("n: 1\n", "n: 1\n    title: Café\n") + "\n# Crème\n\n---\nMore.\n"
REFACTOR = "n: 1, project: shop, refactor_cycle: true"


def read(text, config=CONFIG):
    return read_plan("plan.md", text if isinstance(text, bytes) else text.encode(), config)


def plan_of(*cycles, top=""):
    return "---\ncycles:\n" + "".join(f"  - {{{cycle}}}\n" for cycle in cycles) + f"{top}\n---\n"


def refusal(text):
    with pytest.raises(UsageError) as raised:
        read(text)
    assert (raised.value.finding.code, raised.value.finding.path) == ("plan_invalid", "plan.md")
    return raised.value.finding


def test_the_example_of_tdd_cli_reads_unchanged():
    plan = read(TDD_CLI_EXAMPLE)
    assert [(each.n, each.kind, [str(target) for target in each.targets]) for each in plan.cycles] == [
        (1, "standard", ["shop::tests/test_tax.py::test_adds_vat"]),
        (2, "pin", ["shop::tests/test_tax.py::test_zero"]),
        (3, "refactor", []),
    ]
    assert plan.cycles[0].stub_expected == ("shop/tax.py",)
    git = subprocess.run(
        ["git", "hash-object", "--stdin"], input=TDD_CLI_EXAMPLE.encode(), capture_output=True
    )
    assert plan.blob == git.stdout.decode().strip()


def test_every_key_has_its_other_spellings():
    plan = read("""---
defaults: &both {projects: [shop, go], title: Shared}
annotation_keys: risk
ancillary_files: [./README.md, 'docs\\tax.md']
criteria: Totals include VAT
cycles:
  - <<: *both
    n: 010
    title: Own
    contract_cycle: yes
    pin_cycle: no
    tests: [shop/tests/test_a.py::test_a, go::TestA]
    modifies_tests: tests/test_old.py
    criteria: [Zero stays zero]
    meta: {a: 1, a: 2}
    commit_red: "test: x"
  - {n: 9, projects: shop, tests: tests/test_a.py::test_b, title: null, criteria: Never negative}
...
""")
    first, second = plan.cycles
    assert (first.n, first.title, second.n, second.title, second.kind) == (9, "", 10, "Own", "contract")
    assert [str(each) for each in second.targets] == ["shop::tests/test_a.py::test_a", "go::TestA"]
    assert [str(each) for each in second.modifies_tests] == ["shop::tests/test_old.py"]
    assert (plan.annotation_keys, plan.ancillary_files) == (("risk",), ("README.md", "docs/tax.md"))
    assert plan.criteria == ("Totals include VAT", "Never negative", "Zero stays zero")


@pytest.mark.parametrize("title", ["no", "yes", "2026-02-30", "1.10", "0x1F", "12:30", "“Quoted”"])
def test_a_title_is_the_text_that_was_typed(title):
    assert read(plan_of(f"{REFACTOR}, title: {title}")).cycles[0].title == title


@pytest.mark.parametrize(
    "saved",
    [
        ACCENTED.replace("\n", "\r\n"),
        ACCENTED.replace("\n", "\r"),
        "\ufeff" + ACCENTED,
        "\n \n" + ACCENTED + "\n\n",
        ACCENTED.replace("\n", " \t\n"),
        ACCENTED.rstrip(),
        ACCENTED.replace("# ", "#\u00a0"),
        unicodedata.normalize("NFD", ACCENTED),
    ],
)
def test_how_it_was_saved_changes_only_the_blob(saved):
    clean, other = read(ACCENTED), read(saved)
    assert other.blob != clean.blob
    assert other.model_copy(update={"blob": clean.blob}) == clean


def test_another_word_is_another_wording():
    assert read(ACCENTED.replace("More", "Less")).wording != read(ACCENTED).wording


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
MALFORMED = [
    ("# Plan\n", 1, "does not open", "---"),
    ("", 1, "does not open", "---"),
    ("\n---\ncycles: []\n", 2, "never ends", "---"),
    ("---\n---\n", 1, "no cycles", "cycles:"),
    ("---\ncycles: []\n---\n", 2, "at least one", "n: 1"),
    ("---\ncycles:\n  - one\n---\n", 3, "mapping", "n: 1"),
    ("\n\n---\ncycles:\n\t- n: 1\n---\n", 5, "tab", "spaces"),
    ("---\ncycles:\n\u00a0\u00a0- n: 1\n---\n", 3, "no-break", "spaces"),
    ("---\ncycles:\n  - n: 1\n    n: 2\n---\n", 4, "n is given twice", "dash"),
    ("---\ncycles:\n  - title: Tax: add\n---\n", 3, "cannot be read", "quotes"),
    ("---\ncycles:\n  - title: “Tax: add”\n---\n", 3, "curly", "straight"),
    ('---\ncycles:\n  - title: "Tax\n    n: 1\n---\n', 3, "cannot be read", "close each quote"),
    ("---\ncycles:\n  - n:\u00a01\n    title: a\n---\n", 3, "no-break space for", "Retype"),
    ("---\ncycles: *none\n---\n", 2, "undefined alias", "quotes"),
    ("---\ncycles: \x07\n---\n", 2, "U+0007", "Delete"),
    (ACCENTED.encode("cp1252"), 4, "not UTF-8", "UTF-8"),
    (ACCENTED.encode("utf-16"), 1, "not UTF-8", "UTF-8"),
    (TDD_CLI_EXAMPLE.encode("utf-16-le"), 1, "not UTF-8", "UTF-8"),
    (plan_of("project: shop"), 3, "no number", "n: 1"),
    (plan_of("n: 1.5"), 3, "'1.5'", "whole number"),
    (plan_of(REFACTOR, REFACTOR), 4, "numbered 1", "n: 2"),
    (plan_of("n: 1"), 3, "no project", "project: shop"),
    (plan_of("n: 1, project: shpo"), 3, "'shpo'", "Did you mean shop?"),
    (plan_of("n: 1, project: “shop”"), 3, "curly", "straight"),
    (plan_of("n: 1, project: shop"), 3, "0 tests", "test: 'ID'"),
    (plan_of("n: 1, project: go, tests: [TestA, TestB]"), 3, "2 tests", "contract_cycle"),
    (
        plan_of("n: 1, project: go, contract_cycle: true, tests: [TestA, go/TestA]"),
        3,
        "1 test",
        "two or more",
    ),
    (plan_of(f"{REFACTOR}, test: a.py::b"), 3, "refactor cycle", "Remove"),
    (plan_of(f"{REFACTOR}, pin_cycle: true"), 3, "both", "Keep one"),
    (plan_of(f"{REFACTOR}, pin_cycle: maybe"), 3, "'maybe'", "true"),
    (plan_of("n: 1, project: shop, test: test_a"), 3, "not a test's id", "test_tax.py::"),
    (plan_of(REFACTOR, top="criteria:\n  - Given: this"), 5, "needs text", "quotes"),
    (plan_of(rf'{REFACTOR}, title: "\ud800"'), 3, "control character", "single quotes"),
    (plan_of(rf'{REFACTOR}, title: "\UFFFFFFFF"'), 3, "out of range", "Delete"),
    (plan_of(REFACTOR, top=BOMB), 16, "20,000 values", "aliases"),
    (plan_of(REFACTOR, top="a: &a {<<: *a}"), 4, "20,000 values", "aliases"),
    (plan_of(REFACTOR, top="a: " + "[" * 50_000), 4, "20 deep", "Flatten"),
    (plan_of(REFACTOR) + "x" * reading.MAX_PLAN_BYTES, 1, "500,000 bytes", "Split"),
    (plan_of(REFACTOR, top="#" * 100_000), 1, "100,000 characters", "Split"),
    (plan_of(REFACTOR) + "\u0301\u0316" * 120_000, 6, "30 accents", "Delete"),
    (plan_of(*[""] * 201), 203, "200 cycles", "Split"),
    (plan_of(f"n: 1, project: go, tests: {[f'Test{n}' for n in range(21)]}"), 3, "21 tests", "at most 20"),
    (plan_of(f"{REFACTOR}, stub_expected: {['a'] * 201}"), 3, "200 items", "Shorten"),
    (plan_of(f"{REFACTOR}, title: {'a' * 2001}"), 3, "2,000 characters", "Shorten"),
]


@pytest.mark.parametrize(("text", "line", "cause", "fix"), MALFORMED, ids=[case[2] for case in MALFORMED])
def test_a_malformed_plan_gets_the_line_and_the_fix(text, line, cause, fix):
    found = refusal(text)
    assert (found.line, cause in found.message, fix in found.fix) == (line, True, True), found


def test_a_missing_plan_is_named():
    with pytest.raises(UsageError, match=r"plan\.md: there is no such file"):
        read_plan("plan.md", None, CONFIG)


PIECES = [*"\n\t:-[]{},'\"#?|>\\%\x85", "&a ", "*a", "<<: ", "!!set ", "~", "n", "test", "---\n", "cycles"]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.integers(0, len(ACCENTED)), st.integers(0, 9), st.sampled_from(PIECES)), max_size=3)
)
def test_any_edit_gives_a_plan_or_a_line_of_the_file(edits):
    text = ACCENTED
    for at, length, piece in edits:
        text = text[:at] + piece + text[at + length :]
    try:
        assert read(text).cycles
    except UsageError as error:
        assert 1 <= error.finding.line <= text.count("\n") + 1


def target(text, project, config=CONFIG):
    return str(read_target(text, Cycle(n=1, projects=(project,)), config))


@pytest.mark.parametrize(
    ("project", "native", "wrong"),
    [
        ("shop", "tests/test_a.py::Class::test_b[p::q a/b]", "shpo::tests/test_a.py::test_b"),
        ("shop", "tests/test_a.py::test_b", "../test_a.py::test_b"),
        ("shop", "test_a.py::test_b", "-ptest_a.py::test_b"),
        ("vitest", "a.test.ts > suite > adds 1.5 > 1", "a.test.ts::adds"),
        ("jest", "src/a.test.js > suite title", "suite title"),
        ("node", "test/a.mjs > title", "test/a.mjs"),
        ("gradle", "com.x.FooTest$Inner/adds VAT", "com.x.FooTest.method"),
        ("junit", "com.x.FooTest/method", "method"),
        ("junit", "tests/TaxTest.php::testVat", "tests/TaxTest.php::"),
        ("xctest", "Bundle/Class/testName", "Class/testName"),
        ("cargo", "lib::module::name", "name"),
        ("exec", "tests/a.sh", "/bin/true"),
        ("go", "TestName/sub_test", "name"),
        ("go", "pkg/file_test.go::TestName/sub", "pkg/file.go::TestName"),
        ("plugin", "anything at all", ""),
    ],
)
def test_an_id_has_three_spellings_and_its_adapters_shape(project, native, wrong):
    for typed in (native, f"{project}::{native}", f"{project}/{native}", f"`{native}`", f"“{native}”"):
        assert target(typed, project) == f"{project}::{native}"
    with pytest.raises(ValueError, match=project):
        target(wrong, project)


def test_a_prefix_is_a_project_only_where_it_can_be():
    assert target("go::TestA", "shop") == "go::TestA"
    assert target("cargo::name", "cargo") == "cargo::cargo::name"
    assert target(r".\tests\test_a.py::test[caf\xe9]", "shop") == r"shop::tests/test_a.py::test[caf\xe9]"
    inside = Config(project={"shop": Project(root=".", adapter="pytest", test_paths=("shop/tests/",))})
    assert target("shop/tests/test_a.py::b", "shop", inside) == "shop::shop/tests/test_a.py::b"


def test_with_no_declared_projects_only_the_cycles_own_are_prefixes():
    text = plan_of("n: 1, projects: [a, b], contract_cycle: true, tests: [b/x.py::t, c/x.py::t]")
    assert [str(each) for each in read(text, Config()).cycles[0].targets] == ["b::x.py::t", "a::c/x.py::t"]


@pytest.mark.parametrize(
    "typed",
    [
        "`plans/a b.md`.",
        "“./plans/a b.md”",
        "'plans\\a b.md'",
        "[the plan](/plans/a%20b.md#top)",
        "[`plans/a b.md`](https://github.com/acme/shop/blob/main/plans/a%20b.md)",
    ],
)
def test_a_path_as_it_is_typed(typed):
    assert plan_path(typed) == "plans/a b.md"


@pytest.mark.parametrize(
    "typed",
    ["", "..", "a/../../b.md", "/etc/a.md", "C:\\a.md", "~/a.md", "https://a.test/a.md", "[a](a%00.md)"],
)
def test_a_path_outside_the_repository_is_refused(typed):
    with pytest.raises(ValueError, match="repository's root"):
        plan_path(typed)


@pytest.mark.parametrize(
    "description",
    [
        "Adds VAT.\r\nPlan: plans/a_b.md\r\nThanks.",
        "- **Plan:** `plans/a_b.md` (three cycles)",
        "**PLAN**: [the plan](./plans/a_b.md).",
        "**Plan: plans/a_b.md**",
        "Plan: **plans/a_b.md**",
        "## plan:plans\\a_b.md <!-- the path -->",
        "Plan: tidy up later\n\n1. Plan: plans/a_b.md",
    ],
)
def test_a_description_names_its_plan(description):
    assert plan_named_in(description) == "plans/a_b.md"


@pytest.mark.parametrize(
    "description",
    [
        "Plan: tidy up later",
        "Plan: README.md needs work",
        "Plan: N/A",
        "Plan:",
        "Test plan: a.md",
        "Plan: https://a.test/plan.md",
        "Plan: [design](https://a.test/plan.md)",
        "Plan: <plan.md>",
        "Plan: plans/<name>.md",
        "Plan: `path/to/plan.md`",
        "Plan: <!-- plans/a.md -->",
        "> Plan: a.md",
        "> She wrote\nPlan: a.md",
        "```\nPlan: a.md\n```",
        "    Plan: a.md",
        "<!--\n\nPlan: a.md\n\n-->",
        "Fill in <!--\nPlan: a.md\n-->",
    ],
)
def test_other_words_name_no_plan(description):
    assert plan_named_in(description) is None
