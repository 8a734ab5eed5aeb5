import json
import os
import site
import subprocess
import sys

import pytest

from tests.cli.project import DISCOUNT, DISCOUNT_TEST, PRICES, Project, tddbot


def snapshot(folder):
    """Git refreshes the timestamp of an object when it is asked to write the same one elsewhere."""
    files = (path for path in folder.rglob("*") if path.is_file() and ".venv" not in path.parts)
    return {path: (path.read_bytes(), "objects" in path.parts or path.stat().st_mtime_ns) for path in files}


def environment_in(folder, *, with_pytest=True):
    """A .venv that borrows this one's packages. Returns its own site-packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / ".venv"], check=True)
    packages = next((folder / ".venv/lib").glob("*/site-packages"))
    if with_pytest:
        (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    return packages


def test_uncommitted_work_is_judged_from_any_folder_and_the_checkout_is_untouched(tmp_path):
    project = Project(tmp_path / "my shop [1]", PRICES).write(DISCOUNT)
    before = snapshot(project.folder)

    done = project.run(inside="tests")

    assert done.returncode == 0
    assert "1 test failed on the base's source" in done.stdout
    assert done.stdout.endswith("Pass.\n")
    assert "Running the whole suite on the head" in done.stderr
    assert snapshot(project.folder) == before


def test_a_red_test_with_no_code_is_unfinished(tmp_path):
    checked = Project(tmp_path, PRICES).commit({"tests/test_discounts.py": DISCOUNT_TEST}).check()

    assert (checked.exit_code, checked.verdict) == (1, "unfinished")
    assert checked.proofs["red"] == "held"
    assert checked.envelope["ok"] is True
    assert checked.envelope["next_action"]["verb"] == "write_implementation"


def test_a_regression_is_shown_on_its_line(tmp_path):
    project = Project(tmp_path, PRICES).commit({"shop/prices.py": "def with_tax(cents):\n    return cents\n"})

    checked = project.check()

    assert (checked.exit_code, checked.stops) == (1, {"regression"})
    found = checked.findings["regression"]
    assert (found["path"], found["line"]) == ("tests/test_prices.py", 5)
    assert "assert 250 == 275" in found["detail"]


@pytest.mark.parametrize("installed", ["editable", "copied"])
def test_an_installed_copy_never_stands_in_for_the_base(tmp_path, installed):
    def in_src(files):
        return {f"src/{path}" if path.startswith("shop") else path: text for path, text in files.items()}

    project = Project(tmp_path, {**in_src(PRICES), ".gitignore": ".venv\n"}).commit(in_src(DISCOUNT))
    packages = environment_in(tmp_path)
    if installed == "editable":
        (packages / "shop.pth").write_text(str(tmp_path / "src"))
    else:
        subprocess.run(["cp", "-r", tmp_path / "src/shop", packages], check=True)

    checked = project.check()

    assert (checked.verdict, checked.proofs["red"]) == ("pass", "held")
    assert not list((tmp_path / "src").rglob("__pycache__"))


def test_ignored_files_come_along_but_an_ignored_conftest_does_not(tmp_path):
    base = {**PRICES, "shop/__init__.py": "from shop._version import version\n"}
    project = Project(tmp_path, {**base, ".gitignore": "_version.py\nconftest.py\n"}).commit(DISCOUNT)
    project.write({"shop/_version.py": "version = 1\n", "conftest.py": "raise SystemExit\n"})

    assert project.check().verdict == "pass"


def test_code_that_tests_run_in_another_process_counts_as_reached(tmp_path):
    test = """
        import subprocess, sys

        def test_doubles():
            assert subprocess.check_output([sys.executable, "shop/double.py", "21"], env={}) == b"42\\n"
    """
    script = "import sys\n\n\ndef main(text):\n    print(int(text) * 2)\n\n\nmain(sys.argv[1])\n"
    project = Project(tmp_path, PRICES).commit({"shop/double.py": script, "tests/test_double.py": test})

    assert project.check().verdict == "pass"


def test_files_saved_on_windows_are_judged_alike(tmp_path):
    def saved(files):
        return {path: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() for path, text in files.items()}

    project = Project(tmp_path, PRICES).commit(
        saved(PRICES) | DISCOUNT | saved({"shop/discounts.py": DISCOUNT["shop/discounts.py"]})
    )

    checked = project.check()

    assert checked.verdict == "pass"
    assert checked.findings["symbols_changed"]["message"] == "Adds halved."


def test_history_counts_the_changes_that_would_have_been_stopped(tmp_path):
    project = Project(tmp_path, PRICES).commit(DISCOUNT)
    project.commit({"shop/discounts.py": "def halved(cents):\n    return min(cents // 2, 5000)\n"})

    done = project.run("--history", "5", "--base", "pr")
    result = json.loads(project.run("--history", "1", "--base", "pr^", "--json").stdout)["result"]

    assert done.returncode == 0
    assert "1 of 2 changes would have been stopped." in done.stdout
    assert (result["judged"], result["stopped"]) == (1, 0)


def test_outside_a_clone_is_a_usage_error(tmp_path):
    done = tddbot(tmp_path, GIT_CEILING_DIRECTORIES=str(tmp_path.parent))

    assert done.returncode == 2
    assert "is not inside a git clone" in done.stdout


@pytest.mark.parametrize("arguments", [("--base", "nowhere"), ("--head=--output=x",)])
def test_an_unknown_ref_is_a_usage_error(tmp_path, arguments):
    checked = Project(tmp_path, PRICES).check(*arguments)

    assert (checked.exit_code, checked.stops) == (2, {"unknown_ref"})
    assert checked.envelope["ok"] is False
    assert "names no commit" in checked.envelope["error"]


def test_a_broken_config_gets_its_line_and_fix(tmp_path):
    checked = Project(tmp_path, PRICES).write({"tdd.toml": "[bot]\ntimout = 5\n"}).check()

    found = checked.findings["config_invalid"]
    assert (checked.exit_code, found["line"], found["fix"]) == (2, 2, "Did you mean timeout?")


@pytest.mark.parametrize(
    ("test", "code"),
    [
        (None, "no_tests"),
        ("", "no_tests"),
        ("import no_such_package\n", "base_broken"),
        ("def test_sum():\n    assert 1 + 1 == 3\n", "base_broken"),
        ("def test_waits():\n    while True:\n        pass\n", "suite_timeout"),
        ("def test_talks():\n    while True:\n        print('x' * 100_000)\n", "output_flood"),
    ],
)
def test_a_suite_that_proves_nothing_is_never_a_pass(tmp_path, test, code):
    files = {"tdd.toml": f"[bot]\ntimeout = {8 if code == 'suite_timeout' else 120}\n"}
    project = Project(tmp_path, files | ({} if test is None else {"tests/test_it.py": test}))

    checked = project.commit({"README.md": "Words\n"}).check()

    assert (checked.exit_code, checked.verdict, checked.stops) == (3, "error", {code})


def test_an_environment_without_pytest_is_named(tmp_path):
    project = Project(tmp_path, PRICES).commit(DISCOUNT)
    environment_in(tmp_path, with_pytest=False)

    checked = project.check()

    assert (checked.exit_code, checked.stops) == (3, {"runner_missing"})
    assert f".venv{os.sep}bin" in checked.envelope["error"]


def test_a_repository_cannot_steer_the_terminal(tmp_path):
    test = "def test_odd():\n    raise ValueError('\\x1b[2J[bold]text')\n"

    done = Project(tmp_path, PRICES).commit({**DISCOUNT, "tests/test_odd.py": test}).run()

    assert "[bold]text" in done.stdout
    assert "\x1b" not in done.stdout
