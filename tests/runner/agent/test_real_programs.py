"""The real programs, through the real supervisor and sandbox, against a scripted model."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.programs import needs
from tests.runner.agent.desk import Job
from tests.runner.agent.vendors import LAST_WORDS, PROMPT

ONLY_LOOPBACK = "bwrap --dev-bind / / --unshare-user --unshare-net --die-with-parent"


@pytest.mark.parametrize(
    ("backend", "model", "effort_field", "has_cost"),
    [
        pytest.param("claude", "claude-sonnet-5-5", "output_config", True, marks=needs("bwrap", "claude")),
        pytest.param("codex", "gpt-5.5", "reasoning", False, marks=needs("bwrap", "codex")),
    ],
)
def test_it_completes_a_phase(tmp_path, backend, model, effort_field, has_cost):
    argv = [sys.executable, "-m", "tests.runner.agent.vendors", tmp_path, f"{backend}:{model}#low"]

    seen = json.loads(subprocess.check_output([*ONLY_LOOPBACK.split(), *argv], cwd=Path(__file__).parents[3]))

    job = Job(seen["sent"].encode(), seen["log"])
    assert job.files == {"shop.py": "def tax(cents):\n    return cents // 10\n"}
    outcome = job.outcome
    assert (outcome.said, outcome.input_tokens, outcome.output_tokens) == (LAST_WORDS, 300, 40)
    assert bool(outcome.dollars) == has_cost
    first, second = seen["requests"]
    assert (first["has_key"], first["body"]["model"], first["body"][effort_field]["effort"]) == (
        True,
        model,
        "low",
    )
    assert json.dumps(PROMPT)[1:-1] in json.dumps(first["body"])
    assert "tax 25" in json.dumps(second["body"])
