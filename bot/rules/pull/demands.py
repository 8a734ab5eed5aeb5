"""What a roadmap lays on a pull request: claims that it must meet, and holds."""

from collections.abc import Iterator

from bot.rules.findings import Code, Finding
from bot.rules.referee.events import Demand, Pull
from bot.rules.referee.proofs import intact
from bot.rules.referee.proofs.policy import GATE_FAILED
from bot.rules.referee.proofs.report import tests_named
from bot.rules.verdict import Judgement

CLAIM_BROKEN = Code(
    "claim_broken",
    "fail",
    "The change touches the paths of a roadmap's claim, and the claim's test or command does not pass.",
    "Make it pass, or have a person comment `/tdd claim expire ID WHY` on the roadmap.",
)
MILESTONE_HELD = Code(
    "milestone_held",
    "ask",
    "The roadmap or the milestone is paused, out of budget, or waiting for an answer.",
    "See the roadmap's issue.",
    verb="blocked",
)
_EXPECTS_OTHERWISE = {
    code.name for code in (intact.REQUIREMENT_CHANGED, intact.AGENT_CHANGED_REQUIREMENT, intact.TEST_WEAKENED)
}


def _broken_by(found: Finding, pull: Pull) -> Demand | None:
    """A claim is frozen, so to change what its test expects is to break it."""
    if found.code in _EXPECTS_OTHERWISE:
        return next((each for each in pull.demands if each.test and each.test in tests_named(found)), None)
    if found.code != GATE_FAILED.name:
        return None
    return next((each for each in pull.demands if found.message.startswith(f"In {each.label}, ")), None)


def broken_claims(judged: Judgement, pull: Pull) -> set[str]:
    return {demand.id for found in judged.findings if (demand := _broken_by(found, pull))}


def with_claims(judged: Judgement, pull: Pull) -> Judgement:
    """The job runs a claim's verifier as one more gate."""

    def renamed(found: Finding) -> Iterator[Finding]:
        demand = _broken_by(found, pull)
        if demand is None or found.code != GATE_FAILED.name:
            yield found
        if demand is None:
            return
        message = f"This breaks {demand.label}: {demand.statement}"
        detail = f"{demand.test or demand.command}\n{found.detail or ''}".strip()
        yield CLAIM_BROKEN.finding(message, detail=detail, concerns=demand.id + pull.head)

    findings = tuple(each for found in judged.findings for each in renamed(found))
    return judged.model_copy(update={"findings": findings})


def hold(pull: Pull) -> Finding | None:
    held = next((each for each in pull.milestones if each.hold and pull.open), None)
    return MILESTONE_HELD.finding(f"Its milestone {held.milestone} is {held.hold}.") if held else None
