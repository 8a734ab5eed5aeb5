import base64
import random

import pytest

from bot.rules.agent.jobs import AgentOrder
from bot.rules.config import parse_config
from bot.rules.findings import CannotJudge
from bot.rules.model_names import AgentName
from bot.runner.agent.backends import backend_named
from bot.runner.agent.keys import Keys

NAMES = ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY")
WORKFLOW = {name: f"value-of-{name}" for name in (*NAMES, "TDDBOT_TOKEN")}


def granted(agent, toml=""):
    config, name = parse_config(toml.encode()), AgentName.parse(agent)
    where = {"pull": 1, "base": "a" * 40, "head": "b" * 40, "default_branch": "main"}
    order = AgentOrder(**where, config=config, phase="red", agent=name, prompt="")
    return Keys.granted(order, backend_named(name.backend, config.bot.agent.commands), WORKFLOW)


@pytest.mark.parametrize(
    ("agent", "names"),
    [
        ("claude", NAMES[:2]),
        ("codex:gpt-5.5", ("OPENAI_API_KEY",)),
        ("aider:gemini-2.5-pro", ("GEMINI_API_KEY",)),
        ("opencode:openrouter/anthropic/claude-sonnet-4.6", ("OPENROUTER_API_KEY",)),
        ("pi:ollama/gpt-oss", ()),
    ],
)
def test_an_agent_gets_only_its_vendors_variables(agent, names):
    assert tuple(granted(agent).variables) == names


@pytest.mark.parametrize(
    ("agent", "toml", "code"),
    [
        ("clod", "", "agent_unusable"),
        ("own", 'commands.own = "run \'open"', "agent_unusable"),
        ("own", 'commands.own = " "', "agent_unusable"),
        ("claude", 'env = ["TDDBOT_TOKEN"]', "variable_refused"),
        ("own", 'env = ["OWN_KEY"]\ncommands.own = "run"', "agent_key_missing"),
    ],
)
def test_bad_settings_are_findings(agent, toml, code):
    with pytest.raises(CannotJudge) as problem:
        granted(agent, f"[bot.agent]\n{toml}")

    assert problem.value.finding.code == code


def test_a_key_is_found_wherever_it_lies_in_an_encoded_text():
    chance = random.Random(6)
    for _ in range(30):
        key = "".join(chance.choices("abcXYZ019-_~?", k=chance.randint(20, 110)))
        keys, (before, after) = (
            Keys({"KEY": f"{key}\n"}),
            (chance.randbytes(chance.randrange(9)) for _ in "ab"),
        )
        for encode in (bytes, base64.encodebytes, base64.urlsafe_b64encode, base64.b16encode):
            text = encode(before + key.encode() + after)
            assert keys.are_in(text)
            assert not keys.are_in(keys.mask(text.decode("latin-1")).encode("latin-1"))
            assert not keys.are_in(encode(before + key[::2].encode() + after))
