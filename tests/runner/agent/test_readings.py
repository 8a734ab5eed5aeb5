"""What the real programs printed against a scripted model, less the lines that hold the prompt or a path.

Each answer of that model used 150 tokens in and 20 out. `stopped` is a time-out during the second.
Aider's files are its analytics log.
"""

import json
import random
from pathlib import Path

import pytest

from bot.rules.model_names import BACKENDS
from bot.runner.agent.backends import BUILT_IN

RECORDED = Path(__file__).with_name("recorded")


def read(name, text=None):
    backend = name.partition("-")[0]
    text = text or (RECORDED / f"{name}.jsonl").read_text()
    return BUILT_IN[backend].read("The tax is added." if backend == "aider" else text, text)


def test_every_backend_that_can_be_named_can_be_run():
    assert tuple(BUILT_IN) == BACKENDS


@pytest.mark.parametrize(
    ("backend", "dollars"), [("gemini", None), ("aider", 0.00092), ("opencode", 0.00123), ("pi", 0.00123)]
)
def test_a_finished_session(backend, dollars):
    reading = read(f"{backend}-done")

    assert (reading.has_failed, reading.said) == (False, "The tax is added.")
    assert (reading.input_tokens, reading.output_tokens, reading.dollars) == (300, 40, pytest.approx(dollars))


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_vendors_refusal_is_a_failure(backend):
    reading = read(f"{backend}-refused")

    assert (reading.has_failed, reading.input_tokens) == (True, 0)
    assert backend == "aider" or "No such model." in reading.said


@pytest.mark.parametrize(
    ("backend", "tokens"),
    [("claude", 150), ("aider", 150), ("opencode", 150), ("pi", 150), ("codex", 0), ("gemini", 0)],
)
def test_a_stopped_session_keeps_what_was_reported(backend, tokens):
    assert read(f"{backend}-stopped").input_tokens == tokens


def test_output_of_any_shape_gives_sound_figures():
    chance = random.Random(6)

    def spoiled(value):
        if chance.random() < 0.15:
            return chance.choice([None, -1, 1e999, float("nan"), 10**400, "text", [1], {}])
        return {name: spoiled(each) for name, each in value.items()} if isinstance(value, dict) else value

    for file in sorted(RECORDED.iterdir()) * 10:
        lines = (json.dumps(spoiled(json.loads(line))) for line in file.read_text().splitlines())
        reading = read(file.stem, "\n".join([*lines, '{"cut']))
        assert isinstance(reading.said, str)
        assert all(0 <= n < 1e13 for n in (reading.input_tokens, reading.output_tokens, reading.dollars or 0))
