from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.rules.model_names import FAMILIES, family_of, parse_name


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("openai:gpt-5.4", ("openai", "gpt-5.4", None)),
        ("my_box:qwen3:8b#high", ("my_box", "qwen3:8b", "high")),
        ("cf:@cf/meta/llama-3#none", ("cf", "@cf/meta/llama-3", "none")),
    ],
)
def test_a_name_has_a_provider_a_model_and_perhaps_an_effort(text, parts):
    assert parse_name(text) == parts


@pytest.mark.parametrize(
    "text",
    ["", "gpt-5", "a:", ":b", "a:b#", "a:b#big", "a:b c", "a:b\n", "a:b/../c", "a:b?c", "a:b%2f", "http://a"],
)
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match="not"):
        parse_name(text)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text("ab:/.#?% \n", max_size=8))
def test_a_name_that_parses_is_itself_and_leads_nowhere_else(model):
    with suppress(ValueError):
        assert parse_name(f"a:{model}").model == model
        assert not set(model) & set("#?% \n") and ".." not in model


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", "anthropic"),
        ("gpt-4o-mini", "openai"),
        ("openai/o3-mini", "openai"),
        ("gpt-oss:20b", "openai"),
        ("gpt-5.3-codex", "openai"),
        ("gemma3:4b", "google"),
        ("meta-llama/Llama-3.3-70B-Instruct", "meta"),
        ("Qwen/Qwen2.5-Coder-7B", "alibaba"),
        ("SmolLM2-135M-Instruct", "huggingface"),
        ("phi4", "microsoft"),
        ("DeepSeek-R1-Distill-Llama-70B", None),
        ("claude/auto", None),
        ("dolphin", None),
        ("gpt-neox-20b", None),
        ("gpt4all", None),
        ("marco-o1", None),
    ],
)
def test_a_family_is_the_one_maker_that_the_name_tells_of(model, family):
    assert family_of(model) == family
    assert family in (*FAMILIES, None)
