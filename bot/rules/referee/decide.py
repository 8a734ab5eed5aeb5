"""From a unit's state and fresh facts to events and effects."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from bot.rules.effects import Address, Release
from bot.rules.findings import Finding
from bot.rules.people import Role
from bot.rules.questions import Asked, Withdrawn
from bot.rules.referee import trials
from bot.rules.referee.conversation import hear
from bot.rules.referee.events import Observed, Pull
from bot.rules.referee.fold import Turn
from bot.rules.referee.standing import standing
from bot.rules.signals import Said


@dataclass(frozen=True)
class Facts:
    pull: Pull
    said: Sequence[Said] = ()
    roles: Mapping[str, Role] = field(default_factory=dict)
    sighting: trials.Sighting | None = None
    setup_changed: bool = False


def decide(turn: Turn, facts: Facts, new_job: Callable[[], str]) -> None:
    pull = facts.pull
    _observe(turn, pull)
    if facts.sighting:
        trials.end_if_lost(turn, facts.sighting)
    if facts.setup_changed and turn.state.trial and turn.state.trial.stalled:
        trials.abandon(turn)
    _keep_questions(turn, pull)
    for said in sorted(facts.said, key=lambda said: (said.at, said.comment or 0)):
        hear(turn, pull, said, facts.roles.get(said.actor.login, "none"))
    if pull.open and turn.state.trial is None and not turn.state.awaits_approval:
        trials.start(turn, pull, new_job())
    _keep_questions(turn, pull)


def _observe(turn: Turn, pull: Pull) -> None:
    before, trial = turn.state.pull, turn.state.trial
    if pull == before:
        return
    turn.record(Observed(pull=pull))
    if trial and (not trial.pull.verdict_holds_for(pull) or (turn.state.running and not pull.open)):
        trials.abandon(turn)
    if before is None or not before.open:
        return
    if before.check_name != pull.check_name:
        reason = f"This is now judged as {pull.check_name}"
    elif before.head != pull.head:
        reason = f"Replaced by {pull.head[:7]}"
    elif not pull.open:
        reason = "Left the merge queue" if pull.queue else "The pull request was closed"
    else:
        return
    withdraw = before.check_name != pull.check_name
    turn.effects.append(Release(head=before.head, name=before.check_name, reason=reason, withdraw=withdraw))


def _keep_questions(turn: Turn, pull: Pull) -> None:
    """Withdraw those that need no answer now, and ask once about each kind of finding that does."""
    state = turn.state
    judgement = state.trial.judgement if state.trial else None
    now = standing(state, pull)
    undecided = [found for found in now.judgement.findings if found.severity == "ask"]
    keys = {found.key for found in undecided}
    # A run that failed, or that ran only some tests, does not show that a finding has gone.
    conclusive = now.override or (judgement and not judgement.problem and not pull.draft)
    # Someone's own question outlasts a closing, or closing and reopening would be a way round it.
    for question in [each for each in state.open_questions if each.keys]:
        if not pull.open:
            turn.record(Withdrawn(number=question.asked.number, reason="the pull request was closed"))
        elif not question.keys & keys and (conclusive or question.keys <= state.cleared):
            turn.record(Withdrawn(number=question.asked.number, reason="its findings no longer stand"))
    # While the author has something to fix, another push is coming: nobody is paged for this one.
    if not judgement or now.status != "ask" or not pull.open or pull.draft or pull.advisory:
        return
    unasked = {found.key for found in judgement.findings}.difference(
        *(each.keys for each in state.open_questions)
    )
    by_code: dict[str, list[Finding]] = {}
    for found in undecided:
        if found.key in unasked:
            by_code.setdefault(found.code, []).append(found)
    for findings in by_code.values():
        number = len(state.questions) + 1
        turn.record(Asked(number=number, findings=tuple(findings)))
        turn.effects.append(Address(question=number))
