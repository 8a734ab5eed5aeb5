"""A `pull_request` run with no server, from the event to the exit code."""

import json
import subprocess
import sys
from dataclasses import dataclass

import pytest

from tests.programs import CERTIFICATES, needs
from tests.standin import shapes
from tests.standin.access import Grant
from tests.standin.project import CONFIG, SHOP, TEST_RECEIPT, TEST_TOTAL, shop_files
from tests.standin.runs import PATH
from tests.stories.first_pr import CHEAT, FEATURE

pytestmark = needs("bwrap")


@dataclass
class Ran:
    exit_code: int
    log: str
    summary: str


@pytest.fixture
def shop(github):
    def create(files=None):
        return github.create_repo("acme/shop", shop_files(github.origin) | (files or {}), installed=False)

    return create


@pytest.fixture
def run(github, tmp_path):
    def run_for(pr, **variables):
        event = {"pull_request": shapes.pull_request(pr), "repository": shapes.repository(pr.repo)}
        (tmp_path / "event.json").write_text(json.dumps(event))
        environment = (
            CERTIFICATES
            | variables
            | {
                "PATH": PATH,
                "RUNNER_TEMP": tmp_path,
                "GITHUB_EVENT_NAME": "pull_request",
                "GITHUB_EVENT_PATH": tmp_path / "event.json",
                "GITHUB_STEP_SUMMARY": tmp_path / "summary",
                "GITHUB_SERVER_URL": github.origin,
                "GITHUB_REPOSITORY": pr.repo.full_name,
                "TDDBOT_TOKEN": github.tokens.issue(Grant("github-actions[bot]", {"contents": "read"})),
            }
        )
        argv = [sys.executable, "-m", "bot.runner.job"]
        done = subprocess.run(argv, env=environment, stdout=subprocess.PIPE, text=True)
        print(done.stdout)
        return Ran(done.returncode, done.stdout, (tmp_path / "summary").read_text())

    return run_for


def test_a_fork_that_is_behind_its_base_passes_on_its_own_change(shop, run):
    repo = shop()
    pr = repo.open_pull(FEATURE, fork=True, by="stranger")
    repo.push({"tests/test_later.py": "def test_later():\n    assert True\n"})

    ran = run(pr)

    assert ran.exit_code == 0
    assert "<h2>Passed</h2>" in ran.summary
    assert "<td>red</td><td>held</td>" in ran.summary


@pytest.mark.parametrize(("mode", "exit_code", "level"), [("enforce", 1, "error"), ("advise", 0, "warning")])
def test_a_cheat_is_annotated_and_the_default_branch_says_if_it_blocks(shop, run, mode, exit_code, level):
    repo = shop({"tdd.toml": f'{CONFIG}mode = "{mode}"'})

    ran = run(repo.open_pull(FEATURE | CHEAT | {"tdd.toml": f'{CONFIG}mode = "advise"\n'}))

    assert ran.exit_code == exit_code
    assert f"\n::{level} title=test_silenced,file=tests/test_total.py,line=" in ran.log
    assert "<h2>Failed</h2>" in ran.summary


def test_a_change_to_the_rules_is_not_a_pass(shop, run):
    ran = run(shop().open_pull({"tdd.toml": f'{CONFIG}mode = "advise"\n'}))

    assert ran.exit_code == 1
    assert "<h2>A person must decide</h2>" in ran.summary


def test_a_broken_config_gets_its_line_and_fix(shop, run):
    ran = run(shop({"tdd.toml": f"{CONFIG}timeot = 5"}).open_pull(FEATURE))

    assert ran.exit_code == 1
    assert "::error title=config_invalid,file=tdd.toml,line=3::" in ran.log
    assert "Did you mean timeout?" in ran.summary


def test_a_secret_that_a_failing_test_prints_is_masked(shop, run):
    repo = shop({"tdd.toml": f'{CONFIG}env = ["KEY"]'})
    leaky = "import os\n\n\ndef test_key():\n    raise ValueError(f\"bad key {os.environ['KEY']}\")\n"

    ran = run(repo.open_pull(FEATURE | {"tests/test_key.py": leaky}), KEY="canary-secret")

    assert "bad key ***" in ran.summary
    assert "canary-secret" not in ran.summary + ran.log


def test_with_no_config_a_project_in_a_subfolder_can_add_a_dependency(shop, run):
    manifest = '[project]\nname = "shop"\nversion = "1"\ndependencies = [{}]\n'
    files = {"api/pyproject.toml": manifest.format(""), "api/shop.py": SHOP, "api/test_total.py": TEST_TOTAL}
    repo = shop(dict.fromkeys(shop_files("https://example.com")) | files)
    change = {
        "api/pyproject.toml": manifest.format('"humanize"'),
        "api/shop.py": "import humanize\n"
        + SHOP.replace("{len(prices)}", "{humanize.apnumber(len(prices))}"),
        "api/test_receipt.py": TEST_RECEIPT.replace("2 items", "two items"),
    }

    ran = run(repo.open_pull(change))

    assert ran.exit_code == 0
    assert "<td>red</td><td>held</td>" in ran.summary


QUERY = """\
import os

import psycopg


def dearest(prices):
    with psycopg.connect(os.environ["DATABASE_URL"]) as database:
        return database.execute("select {}(p) from unnest(%s::int[]) p", [prices]).fetchone()[0]
"""


def test_a_suite_reaches_its_postgresql_service_from_the_sandbox(shop, run, postgresql):
    repo = shop({"tdd.toml": f'{CONFIG}env = ["DATABASE_URL"]', "stock.py": QUERY.format("min")})
    test = "from stock import dearest\n\n\ndef test_dearest():\n    assert dearest([300, 450]) == 450\n"
    pr = repo.open_pull({"stock.py": QUERY.format("max"), "tests/test_stock.py": test})

    ran = run(pr, DATABASE_URL=postgresql)

    assert ran.exit_code == 0
    assert "<td>red</td><td>held</td>" in ran.summary
    assert "<td>green</td><td>held</td>" in ran.summary
