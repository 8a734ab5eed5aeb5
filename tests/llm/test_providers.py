"""Each provider's real client library, over HTTP."""

import json
import logging
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.llm.asking import NoAnswer
from bot.llm.judge import triage
from bot.rules.probes.answers import Criterion
from tests.standin import models as says
from tests.standin.models import CLAUDE, GEMINI, GPT, QWEN, Reply
from tests.standin.vendors import OUTPUT_TOKENS
from tests.standin.web import Response

CRITERION = Criterion(id="C1", text="Orders of 50 or more ship free.")
MARKER = "zebra" + "7741"
PROBE = f"def test_{MARKER}(): assert shipping(50) == 0"
FAIR = says.ruling("demanded")

every_provider = pytest.mark.parametrize("model", [CLAUDE, GPT, GEMINI, QWEN])


def no_answer(choices, calls):
    with pytest.raises(NoAnswer) as raised:
        triage(choices, PROBE, CRITERION, calls.append)
    return raised.value


@every_provider
def test_an_answer_is_charged_for_its_tokens(models, choose, calls, model):
    models.script("judge", FAIR)
    answer = triage(choose(model), PROBE, CRITERION, calls.append)
    (call,), (asked,) = calls, models.requests
    assert (answer.value.ruling, answer.choice.name) == ("demanded", model)
    assert (call.model, call.family, call.role, call.outcome) == (
        model,
        answer.choice.family,
        "judge",
        "answered",
    )
    assert (call.input_tokens, call.output_tokens) == (len(asked.prompt) // 4, OUTPUT_TOKENS)
    assert 0 < call.dollars < 0.01


def test_a_declared_price_is_used_and_an_unknown_one_is_not_called_free(models, choose, calls):
    models.script("judge", FAIR)
    triage(choose(GPT, model_prices=json.dumps({GPT: [0, 1000]})), PROBE, CRITERION, calls.append)
    triage(choose(QWEN, model_prices="", judges=QWEN), PROBE, CRITERION, calls.append)
    assert [call.dollars for call in calls] == [OUTPUT_TOKENS / 1000, None]


@pytest.mark.parametrize(
    ("model", "effort", "schema"),
    [
        (CLAUDE, "output_config.effort", "output_config.format.schema"),
        (GPT, "reasoning.effort", "text.format.schema"),
        (GEMINI, "generationConfig.thinkingConfig.thinking_level", "generationConfig.responseJsonSchema"),
        (QWEN, "reasoning_effort", "response_format.json_schema.schema"),
    ],
)
def test_effort_and_schema_go_where_the_vendor_takes_them(models, choose, calls, model, effort, schema):
    def sent(path):
        value = models.requests[-1].body
        for key in path.split("."):
            value = value.get(key, {})
        return value

    models.script("judge", FAIR)
    triage(choose(f"{model}#low"), PROBE, CRITERION, calls.append)
    assert sent(effort).lower() == "low"
    assert "ruling" in sent(schema)["required"]
    assert calls[0].model == model
    triage(choose(model), PROBE, CRITERION, calls.append)
    assert not sent(effort)


def test_openai_is_asked_to_store_nothing(models, choose, calls):
    models.script("judge", FAIR)
    triage(choose(GPT), PROBE, CRITERION, calls.append)
    assert models.requests[0].body["store"] is False


@pytest.mark.parametrize(("output", "format"), [("json", {"type": "json_object"}), ("text", None)])
def test_a_server_without_schemas_is_told_the_shape_in_words(models, choose, calls, output, format):
    models.script("judge", lambda prompt: Reply(f"<think>Hm.</think>```json\n{FAIR(prompt).text}\n```"))
    answer = triage(choose(QWEN, model_servers__local__output=output), PROBE, CRITERION, calls.append)
    assert answer.value.ruling == "demanded"
    assert models.requests[0].body.get("response_format") == format
    assert '"enum"' in models.requests[0].prompt


@every_provider
@pytest.mark.parametrize(
    ("reply", "outcomes", "wait", "charged"),
    [
        (says.refusal(PROBE), ["refused"], None, True),
        (says.truncated(PROBE), ["truncated"], None, True),
        (says.malformed(PROBE), ["malformed"] * 2, None, True),
        (
            says.says({"reasoning": PROBE, "quote": "", "ruling": PROBE, PROBE: 1}),
            ["malformed"] * 2,
            None,
            True,
        ),
        (says.ruling("demanded", PROBE), ["malformed"] * 2, None, True),
        (says.rate_limit(7), ["rate_limited"], 7, False),
        (says.rate_limit(), ["rate_limited"], 60, False),
        (says.rate_limit(10**9), ["rate_limited"], 3600, False),
        (says.outage(PROBE), ["failed"], 60, False),
        (Reply(raw=Response(502, PROBE.encode())), ["failed"], 60, False),
        (says.too_large(), ["too_large"], None, False),
        (Reply(raw=Response(413, b"<html>")), ["too_large"], None, False),
        (Reply(PROBE, error="key"), ["failed"], None, False),
    ],
)
def test_a_fault_is_recorded_and_tells_nothing(
    models, choose, calls, caplog, model, reply, outcomes, wait, charged
):
    caplog.set_level(logging.DEBUG)
    models.script("judge", reply)
    error = no_answer(choose(model), calls)
    assert [call.outcome for call in calls] == outcomes
    assert len(models.requests) == len(calls)
    assert error.retry_after == wait
    assert {call.dollars > 0 for call in calls} == {charged}
    assert model in error.reason
    shown = "".join(traceback.TracebackException.from_exception(error, capture_locals=True).format())
    assert MARKER not in shown + repr(error) + repr(calls) + caplog.text
    assert error.__context__ is None
    assert "secret-key" not in shown + caplog.text


@every_provider
def test_a_stalled_call_ends_and_is_charged_for_its_prompt(models, choose, calls, model):
    models.script("judge", says.stall())
    assert no_answer(choose(model, model_seconds=0.2), calls).retry_after == 60
    assert [call.outcome for call in calls] == ["timed_out"]
    assert calls[0].input_tokens > 300


@every_provider
def test_a_page_in_place_of_a_reply_is_no_answer(models, choose, calls, model):
    models.script("judge", Reply(raw=Response(200, f"<html>{PROBE}".encode())))
    assert MARKER not in no_answer(choose(model), calls).reason
    assert len(calls) == len(models.requests) > 0


def test_a_server_that_is_gone_costs_nothing_and_may_come_back(models, choose, calls):
    choices = choose(CLAUDE, GPT, GEMINI, QWEN)
    models.close()
    assert no_answer(choices, calls).retry_after == 60
    assert [(call.outcome, call.input_tokens) for call in calls] == [("failed", 0)] * 4


def test_a_whole_reply_that_was_cut_off_is_not_taken(models, choose, calls):
    models.script("judge", lambda prompt: says.truncated(FAIR(prompt).text))
    assert "cut off" in no_answer(choose(CLAUDE), calls).reason


def test_a_reply_that_counts_no_tokens_is_charged_an_estimate(models, choose, calls):
    models.script("judge", lambda prompt: Reply(FAIR(prompt).text, input_tokens=0))
    triage(choose(QWEN), PROBE, CRITERION, calls.append)
    assert calls[0].input_tokens >= len(models.requests[0].prompt) // 4


def test_models_are_tried_in_turn(models, choose, calls):
    models.script("judge", says.rate_limit(), model=CLAUDE)
    models.script("judge", says.malformed(), model=GPT)
    models.script("judge", says.malformed(), FAIR, model=GEMINI)
    answer = triage(choose(CLAUDE, GPT, GEMINI, QWEN), PROBE, CRITERION, calls.append)
    assert answer.choice.family == "google"
    assert [call.model for call in calls] == [CLAUDE, GPT, GPT, GEMINI, GEMINI]
    first, second = models.asked(model=GEMINI)
    assert "not one JSON object" in second.prompt.removeprefix(first.prompt)


def test_the_soonest_wait_is_given(models, choose, calls):
    models.script("judge", says.rate_limit(30), says.rate_limit(5), says.refusal())
    assert no_answer(choose(CLAUDE, GPT, GEMINI), calls).retry_after == 5


@pytest.mark.parametrize("reply", [FAIR, says.malformed(), says.outage()])
def test_a_spent_budget_stops_further_calls(models, choose, reply):
    def spend(_):
        raise OverflowError

    models.script("judge", reply)
    with pytest.raises(OverflowError):
        triage(choose(GPT, GEMINI), PROBE, CRITERION, spend)
    assert len(models.requests) == 1


def test_no_choice_is_no_answer(calls):
    assert no_answer([], calls).reason == "No model is available as judge."


def test_a_server_with_no_key_is_not_sent_a_vendors(models, choose, calls, monkeypatch):
    # The stand-in would accept this key, if it were sent.
    monkeypatch.setenv("OPENAI_API_KEY", says.KEYS["local"])
    models.script("judge", FAIR)
    assert "did not accept" in no_answer(choose(QWEN, model_servers__local__key=""), calls).reason


def test_threads_get_their_own_answers(models, choose, calls):
    models.script("judge", FAIR)
    choices = choose(CLAUDE, GPT, GEMINI, QWEN)

    def judged(number):
        criterion = Criterion(id="C1", text="It ships " + "x" * number)
        return triage([choices[number % 4]], PROBE, criterion, calls.append).value.span

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(judged, range(1, 9))) == [(0, 9 + number) for number in range(1, 9)]
    assert len(calls) == 8
