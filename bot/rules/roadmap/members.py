"""What a roadmap asks of a milestone's pull requests, and what they tell it in return."""

from collections.abc import Callable, Collection, Iterator

from bot.rules.findings import Code
from bot.rules.patterns import matches
from bot.rules.probes import codes as probe_codes
from bot.rules.probes.budget import Spending, used
from bot.rules.probes.fold import Probing
from bot.rules.probes.work import Task
from bot.rules.pull.demands import broken_claims
from bot.rules.pull.standing import Standing
from bot.rules.referee.events import GATE, Demand, Membership, Observed
from bot.rules.referee.fold import State
from bot.rules.roadmap.declared import Claim
from bot.rules.roadmap.events import Phase, Report
from bot.rules.roadmap.fold import Roadmap, Step
from bot.rules.roadmap.schedule import Schedule

_OF_THE_SECOND_GATE = {code.name for code in vars(probe_codes).values() if isinstance(code, Code)}
_BESIDE_THE_POINT = {
    probe_codes.CRITERIA_CHANGED.name,
    probe_codes.PROBE_DISPUTED.name,
    probe_codes.ATTEMPTS_SPENT.name,
}


def claims_in(roadmap: Roadmap, step: Step) -> list[Claim]:
    lessons = roadmap.claims.values()
    return [
        each.declared.claim for each in lessons if not each.expired and each.declared.site == step.site.id
    ]


def claims_told(roadmap: Roadmap, step: Step) -> list[Claim]:
    """Up front, only its own `paths` can say what it will change. With none, it hears of them all."""
    paths = step.milestone.paths

    def overlaps(claim: Claim) -> bool:
        return any(matches(p.strip("/"), claim.paths) for p in paths) or any(
            matches(p.strip("/"), paths) for p in claim.paths
        )

    return [claim for claim in claims_in(roadmap, step) if not paths or overlaps(claim)]


def membership(
    key: str, schedule: Schedule, name: str, changed: Callable[[], Collection[str] | None]
) -> Membership:
    """Where the changed paths cannot be told, every claim applies."""
    step = schedule.roadmap.steps[name]
    claims = claims_in(schedule.roadmap, step)
    paths = changed() if claims else ()
    applying = [each for each in claims if paths is None or any(matches(path, each.paths) for path in paths)]
    return Membership(
        roadmap=key,
        milestone=step.id,
        issue=step.issue or 0,
        criteria=step.milestone.criteria,
        demands=tuple(Demand(**claim.model_dump(include=set(Demand.model_fields))) for claim in applying),
        hold=schedule.hold(step),
    )


def reports(state: State, now: Standing) -> Iterator[tuple[str, Report]]:
    """For each milestone that it has ever joined, by its roadmap. To leave one is to be closed for it."""
    pull, cost = now.pull, used([state.part(Spending)])
    if pull.open and state.awaits_approval:
        return  # or any stranger could take up the room for work in progress
    pulls = (entry.event.pull for entry in state.entries if isinstance(entry.event, Observed))
    current = {(each.roadmap, each.milestone): each for each in pull.milestones}
    for key in dict.fromkeys((each.roadmap, each.milestone) for seen in pulls for each in seen.milestones):
        member = current.get(key)
        report = Report(
            milestone=key[1],
            pull=pull.number,
            head=pull.head,
            phase=_phase(now),
            open=pull.open and member is not None,
            is_parked=pull.open and now.status == "ask" and bool(now.questions),
            involved=(pull.author, *pull.pushers),
            merged=pull.merged if member and pull.check_name == GATE else None,
            lacks=_lacks(now, member),
            criteria=tuple(text for texts in state.part(Probing).criteria.frozen.values() for text in texts),
            claims=tuple(_uses(now, member)) if member else (),
            cost=(round(cost.minutes, 1), cost.tokens, round(cost.dollars, 4)),
        )
        yield key[0], report


def _phase(now: Standing) -> Phase:
    if now.status == "pass":
        return "ship"
    if now.visible != "pass" or now.probes is None:
        return "execute"
    is_reviewing = isinstance(now.probes.work, Task) and now.probes.work.role == "reviewer"
    return "review" if is_reviewing or now.probes.blind else "verify"


def _lacks(now: Standing, member: Membership | None) -> str | None:
    if now.override or now.pull.merged_unseen or now.status != "pass":
        return "that head had not passed"
    if now.probes is None or now.pull.config.bot.probes is None:
        return "probes and judges are off in its repository"
    states = _states(now)
    if not (now.probes.blind and member and any(states.get(text) == "passes" for text in member.criteria)):
        return "it had no blind pass"
    waived = {
        found.code
        for found, _ in now.cleared
        if found.severity == "fail" or found.code in _OF_THE_SECOND_GATE
    }
    return (
        "a person's word stood in for a proof, a probe or the judge" if waived - _BESIDE_THE_POINT else None
    )


def _states(now: Standing) -> dict[str, str]:
    """Of each criterion's probes, by its words."""
    probes = now.probes.probes if now.probes else None
    return {each.text: probes.state_of(each.id) for each in probes.criteria.values()} if probes else {}


def _uses(now: Standing, member: Membership) -> Iterator[tuple[str, bool]]:
    judged = now.heard.referee if now.heard else None
    if judged is None or judged.problem:
        return
    broken, states = broken_claims(judged, now.pull), _states(now)
    for demand in member.demands:
        if demand.criterion is None:
            yield demand.id, demand.id not in broken
        elif states.get(demand.criterion) in ("passes", "fails"):
            yield demand.id, states[demand.criterion] == "passes"
