"""Files and folders that could hide a change, or its tests, from `tddbot check`."""

import pytest

from tests.cli.project import DISCOUNT, PRICES, Project
from tests.programs import needs

OTHER = {"other/pyproject.toml": "", "other/test_sum.py": "def test_sum():\n    assert 1 + 1 == 2\n"}
NEXT = "def following(number):\n    return number + 1\n"
ACCENT = b"# coding: latin-1\ndef accented(word):\n    return word + '\xe9'\n"


def test_a_head_that_the_base_already_holds_is_not_a_pass(tmp_path):
    checked = Project(tmp_path, PRICES).check()

    assert (checked.exit_code, checked.stops) == (3, {"no_change"})


@pytest.mark.parametrize(
    ("base", "head", "stop"),
    [
        (PRICES, OTHER | {"tests/test_prices.py": None}, "test_removed"),
        (PRICES | OTHER, {"shop/prices.py": None}, "regression"),
        (
            {f"api/{path}": text for path, text in PRICES.items()} | {"api/setup.cfg": ""} | OTHER,
            {"api/tests/test_prices.py": None},
            "test_removed",
        ),
    ],
    ids=["new inside", "old inside", "beside"],
)
def test_one_project_does_not_hide_the_tests_of_another(tmp_path, base, head, stop):
    assert Project(tmp_path, base).commit(head).check().stops == {stop}


def test_a_project_may_move_into_a_folder(tmp_path):
    base = PRICES | {"setup.cfg": ""}
    moved = {f"api/{path}": text for path, text in base.items()}

    assert Project(tmp_path, base).commit(dict.fromkeys(base) | moved).check().verdict == "pass"


@pytest.mark.parametrize(
    ("path", "module", "stops"),
    [
        ("tools/count.py", "tools.count", {"behaviour_differs"}),
        ("tasks.py", "tasks", {"behaviour_differs"}),
        ("tools/count.py", "shop.count", set()),
    ],
)
def test_code_named_like_tooling_is_source_if_it_is_imported(tmp_path, path, module, stops):
    test = f"from {module} import following\n\ndef test_following():\n    assert following(1) == 2\n"
    project = Project(tmp_path, {path: NEXT, "shop/count.py": NEXT, "tests/test_count.py": test})

    assert project.commit({path: NEXT.replace("+ 1", "+ 1 if number < 9 else 0")}).check().stops == stops


@pytest.mark.parametrize(("name", "stops"), [("rates.json", {"red_not_checked"}), ("package.json", set())])
def test_a_top_level_file_that_the_source_names_is_data_unless_it_is_a_manifest(tmp_path, name, stops):
    project = Project(tmp_path, PRICES | {"shop/rates.py": f"FILE = '{name}'\n", name: '{"rate": 5}'})

    assert project.commit({name: '{"rate": 6}'}).check().stops == stops


def test_a_syntax_error_is_no_refactor(tmp_path):
    project = Project(tmp_path, PRICES | {"shop/count.py": NEXT})

    assert project.commit({"shop/count.py": NEXT.replace(")", "")}).check().stops == {"red_not_checked"}


def test_source_that_is_not_utf_8_keeps_its_bytes(tmp_path):
    test = "from shop.words import accented\n\ndef test_accented():\n    assert accented('caf') == 'café'\n"
    project = Project(tmp_path / "caf\udce9", PRICES | {"shop/old.py": ACCENT})
    files = {
        "shop/words.py": ACCENT,
        "tests/test_words.py": test,
        "shop/old.py": ACCENT.replace(b"\xe9", b"\xe8"),
    }

    checked = project.commit(files).check()

    assert "known_failure" not in checked.findings
    assert "shop/old.py" in {finding.get("path") for finding in checked.findings.values()}


def test_many_unreached_functions_cost_few_runs(tmp_path):
    counting = f"with open({str(tmp_path / 'runs')!r}, 'a') as runs:\n    runs.write('.')\n"
    many = "".join(f"def times_{n}(number):\n    return number * {n}\n" for n in range(2, 62))
    project = Project(tmp_path / "shop", PRICES | {"tests/conftest.py": counting})

    checked = project.commit(DISCOUNT | {"shop/many.py": many}).check()

    assert checked.verdict == "ask"
    assert len((tmp_path / "runs").read_text()) < 30


def test_source_that_is_named_like_a_test_needs_one(tmp_path):
    project = Project(tmp_path, PRICES | {"shop/ab_test.py": NEXT, "shop/app.py": "import shop.ab_test\n"})

    assert project.commit({"shop/ab_test.py": NEXT.replace("1", "2")}).check().verdict == "ask"


def test_the_users_git_settings_change_nothing(tmp_path):
    project = Project(tmp_path, PRICES | {"shop/rates.py": "FILE = 'rates.json'\n", "rates.json": "5\n"})
    for name, value in (("color.ui", "always"), ("core.autocrlf", "true"), ("core.safecrlf", "true")):
        project.git("config", name, value)

    assert project.write({"rates.json": "66\n"}).check().stops == {"red_not_checked"}


@needs("node")
def test_a_base_run_that_is_cut_short_hides_no_removed_test(tmp_path):
    start = 'const test = require("node:test");\nconst assert = require("assert");\n'
    kept = start + 'test("adds", () => assert.equal(1 + 1, 2));\n'
    package = '{"scripts": {"test": "node --test"}}'
    exits = start + 'process.exit(0);\ntest("halves", () => assert.equal(8 / 2, 4));\n'
    project = Project(tmp_path, {"package.json": package, "a.test.js": kept, "b.test.js": exits})

    assert project.commit({"b.test.js": None}).check().stops == {"test_removed"}


@pytest.mark.parametrize(
    ("user", "stops"), [("from shop.count import following\n", {"red_not_checked"}), ("", set())]
)
def test_removing_a_module_that_is_still_imported_is_no_refactor(tmp_path, user, stops):
    project = Project(tmp_path, PRICES | {"shop/count.py": NEXT, "shop/app.py": user})

    assert project.commit({"shop/count.py": None}).check().stops == stops


def test_tests_may_read_a_submodule(tmp_path):
    Project(tmp_path / "rates", {"tax.txt": "10"})
    test = "def test_rate():\n    assert open('rates/tax.txt').read() == '10'\n"
    project = Project(tmp_path / "clone", PRICES)
    project.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", str(tmp_path / "rates"))

    assert project.commit({"tests/test_rates.py": test}).check().verdict == "pass"
