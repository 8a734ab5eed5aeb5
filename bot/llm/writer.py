"""The probe writer, which sees the criteria and the brief, and nothing of the author's work."""

from collections.abc import Sequence

from pydantic import BaseModel

from bot.llm.asking import Answer, Bounds, Malformed, NoAnswer, Spend, ask
from bot.llm.catalog import Choice
from bot.llm.prompts import render
from bot.rules.probes.answers import Criterion, Draft
from bot.rules.probes.jobs import MAX_PROBE_CHARACTERS
from bot.rules.probes.outline import Brief


class Written(BaseModel):
    criterion: str
    place: int
    text: str


class Probes(BaseModel):
    probes: list[Written]
    untestable: list[str]


def write_probes(
    choices: Sequence[Choice],
    criteria: Sequence[Criterion],
    brief: Brief,
    spend: Spend,
    *,
    per_criterion: int = 2,
    again: bool = False,
) -> Answer[list[Draft]]:
    """A criterion that the model calls untestable gets no draft, so the list may be empty."""
    if not criteria or not brief.places:
        raise NoAnswer("Probes need a criterion, and a suite that can run a single file.")
    ids = [criterion.id for criterion in criteria]

    def take(reply: Probes) -> list[Draft]:
        drafts: dict[str, list[Draft]] = {each: [] for each in ids}
        for probe in reply.probes:
            if probe.criterion not in drafts:
                raise Malformed(f"a probe's `criterion` is not one of {', '.join(ids)}")
            if not 0 <= probe.place < len(brief.places):
                raise Malformed(f"a probe's `place` is not a number from 0 to {len(brief.places) - 1}")
            if not probe.text.strip() or "\0" in probe.text or len(probe.text) > MAX_PROBE_CHARACTERS:
                raise Malformed(f"a probe's `text` is not a file of 1 to {MAX_PROBE_CHARACTERS:,} characters")
            drafts[probe.criterion].append(Draft(**probe.model_dump()))
        if missed := [each for each in ids if not drafts[each] and each not in reply.untestable]:
            raise Malformed(f"there is no probe for {', '.join(missed)}")
        return [draft for each in ids for draft in list(dict.fromkeys(drafts[each]))[:per_criterion]]

    prompt = render(
        "writer", criteria=criteria, brief=brief, most=per_criterion, again=again, limit=MAX_PROBE_CHARACTERS
    )
    bounds: Bounds = {
        "probes": {"maxItems": len(ids) * per_criterion},
        "criterion": {"enum": ids},
        "place": {"enum": list(range(len(brief.places)))},
        "untestable": {"maxItems": len(ids)},
    }
    return ask(choices, prompt, Probes, take, spend, bounds)
