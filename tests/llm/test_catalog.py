import subprocess
import sys

import pytest

from bot.llm.settings import BadModelSettings
from tests.standin.models import CLAUDE, GEMINI, GPT, QWEN


def names(choices):
    return [choice.name for choice in choices]


def test_with_no_settings_there_is_no_model(configure):
    catalog = configure({})
    assert catalog.choices("writer", []) == catalog.unusable("writer", []) == []


def test_keys_alone_give_a_model_of_each_vendor(models, configure):
    assert names(configure(models.environment("google", "anthropic")).choices("judge", [])) == [
        CLAUDE,
        GEMINI,
    ]


def test_a_repositorys_list_replaces_the_operators(models, configure):
    catalog = configure(models.environment(writers=f"{QWEN}, {GPT}#high"))
    assert [(each.name, each.family, each.effort) for each in catalog.choices("writer", [])] == [
        (QWEN, "alibaba", None),
        (GPT, "openai", "high"),
    ]
    assert names(catalog.choices("writer", [GEMINI, "nowhere:gpt-5", CLAUDE, GEMINI])) == [GEMINI, CLAUDE]
    assert "secret-key" not in repr(catalog.choices("writer", []))


@pytest.mark.parametrize(
    ("name", "fix"),
    [
        (GEMINI, "TDDBOT_GOOGLE_API_KEY"),
        ("groq:llama-4", "TDDBOT_MODEL_SERVERS__GROQ__URL"),
        ("openai:mystery", "TDDBOT_MODEL_FAMILIES"),
        ("local:claude-opus-5", "tddbot models refresh"),
        ("http://127.0.0.1/v1", "provider:model"),
        (f"{GPT}#huge", "low, medium, high"),
    ],
)
def test_an_unusable_name_comes_with_its_fix(models, configure, name, fix):
    catalog = configure(models.environment("openai", "local"))
    (sentence,) = catalog.unusable("judge", [GPT, name])
    assert name in sentence and fix in sentence
    assert names(catalog.choices("judge", [GPT, name])) == [GPT]


def test_a_declared_family_makes_a_model_usable(configure, tmp_path):
    (tmp_path / ".env").write_text(
        "TDDBOT_APP_ID=1\nTDDBOT_MODEL_SERVERS__MY_BOX__URL=http://127.0.0.1:1/v1/\n"
        'TDDBOT_MODEL_FAMILIES={"my_box:Tuned:8b": "meta"}\n'
    )
    (choice,) = configure({}).choices("judge", ["my_box:Tuned:8b"])
    assert (choice.family, choice.host.url) == ("meta", "http://127.0.0.1:1/v1")


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("OPENAI_API_KEY", "hunter2 hunter2", "OPENAI_API_KEY: not one word"),
        ("OPENAI_BASE_URL", "https://me:hunter2@127.0.0.1", "OPENAI_BASE_URL: not an http"),
        ("GOOGLE_BASE_URL", "http://127.0.0.1:hunter2", "GOOGLE_BASE_URL: not an http"),
        ("MODEL_SERVERS__BOX__KEY", "hunter2", "MODEL_SERVERS__BOX__URL: not set"),
        ("MODEL_SERVERS__BOX__TOKEN", "hunter2", "MODEL_SERVERS__BOX__TOKEN: "),
        ("MODEL_SERVERS__OPENAI__URL", "http://127.0.0.1", "not a vendor's"),
        ("MODEL_SERVERS", "hunter2", "MODEL_SERVERS: cannot be read"),
        ("MODEL_SERVERS", '{"a": {"url": "http://127.0.0.1", "context_tokens": 4096}}', "set it lower"),
        ("MODEL_FAMILIES", "hunter2", "MODEL_FAMILIES: Invalid JSON"),
        ("MODEL_FAMILIES", '{"a:b": "antropic"}', "not one of ai21"),
        ("MODEL_PRICES", '{"a:b": [-1, 1]}', "MODEL_PRICES: "),
        ("JUDGES", "hunter2", "JUDGES: not of the form"),
        ("MODEL_SECONDS", "0", "MODEL_SECONDS: "),
    ],
)
def test_a_bad_setting_is_named_and_never_quoted(configure, name, value, said):
    with pytest.raises(BadModelSettings, match=said) as raised:
        configure({f"TDDBOT_{name}": value})
    assert "hunter2" not in str(raised.value)
    assert raised.value.__context__ is None


def test_a_damaged_list_says_how_to_mend_it(configure, tmp_path):
    (tmp_path / "models.json").write_text("[")
    with pytest.raises(BadModelSettings, match="delete it"):
        configure({"TDDBOT_DATA_DIR": str(tmp_path)})


def test_no_client_library_is_loaded_before_a_call(models, tmp_path):
    code = (
        "import sys, bot.llm.writer, bot.llm.judge, bot.llm.reviewer, bot.llm.catalog as c\n"
        "assert c.Catalog.from_settings().choices('judge', [])\n"
        "print({'pydantic_ai', 'genai_prices', 'openai', 'anthropic', 'google.genai'} & set(sys.modules))"
    )
    ran = subprocess.run(
        [sys.executable, "-c", code], env=models.environment(), cwd=tmp_path, capture_output=True
    )
    assert (ran.stdout, ran.stderr) == (b"set()\n", b"")
