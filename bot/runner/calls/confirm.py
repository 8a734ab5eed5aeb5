"""A difference counts only once it has been seen again, unchanged, in fresh processes on both sides."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple, TypeVar

from bot.runner.calls.nearby import in_turns
from bot.runner.calls.search import Attempt, Search
from bot.runner.calls.sides import Play, Sides
from bot.runner.calls.values import Node, key, script
from bot.runner.calls.witness import Answer, Difference
from bot.runner.host import Side

Claim = TypeVar("Claim")
Suspect = tuple[Search, Attempt]
Candidate = tuple[Search, Node]

MAX_SUSPECTS = 4
MAX_PAIRS = 6
HASH_SEEDS = (1, 2, 3)


class Witness(NamedTuple):
    search: Search
    script: Node
    difference: Difference
    new: Answer | None


def confirm(sides: Sides, suspects: Mapping[Claim, list[Suspect]]) -> dict[Claim, Witness]:
    chosen = {claim: _chosen(found) for claim, found in suspects.items()}
    alone = _steady(sides, {claim: [(s, one.script) for s, one in found] for claim, found in chosen.items()})
    # What the source keeps between calls, in a cache for one, shows only after another call.
    paired = {
        claim: list(islice(in_turns(_after_another(*one) for one in found), MAX_PAIRS))
        for claim, found in chosen.items()
        if not alone[claim]
    }
    steady = alone | _steady(sides, paired)
    arbitrary = _hash_dependent(sides, [witness for found in steady.values() for witness in found])
    kept = {claim: [one for one in found if one.search not in arbitrary] for claim, found in steady.items()}
    return {claim: found[0] for claim, found in kept.items() if found}


def still_differing(sides: Sides, witnesses: Mapping[Claim, Witness]) -> dict[Claim, Witness]:
    """Without those on which this base is seen to agree with the head."""
    # The steps after the difference may use what only the head has.
    scripts = [script(*one.script.items[: one.difference.step + 1]) for one in witnesses.values()]
    batches = [[Play(one)] for one in scripts]
    rows = zip(
        witnesses.items(), scripts, sides.play("base", batches), sides.play("head", batches), strict=True
    )
    kept = {}
    for (claim, one), played, (old,), (new,) in rows:
        found = one.search.judge(played, old, new)
        if found.differences or not found.is_compared:
            kept[claim] = one
    return kept


def _chosen(suspects: list[Suspect]) -> list[Suspect]:
    """The plainest of each kind of difference, in turn."""

    def plainness(suspect: Suspect) -> tuple[bool, bool, int]:
        attempt = suspect[1]
        return not attempt.found.differences[0].in_value, not attempt.is_near, len(key(attempt.script))

    kinds: dict[object, list[Suspect]] = {}
    for search, attempt in sorted(suspects, key=plainness):
        kind = search, frozenset((one.where, one.in_value) for one in attempt.found.differences)
        kinds.setdefault(kind, []).append((search, attempt))
    return list(islice(in_turns(kinds.values()), MAX_SUSPECTS))


def _after_another(search: Search, suspect: Attempt) -> Iterator[Candidate]:
    """First after the most similar of the calls that returned what the suspect wrongly does."""

    def result(attempt: Attempt) -> object:
        return attempt.new and "steps" in attempt.new and attempt.new["steps"][0]["result"]

    parts = set(key(suspect.script).split())

    def remoteness(other: Attempt) -> tuple[bool, int]:
        return result(other) != result(suspect), len(set(key(other.script).split()) ^ parts)

    earlier = [] if search.target.owner else search.attempts[: search.attempts.index(suspect)]
    for other in sorted(earlier, key=remoteness):
        yield search, script(*other.script.items, *suspect.script.items)


def _steady(sides: Sides, candidates: Mapping[Claim, list[Candidate]]) -> dict[Claim, list[Witness]]:
    """The base's turn comes between two of the head's, so that a clock cannot tick unnoticed."""
    rows = list(dict.fromkeys(candidate for found in candidates.values() for candidate in found))

    def play(side: Side, *seeds: int) -> list[list[Answer | None]]:
        answers = sides.play(side, [[Play(one, seed)] for _, one in rows for seed in seeds])
        flat = [answer for (answer,) in answers]
        return [flat[at : at + len(seeds)] for at in range(0, len(flat), len(seeds))]

    # Chance shows as a difference between turns, or as none where both sides have the same seed.
    early, old, late = play("head", 1, 2), play("base", 1, 2, 3, 4), play("head", 3, 5)
    steady = {}
    for (search, one), firsts, befores, lasts in zip(rows, early, old, late, strict=True):
        seen = [search.judge(one, *pair).differences for pair in zip(befores, firsts + lasts, strict=True)]
        if always := [difference for difference in seen[0] if all(difference in other for other in seen)]:
            steady[search, one] = Witness(search, one, always[0], firsts[0])
    return {claim: [steady[one] for one in own if one in steady] for claim, own in candidates.items()}


def _hash_dependent(sides: Sides, witnesses: list[Witness]) -> set[Search]:
    """Where the old code's answer to one script follows the order of a set, any other may too."""
    found: set[Search] = set()
    for hash_seed in HASH_SEEDS:
        tried = [one for one in witnesses if one.search.target.hints.uses_sets and one.search not in found]
        answers = sides.play("base", [[Play(one.script)] for one in tried], hash_seed)
        for one, (answer,) in zip(tried, answers, strict=True):
            if one.difference not in one.search.judge(one.script, answer, one.new).differences:
                found.add(one.search)
    return found
