import json
import os

import pytest

from bot.cli.models import app, listing
from bot.llm.catalog import Catalog
from bot.rules.model_names import ModelRecord
from tests.standin.models import CLAUDE, GEMINI, GPT, QWEN, Models


@pytest.fixture
def models(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("TDDBOT_")]:
        monkeypatch.delenv(name)
    with Models() as standin:
        settings = standin.environment(judges=f"{QWEN},{GPT}#low")
        (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        yield standin


@pytest.fixture
def run(capsys):
    def ran(*arguments):
        with pytest.raises(SystemExit) as ended:
            app(arguments)
        return ended.value.code, *capsys.readouterr()

    return ran


def rows(out):
    return {row["name"]: row for row in json.loads(out)["models"]}


def test_list_asks_no_provider(models, run):
    models.close()
    code, out, _ = run("list", "--json")
    listed = rows(out)
    assert (code, set(listed)) == (0, {CLAUDE, GPT, GEMINI, QWEN})
    assert (listed[QWEN]["family"], listed[QWEN]["roles"], listed[QWEN]["price"]) == (
        "alibaba",
        ["judge"],
        [1, 2],
    )
    assert listed[GPT]["roles"] == ["writer", "judge", "reviewer"]
    assert 0 < listed[CLAUDE]["price"][0] < listed[CLAUDE]["price"][1]


def test_refresh_saves_every_page_and_lets_a_repository_pick_from_it(models, run):
    models.served["anthropic"].append("claude-haiku-5-5")
    models.served["google"] += ["gemini-embedding-001", "gemma-4"]
    models.served["local"] += ["devstral", "mystery", "\x1b[2Jwiped"]
    assert Catalog.from_settings().choices("judge", ["local:devstral"]) == []
    assert run("refresh")[0] == 0

    listed = rows(run("list", "--json")[1])
    new = {"anthropic:claude-haiku-5-5", "google:gemma-4", "local:devstral", "local:mystery"}
    assert set(listed) == {CLAUDE, GPT, GEMINI, QWEN} | new
    assert "TDDBOT_MODEL_FAMILIES" in listed["local:mystery"]["problem"]
    assert Catalog.from_settings().choices("judge", ["local:devstral"])[0].family == "mistral"
    table = [line.split() for line in run("list")[1].splitlines()]
    assert ["local:mystery", "unknown", "unusable"] in [line[:3] for line in table]


def test_a_provider_that_fails_keeps_its_last_list(models, run, monkeypatch):
    models.served["openai"].append("gpt-5.4")
    run("refresh")
    monkeypatch.setenv("TDDBOT_OPENAI_API_KEY", "hunter2")
    monkeypatch.setenv("TDDBOT_GOOGLE_API_KEY", "hunter2")
    code, out, err = run("refresh", "--json")
    assert (code, json.loads(out)["failed"]) == (1, {"openai": "HTTP 401", "google": "HTTP 400"})
    assert "openai:gpt-5.4" in rows(out)
    assert "Check its key" in err and "hunter2" not in out + err


def test_a_record_is_shown_even_for_a_model_that_is_gone(models):
    record = ModelRecord(calls=4, seconds=10, admitted=3, retired=1, attempts=2, passed=1)
    listed = {row.name: row for row in listing(Catalog.from_settings(), {GPT: record, "old:llama3": record})}
    assert listed[GPT].record == listed["old:llama3"].record == record
    assert listed[CLAUDE].record.calls == 0


def test_with_nothing_set_it_says_what_to_set(models, run, tmp_path):
    (tmp_path / ".env").unlink()
    code, out, _ = run("list")
    assert code == 0 and "Set a key" in out
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("name", "value"), [("TDDBOT_MODEL_PRICES", "{"), ("TDDBOT_DATA_DIR", ".env")])
def test_a_bad_setting_is_a_usage_error(models, run, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    code, _, err = run("refresh")
    assert code == 2 and name in err
