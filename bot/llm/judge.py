"""The judge of a failing probe. It has seen the probe, so only an enum and a span leave here."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from bot.llm.asking import Answer, Malformed, Spend, ask
from bot.llm.catalog import Choice
from bot.llm.prompts import render
from bot.llm.quotes import find_quote
from bot.rules.probes.answers import Criterion, Triage

LEAST_WORDS = 2
LEAST_BYTES = 8

# In scripts that are written without spaces, each sign counts as a word.
_WORD = re.compile(r"(?=\w)[\u0e00-\u0eff\u3040-\u9fff]|\w+")


class Ruling(BaseModel):
    # Comes first so that a model reasons before it rules. It is never read.
    reasoning: str
    quote: str
    ruling: Literal["demanded", "over_specified", "ambiguous"]


def triage(choices: Sequence[Choice], probe_text: str, criterion: Criterion, spend: Spend) -> Answer[Triage]:
    def take(reply: Ruling) -> Triage:
        if reply.ruling == "over_specified":
            return Triage(ruling=reply.ruling)
        span = find_quote(reply.quote, criterion.text)
        if reply.ruling == "demanded":
            if not span:
                raise Malformed("`quote` is not one unbroken run of the criterion's own words")
            if _trivial(criterion.text[slice(*span)], criterion.text):
                raise Malformed("`quote` is too short to demand anything")
        return Triage(ruling=reply.ruling, span=span)

    prompt = render("judge", probe=probe_text, criterion=criterion)
    # Some tracebacks show each frame's variables.
    del probe_text
    return ask(choices, prompt, Ruling, take, spend)


def _trivial(quote: str, whole: str) -> bool:
    words = _WORD.findall(quote)
    short = len(words) < LEAST_WORDS or len("".join(words).encode()) < LEAST_BYTES
    return short and words != _WORD.findall(whole)
