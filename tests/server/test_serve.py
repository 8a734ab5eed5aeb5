"""Starting and stopping `tddbot serve`."""

import os
import socket
import stat
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from bot.cli.serve import serve
from bot.github.oidc import BadToken
from bot.llm.catalog import Catalog
from bot.server.services import Services
from bot.server.settings import Settings, read_settings
from tests.standin.access import App
from tests.standin.github import GitHub
from tests.standin.project import shop_files
from tests.standin.server import Server
from tests.stories.jobs import edit, stored

KEY = App({"default_permissions": {}, "default_events": []}).private_key
GOOD = {
    "APP_ID": "42",
    "PRIVATE_KEY": KEY,
    "WEBHOOK_SECRET": "s3cret",
    "PUBLIC_URL": "https://bot.example.com/",
}


@pytest.fixture
def given(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("TDDBOT_")]:
        monkeypatch.delenv(name)
    return lambda settings: [monkeypatch.setenv(f"TDDBOT_{name}", value) for name, value in settings.items()]


def complaint(capsys, port=0):
    with pytest.raises(SystemExit) as stopped:
        serve(port=port)
    assert stopped.value.code == 2
    return capsys.readouterr().err


def test_every_missing_setting_is_named_with_its_fix(given, capsys):
    given({"APP_ID": "42"})
    said = complaint(capsys)
    assert all(f"TDDBOT_{name}: not set. Set it to" in said for name in GOOD.keys() - {"APP_ID"})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("APP_ID", "Iv23liAbc"),
        ("PRIVATE_KEY", "my-app.private-key.pem"),
        ("WEBHOOK_SECRET", ""),
        ("PUBLIC_URL", "bot.example.org"),
        ("DATABASE_URL", "mysql://user:hunter2@localhost/db"),
        ("SWEEP_SECONDS", "0.001"),
        ("WRITES_PER_HOUR", "-7"),
    ],
)
def test_a_bad_setting_is_named_and_never_quoted(given, capsys, name, value):
    given(GOOD | {name: value})
    said = complaint(capsys)
    assert f"TDDBOT_{name}:" in said
    assert not value or value not in said


@pytest.mark.parametrize("key", [f'"{KEY}"', KEY.replace("\n", "\\n")], ids=["lines", "one line"])
def test_an_env_file_may_have_a_bom_and_crlf(given, tmp_path, key):
    text = "".join(f"TDDBOT_{name}={value}\n" for name, value in (GOOD | {"PRIVATE_KEY": key}).items())
    (tmp_path / ".env").write_text(text, encoding="utf-8-sig", newline="\r\n")
    settings = read_settings(Settings)
    assert (settings.app_id, settings.public_url) == (42, "https://bot.example.com")
    assert settings.private_key.get_secret_value() == KEY.strip()


def test_a_port_in_use_is_explained(given, capsys):
    given(GOOD)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another" in complaint(capsys, port=taken.getsockname()[1])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TDDBOT_DATABASE_URL", "sqlite:///notes.txt"),
        ("TDDBOT_DATABASE_URL", "sqlite+absent:///tddbot.db"),
        ("HTTPS_PROXY", "ftp://user:hunter2@127.0.0.1"),
    ],
)
def test_a_database_or_proxy_that_cannot_be_used_is_explained(given, capsys, monkeypatch, name, value):
    given(GOOD)
    monkeypatch.delenv("https_proxy", raising=False)
    monkeypatch.setenv(name, value)
    Path("notes.txt").write_text("This is not a database.\n" * 100)
    said = complaint(capsys)
    assert name in said
    assert "hunter2" not in said


def test_the_issuer_can_be_an_enterprises_own(given):
    given(GOOD | {"OIDC_ISSUER": "http://127.0.0.1/acme"})
    with pytest.raises(BadToken, match="/acme"):
        Services.open(read_settings(Settings), Catalog.from_settings()).verifier.identify("garbage")


def test_the_data_is_private_and_sigterm_lets_what_was_begun_finish(tmp_path):
    def is_listening():
        try:
            return server.http.get("/healthz").is_success
        except httpx.TransportError:
            return False

    with (
        closing(GitHub(tmp_path / "github")) as github,
        closing(Server(github, tmp_path / "server")) as server,
    ):
        server.start()
        assert "tddbot_inbox_waiting" in server.http.get("/metrics").text
        assert stat.S_IMODE(server.settings["data_dir"].stat().st_mode) == 0o700
        repo = github.create_repo("acme/shop", shop_files(server.url))
        repo.hold_runs()
        stall = repo.stall_next("pulls/get")
        pull = repo.open_pull(edit())
        github.wait_until(lambda: stall.hits)
        server.process.terminate()
        github.wait_until(lambda: not is_listening())
        stall.release()
        assert server.process.wait() == 0
        assert (len(repo.runs), [check.status for check in pull.checks]) == (1, ["in_progress"])
        assert stored(server, "SELECT 1 FROM outbox") == []
        assert "Traceback" not in server.log
