"""Pull requests to a project whose tests are scripts, in a language that tddbot cannot read."""

import pytest

from tests.cli.project import Project

CONFIG = "[project.greet]\nroot = '.'\nadapter = 'exec'\ntest_paths = ['checks/']\n"
GREET = 'echo "Hello, ${1:-world}"\n'
CHECK = '#!/bin/sh -e\ntest "$(sh greet.sh Ada)" = "Hello, Ada"\ntest "$(sh greet.sh)" = "Hello, world"\n'


@pytest.fixture
def greet(tmp_path):
    config = CONFIG + "test_command = 'sh -e {file}'\n"
    return Project(tmp_path, {"tdd.toml": config, "greet.sh": GREET, "checks/a greeting.sh": CHECK})


def test_a_new_script_is_red_then_green(greet):
    checked = greet.commit(
        {"part.sh": "echo Bye\n", "checks/part.sh": 'test "$(sh part.sh)" = Bye\n'}
    ).check()

    assert checked.verdict == "pass"
    assert list(checked.proofs.values()) == ["held"] * 3 + ["not checked"] * 3


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"greet.sh": GREET.replace("Hello", "Hi")}, "regression"),
        ({"greet.sh": f"set -u\n{GREET}"}, "red_not_checked"),
        ({"checks/a greeting.sh": None}, "test_removed"),
        ({"checks/a greeting.sh": CHECK.rpartition("test")[0]}, "test_weakened"),
        (
            {"greet.sh": GREET.replace("Hello", "Hi"), "checks/a greeting.sh": CHECK.replace("Hello", "Hi")},
            "test_weakened",
        ),
    ],
)
def test_what_cannot_be_shown_to_be_sound_is_stopped(greet, files, code):
    assert code in greet.commit(files).check().stops


def test_with_no_command_only_executable_files_are_run(tmp_path):
    greet = Project(tmp_path, {"tdd.toml": CONFIG, "greet.sh": GREET})
    greet.write({"checks/greeting": CHECK, "checks/names.txt": "Ada\n"})
    (tmp_path / "checks/greeting").chmod(0o755)

    checked = greet.commit({}).check()

    assert checked.verdict == "pass"
    assert checked.envelope["result"]["proofs"][1]["summary"] == "1 test passed"
