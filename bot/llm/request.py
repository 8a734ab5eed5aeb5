"""One request to one model. A library's error may quote a prompt or a reply, so none gets past here."""

import asyncio
import threading
import time
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pydantic_ai import exceptions as errors
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelRequest, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage

from bot.llm.catalog import Choice
from bot.llm.clients import model_for
from bot.llm.prices import cost
from bot.llm.prompts import Prompt
from bot.rules.probes.answers import Call

DEFAULT_WAIT = 60
LONGEST_WAIT = 3600

_importing = threading.Lock()


@dataclass(frozen=True)
class Fault:
    outcome: Literal["refused", "rate_limited", "timed_out", "truncated", "malformed", "too_large", "failed"]
    words: str
    """Ours, to follow the model's name."""
    wait: float | None = None
    billed: bool = False
    """The vendor may have done the work without saying what it cost."""


@dataclass(frozen=True)
class Reply:
    call: Call
    fault: Fault | None
    text: str = field(repr=False)


TOO_LARGE = Fault("too_large", "cannot take a prompt this large")
_TIMED_OUT = Fault("timed_out", "did not answer in time", DEFAULT_WAIT, billed=True)
_REFUSED = Fault("refused", "refused to answer")
_DOWN = Fault("failed", "is down or out of reach", DEFAULT_WAIT)
_BY_ERROR = (
    ((errors.ModelRequestTimeout, errors.ModelTimeoutError, TimeoutError), _TIMED_OUT),
    (errors.ModelQuotaExceededError, Fault("failed", "is past its account's quota or credit")),
    (errors.ModelRateLimitError, Fault("rate_limited", "is rate limited", DEFAULT_WAIT)),
    (errors.ModelContextWindowExceededError, TOO_LARGE),
    (errors.ContentFilterError, _REFUSED),
    (errors.ModelAuthenticationError, Fault("failed", "did not accept the server's key")),
    (errors.ModelNotFoundError, Fault("failed", "is not served by its provider")),
    ((errors.ModelUnavailableError, errors.ModelServerError, errors.ModelConnectionError), _DOWN),
    (errors.UnexpectedModelBehavior, Fault("malformed", "gave a reply that cannot be read", billed=True)),
)
_BY_FINISH: dict[str | None, Fault] = {
    "length": Fault("truncated", "was cut off before the end of its reply"),
    "content_filter": _REFUSED,
    "error": Fault("failed", "broke off its reply", DEFAULT_WAIT),
}


def send(choice: Choice, prompt: Prompt, schema: dict[str, Any]) -> Reply:
    started = time.monotonic()
    try:
        # Threads that import one package at once can see half of it.
        with _importing:
            model = model_for(choice)
        started = time.monotonic()
        response = asyncio.run(_request(model, choice, prompt, schema))
        text, usage, fault = response.text or "", response.usage, _fault_in(response, prompt)
        billed = True
    except Exception as error:
        text, usage, fault = "", RequestUsage(), _fault_of(error)
        billed = fault.billed
    if billed and not usage.input_tokens:
        usage = RequestUsage(input_tokens=prompt.tokens, output_tokens=usage.output_tokens or len(text) // 3)
    call = Call(
        model=choice.name,
        family=choice.family,
        role=prompt.role,
        outcome=fault.outcome if fault else "answered",
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        seconds=round(time.monotonic() - started, 3),
        dollars=cost(choice, usage),
    )
    return Reply(call, fault, text)


async def _request(model: Model, choice: Choice, prompt: Prompt, schema: dict[str, Any]) -> ModelResponse:
    settings = ModelSettings(
        max_tokens=choice.host.output_tokens,
        max_retries=0,
        timeout=choice.seconds,
        request_timeout=choice.seconds,
    )
    if choice.effort:
        settings["thinking"] = False if choice.effort == "none" else choice.effort
    parameters = ModelRequestParameters(
        output_mode="native" if model.profile.get("supports_json_schema_output") else "prompted",
        output_object=OutputObjectDefinition(schema, name=prompt.role, strict=True),
    )
    messages = [ModelRequest.user_text_prompt(prompt.material, instructions=prompt.instructions)]
    async with model:
        return await model_request(
            model, messages, model_settings=settings, model_request_parameters=parameters, instrument=False
        )


def _fault_in(response: ModelResponse, prompt: Prompt) -> Fault | None:
    # Some servers drop what does not fit, and answer the rest. A word takes at least one token.
    if 0 < response.usage.input_tokens < len(prompt.material.split()):
        return Fault("too_large", "read only a part of the prompt")
    return _BY_FINISH.get(response.finish_reason)


def _fault_of(error: Exception) -> Fault:
    status = getattr(error, "status_code", None)
    # The second is llama.cpp's, which the library does not know.
    if status == 413 or getattr(error, "provider_error_type", None) == "exceed_context_size_error":
        return TOO_LARGE
    other = Fault(
        "failed", f"failed with {f'HTTP {status}' if status else type(error).__name__}", billed=not status
    )
    fault = next((fault for kind, fault in _BY_ERROR if isinstance(error, kind)), other)
    if phase := getattr(error, "phase", None):
        return replace(fault, billed=phase == "read")
    if fault.wait and (asked := getattr(error, "retry_after", None)):
        return replace(fault, wait=min(max(asked, 1), LONGEST_WAIT))
    return fault
