import subprocess
import sys
from pathlib import Path

import pytest

KEYS = {f"TDDBOT_{vendor}_API_KEY": "key" for vendor in ("OPENAI", "GOOGLE")}


@pytest.mark.parametrize(
    ("config", "keys", "code", "says"),
    [
        ("[bot.probes]\n", KEYS, 0, "writer: openai, google"),
        ("[bot.probes]\n", {"TDDBOT_OPENAI_API_KEY": "key"}, 1, "needs two model families"),
        ('[bot.probes]\nfamilies = { bob = "antropic" }\n', {}, 1, "line 2"),
    ],
)
def test_doctor_says_whether_the_families_are_enough(tmp_path, config, keys, code, says):
    (tmp_path / "tdd.toml").write_text(config)
    command = [Path(sys.executable).with_name("tddbot"), "doctor"]
    done = subprocess.run(
        command, cwd=tmp_path, env=keys | {"PATH": "/usr/bin:/bin"}, capture_output=True, text=True
    )
    assert (done.returncode, says in done.stdout) == (code, True), done
