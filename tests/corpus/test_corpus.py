import subprocess
import sys
from pathlib import Path

import pytest

from tests.programs import needs

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    "name",
    [
        "shop",
        "textkit",
        pytest.param("tally", marks=needs("node")),
        pytest.param("agenda", marks=needs("vitest")),
        pytest.param("parcel", marks=needs("jest")),
    ],
)
def test_every_case_gets_its_label(name):
    command = [sys.executable, HERE / "score.py", HERE / f"cases/{name}.toml"]

    done = subprocess.run(command, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout
