"""Asking models in turn until one gives an answer that stands up."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from bot.llm.catalog import Choice
from bot.llm.prompts import Prompt
from bot.llm.settings import VENDORS
from bot.rules.probes.answers import Call

T = TypeVar("T")
Shape = TypeVar("Shape", bound=BaseModel)
Spend = Callable[[Call], None]
"""Told of each request as soon as it has ended. It may raise, to stop further ones."""
Bounds = Mapping[str, Mapping[str, object]]
"""More JSON Schema keywords, by the name of a field."""

_CODE_BLOCK = re.compile(r"\A```(?:json)?|```\Z")


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T
    choice: Choice


class NoAnswer(Exception):
    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason, retry_after)
        self.reason = reason
        """Our own words, never a model's or a probe's."""
        self.retry_after = retry_after
        """Seconds, if trying later may help."""

    def __str__(self) -> str:
        return self.reason


class Malformed(Exception):
    """What is wrong with a reply, in words that quote none of it."""


def ask(
    choices: Sequence[Choice],
    prompt: Prompt,
    shape: type[Shape],
    take: Callable[[Shape], T],
    spend: Spend,
    bounds: Bounds | None = None,
) -> Answer[T]:
    if not choices:
        raise NoAnswer(f"No model is available as {prompt.role}.")
    from bot.llm.request import TOO_LARGE, Fault, send

    def attempt(choice: Choice, asked: Prompt) -> Answer[T] | Fault:
        if (limit := choice.host.context_tokens) and asked.tokens + choice.host.output_tokens > limit:
            return TOO_LARGE
        # Small models keep to ids and counts only if held to them. Vendors limit what a schema may say.
        schema = _schema(shape, {} if choice.provider in VENDORS else bounds or {})
        reply = send(choice, asked, schema)
        call = reply.call
        try:
            return reply.fault or Answer(take(_read(reply.text, shape)), choice)
        except Malformed as error:
            call = call.model_copy(update={"outcome": "malformed"})
            return Fault("malformed", f"gave a reply in which {error}")
        finally:
            spend(call)

    faults = []
    for choice in choices:
        result = attempt(choice, prompt)
        if isinstance(result, Fault) and result.outcome == "malformed":
            result = attempt(choice, prompt.corrected(result.words))
        if isinstance(result, Answer):
            return result
        faults.append((choice.name, result))
    reason = "; ".join(f"{name} {fault.words}" for name, fault in faults)
    wait = min((fault.wait for _, fault in faults if fault.wait), default=None)
    raise NoAnswer(f"No {prompt.role} answered: {reason}.", wait)


def _schema(shape: type[BaseModel], bounds: Bounds) -> dict[str, Any]:
    schema = shape.model_json_schema()
    for part in (schema, *schema.get("$defs", {}).values()):
        for name, keywords in part["properties"].items():
            keywords.update(bounds.get(name, {}))
    return schema


def _read(text: str, shape: type[Shape]) -> Shape:
    try:
        return shape.model_validate_json(_CODE_BLOCK.sub("", text.strip()))
    except ValidationError as error:
        # No shape has a mapping or forbids extras, so a location holds only our own names.
        where = ".".join(map(str, error.errors()[0]["loc"]))
    raise Malformed(f"`{where}` is missing or not as asked" if where else "the text is not one JSON object")
