"""How often visible passes fail blind, and how each model has done."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from bot.rules.model_names import ModelRecord
from bot.rules.probes.budget import Spending
from bot.rules.probes.events import MAINTAINER, Scored
from bot.rules.probes.fold import Probing
from bot.rules.referee.fold import State


@dataclass(frozen=True)
class Canary:
    """Over commits that failed visibly, or that were run blind."""

    commits: int
    visible: float
    blind: float
    gaps: int

    @property
    def gap(self) -> float:
        return self.visible - self.blind


def canaries(states: Iterable[State]) -> dict[str, Canary]:
    """For all together under the empty name, and then by the implementer's family."""
    groups: dict[str, list[Scored]] = defaultdict(list)
    for score in (score for state in states for score in state.part(Probing).scores.values()):
        groups[""].append(score)
        groups[score.implementer].append(score)
    return {name: _canary(scores) for name, scores in sorted(groups.items())}


def _canary(scores: list[Scored]) -> Canary:
    visible, blind = sum(score.visible for score in scores), sum(bool(score.blind) for score in scores)
    return Canary(len(scores), visible / len(scores), blind / len(scores), visible - blind)


def model_records(states: Iterable[State]) -> dict[str, ModelRecord]:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    seconds: dict[str, float] = defaultdict(float)
    for state in states:
        probing = state.part(Probing)
        for _, call in state.part(Spending).calls:
            tallies[call.model]["calls"] += 1
            seconds[call.model] += call.seconds
        for held in probing.probes.values():
            tallies[held.model].update(
                admitted=held.admitted, retired=held.retired not in (None, "clarified", "shown")
            )
        for model, passed in (each for score in probing.scores.values() for each in score.by_writer.items()):
            tallies[model].update(attempts=1, passed=passed)
    return {
        model: ModelRecord(seconds=seconds[model], **tally)
        for model, tally in tallies.items()
        if model != MAINTAINER
    }
