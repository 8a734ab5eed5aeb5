"""The workflows that `tddbot init` writes, and the composite action, as `act` runs them."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from bot.cli.workflow import standalone_workflow_text
from bot.rules.config import WORKFLOW_PATH
from tests.programs import CERTIFICATES, needs
from tests.standin import shapes
from tests.standin.access import Grant
from tests.standin.project import ACTION_REF
from tests.standin.runs import PATH
from tests.stories.first_pr import CHEAT, FEATURE

pytestmark = [needs("act", "bwrap"), pytest.mark.one_database]

ROOT = Path(__file__).parents[2]


@pytest.fixture
def act(tmp_path):
    """Builds the command that runs a repository's workflow on this machine, with no container."""
    for part in ("actions", "bot"):
        shutil.copytree(ROOT / part, tmp_path / "tddbot" / part, ignore=shutil.ignore_patterns("__pycache__"))

    def command(repo, event, payload, environment, token):
        workflow, event_path = tmp_path / "workspace" / WORKFLOW_PATH, tmp_path / "event.json"
        workflow.parent.mkdir(parents=True)
        workflow.write_bytes(repo.git.read("main", WORKFLOW_PATH))
        event_path.write_text(json.dumps(payload))
        given = ("GITHUB_SERVER_URL", "GITHUB_API_URL", "GITHUB_REPOSITORY", "ACTIONS_ID_TOKEN_")
        return [
            *("act", event, f"--directory={tmp_path / 'workspace'}", f"--eventpath={event_path}"),
            *("--platform=ubuntu-latest=-self-hosted", "--container-daemon-socket=-", "--no-cache-server"),
            *("--artifact-server-addr=127.0.0.1", f"--secret=GITHUB_TOKEN={token}"),
            f"--local-repository={ACTION_REF.replace('/actions/check', '')}={tmp_path / 'tddbot'}",
            *(f"--env={name}={value}" for name, value in environment.items() if name.startswith(given)),
        ], CERTIFICATES | {"PATH": PATH, "HOME": str(tmp_path), "ACT_DISABLE_VERSION_CHECK": "1"}

    return command


def test_the_app_starts_the_workflow_and_its_report_opens_the_gate(live_repo, act):
    def under_act(run):
        return act(live_repo, "workflow_dispatch", {"inputs": run.inputs}, run.environment(), run.token)

    live_repo.executor = under_act

    pr = live_repo.open_pull(FEATURE)

    assert live_repo.next_run().wait() == "success"
    assert pr.gate().conclusion == "success"


def test_with_no_server_the_workflow_fails_a_cheat_on_its_line(github, make_repo, act):
    repo = make_repo({WORKFLOW_PATH: standalone_workflow_text(ACTION_REF)}, installed=False)
    pull = shapes.pull_request(repo.open_pull(FEATURE | CHEAT))
    event = {"action": "opened", "pull_request": pull, "repository": shapes.repository(repo)}
    place = {"GITHUB_SERVER_URL": github.origin, "GITHUB_REPOSITORY": repo.full_name}
    token = github.tokens.issue(Grant("github-actions[bot]", {"contents": "read"}))
    argv, environment = act(repo, "pull_request", event, place, token)

    ran = subprocess.run(argv, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    assert ran.returncode == 1
    assert "::error title=test_silenced,file=tests/test_total.py,line=9::" in ran.stdout
    assert "<h2>Failed</h2>" in ran.stdout
