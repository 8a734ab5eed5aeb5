import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.programs import needs
from tests.standin.ntfy import Ntfy
from tests.standin.server import free_port

KEYS = {f"TDDBOT_{vendor}_API_KEY": "key" for vendor in ("OPENAI", "GOOGLE")}


def doctor(folder, variables, *options):
    command = [Path(sys.executable).with_name("tddbot"), "doctor", *options]
    variables = variables | {"PATH": "/usr/bin:/bin"}
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)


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
    done = doctor(tmp_path, keys)
    assert (done.returncode, says in done.stdout) == (code, True), done


@needs("ntfy")
def test_a_test_push_reaches_each_phone_and_names_the_one_that_it_does_not(tmp_path):
    with closing(Ntfy(tmp_path)) as ntfy:
        dead = f"bob=ntfy://127.0.0.1:{free_port()}/s3cret?mode=private"
        phones = {"TDDBOT_PHONES": f"{ntfy.phones('olivia', 'bob')} {dead}"}
        done = doctor(tmp_path, phones, "--test-push", "--to", "Bob", "--json")

        assert [each["title"] for each in ntfy.received("bob")] == ["tddbot: a test"]
        assert ntfy.received("olivia") == []
    pushes = [row["status"] for row in json.loads(done.stdout)["rows"] if row["check"] == "push"]
    assert (done.returncode, pushes) == (1, ["ok", "fail"])
    assert "s3cret" not in done.stdout + done.stderr


def test_settings_saved_as_utf_16_are_explained(tmp_path):
    (tmp_path / ".env").write_text("TDDBOT_APP_ID=1\n", "utf-16")
    done = doctor(tmp_path, {})
    assert (done.returncode, done.stderr, "as UTF-8" in done.stdout) == (1, "", True)
