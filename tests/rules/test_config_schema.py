import json
import re
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from bot.rules.config import parse_config
from bot.rules.config_schema import schema

DOCS = Path(__file__).parents[2] / "docs"
COMMITTED = json.loads((DOCS / "tdd.schema.json").read_text())
EXAMPLES = [
    pytest.param(text, id=f"{page.stem} {nth}")
    for page in sorted(DOCS.rglob("*.md"))
    for nth, text in enumerate(re.findall(r"^```toml\n(.*?)^```", page.read_text(), re.M | re.S))
    if "[project.entry-points" not in text
]


def faults(text):
    return [error.message for error in Draft202012Validator(COMMITTED).iter_errors(tomllib.loads(text))]


def test_it_is_current():
    Draft202012Validator.check_schema(COMMITTED)
    assert schema() == COMMITTED, "run script/schema"
    assert EXAMPLES


@pytest.mark.parametrize("text", EXAMPLES)
def test_it_accepts_the_manuals_examples_as_tddbot_does(text):
    parse_config(text.encode())
    assert faults(text) == []


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[bot]\nonwers = ["bob"]', "onwers"),
        ("[bot.probes]\natempts = 2", "atempts"),
        ("[bots]", "bots"),
        ('[project.a]\nroot = "."\nadapter = "go"\ntest_comand = "x"', "test_comand"),
        ('[project.a]\nroot = "."', "adapter"),
        ('[project.a]\nroot = "."\nadapter = "go"\nenv = { "A B" = "x" }', "A B"),
        ('[bot]\nmode = "advice"', "advice"),
        ('[bot]\nseverity = { test_remove = "note" }', "test_remove"),
        ('[bot.agent.models]\ngren = "claude"', "gren"),
    ],
)
def test_it_refuses_a_slip(text, named):
    (fault,) = faults(text)
    assert f"'{named}'" in fault
