"""From a unit's state and fresh facts to events and effects."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from bot.rules.agent import commands as agent
from bot.rules.agent.decide import Driver
from bot.rules.agent.events import RunEnded
from bot.rules.agent.fold import Driving
from bot.rules.commands import Typed
from bot.rules.effects import Address, Release
from bot.rules.findings import Finding
from bot.rules.people import WRITERS, Role
from bot.rules.plan import decide as plan
from bot.rules.plan.commands import path_in
from bot.rules.probes import decide as probes
from bot.rules.probes.work import Task
from bot.rules.pull import demands
from bot.rules.pull.conversation import TABLE
from bot.rules.pull.hearing import MAX_COMMANDS, hear, role_of
from bot.rules.pull.paging import keep_paging
from bot.rules.pull.standing import Standing, standing
from bot.rules.pull.stops import note_stops
from bot.rules.pull.waking import wake_agent
from bot.rules.questions import Asked, Withdrawn
from bot.rules.referee import trials
from bot.rules.referee.events import Observed, Pull
from bot.rules.referee.fold import State, Turn
from bot.rules.referee.request import Refusal
from bot.rules.signals import Said


@dataclass(frozen=True)
class Facts:
    pull: Pull
    said: Sequence[Said] = ()
    roles: Mapping[str, Role] = field(default_factory=dict)
    sighting: trials.Sighting | None = None
    setup_changed: bool = False
    files: Mapping[str, bytes | None] = field(default_factory=dict)
    """Those that `paths_to_read` named, as the head has them."""
    sources: probes.Sources = field(default_factory=probes.Sources)


def paths_to_read(state: State, facts: Facts) -> Iterator[str]:
    yield from filter(None, (plan.path_to_read(state, facts.pull), probes.path_to_read(state, facts.pull)))
    for typed in _admissible(facts):
        with suppress(Refusal):
            if typed.name == "plan":
                yield path_in(typed)
            elif typed.name == "run":
                earlier = [drive.started.source for drive in state.part(Driving).drives]
                yield from filter(None, (agent.path_in(agent.options_of(typed)), *earlier[-1:]))


def may_start_agent(facts: Facts) -> bool:
    """If so, `files` must also hold the pull request's lists of tasks, and deviatdd's config."""
    return any(typed.name in ("run", "hotfix") for typed in _admissible(facts))


def _admissible(facts: Facts) -> Iterator[Typed]:
    for said in (said for said in facts.said if role_of(said, facts.pull, facts.roles) in WRITERS):
        yield from TABLE.commands_of(said)[:MAX_COMMANDS]


def decide(turn: Turn, facts: Facts, new_job: Callable[[], str]) -> None:
    pull, state = facts.pull, turn.state

    def catch_up() -> None:
        plan.keep_plan(turn, pull, facts.files)
        probes.keep_sources(turn, pull, facts.sources, facts.files)
        now = standing(state, pull)
        plan.track(turn, now.progress)
        while _step_probes(turn, now, facts, new_job) or _step_agent(turn, now, new_job):
            now = standing(state, pull)
            plan.track(turn, now.progress)
        note_stops(turn, now)
        _keep_questions(turn, now)

    _observe(turn, pull)
    if facts.sighting:
        trials.end_if_lost(turn, facts.sighting)
    if facts.setup_changed and state.trial and state.trial.stalled:
        trials.abandon(turn)
    catch_up()
    for said in sorted(facts.said, key=lambda said: (said.at, said.comment or 0)):
        hear(turn, pull, said, role_of(said, pull, facts.roles), facts.files, catch_up, TABLE)
    is_held = state.awaits_approval or state.awaits_advance or plan.pause(state)
    if pull.open and state.trial is None and not is_held:
        trials.start(turn, pull, new_job(), pull.problem or plan.problem(state))
        catch_up()
    keep_paging(turn, pull)
    wake_agent(turn, standing(state, pull))


def task_for_models(now: Standing, state: State) -> Task | None:
    work = now.probes.work if now.probes and _may_work(state, now.pull) else None
    return work if isinstance(work, Task) else None


def _may_work(state: State, pull: Pull) -> bool:
    return pull.open and not plan.pause(state) and not demands.hold(pull)


def _step_probes(turn: Turn, now: Standing, facts: Facts, new_job: Callable[[], str]) -> bool:
    if now.probes is None or now.visible is None or not _may_work(turn.state, now.pull):
        return False
    has_failed = now.visible in ("fail", "ask") and not now.pull.draft
    return probes.score(turn, now.probes, has_failed) or probes.take_step(
        turn, now.pull, now.probes, facts.sources, new_job
    )


def _step_agent(turn: Turn, now: Standing, new_job: Callable[[], str]) -> bool:
    if now.drive is None or not _may_work(turn.state, now.pull):
        return False
    if now.override:
        turn.record(RunEnded(reason=f"{now.override.by} overrode the verdict"))
        trials.stop(turn)
        return True
    # Whatever the stage, a budget that a person has doubled must not stay spent.
    before = len(turn.events)
    probes.double_budget_if_accepted(turn, now.pull)
    return (
        len(turn.events) > before or Driver(turn, now.pull, now.drive, now.heard, now.probes, new_job).step()
    )


def _observe(turn: Turn, pull: Pull) -> None:
    before, trial = turn.state.pull, turn.state.trial
    if pull == before:
        return
    turn.record(Observed(pull=pull))
    if trial and not trial.pull.verdict_holds_for(pull):
        trials.abandon(turn)
    elif not pull.open:
        trials.stop(turn)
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


def _keep_questions(turn: Turn, now: Standing) -> None:
    """Withdraw those that need no answer now, and ask once about each kind of finding that does."""
    state, pull = turn.state, now.pull
    is_judged = bool(state.trial and state.trial.judgement) and now.status != "pending"
    undecided = [found for found in now.raised if found.severity == "ask"]
    keys = {found.key for found in undecided}
    # A run that failed, or that ran only some tests, does not show that a finding has gone.
    conclusive = now.override or (is_judged and not now.judgement.problem and not pull.draft)
    # Someone's own question outlasts a closing, or closing and reopening would be a way round it.
    for question in [each for each in state.open_questions if each.keys]:
        if not pull.open:
            turn.record(Withdrawn(number=question.asked.number, reason="the pull request was closed"))
        elif not question.keys & keys and (conclusive or question.keys <= state.cleared):
            turn.record(Withdrawn(number=question.asked.number, reason="its findings no longer stand"))
    # While the author has something to fix, another push is coming: nobody is paged for this one.
    if now.status != "ask" or not pull.open or pull.draft or pull.advisory:
        return
    unasked = keys.difference(*(each.keys for each in state.open_questions))
    by_code: dict[str, list[Finding]] = {}
    for found in undecided:
        if found.key in unasked:
            by_code.setdefault(found.code, []).append(found)
    for findings in by_code.values():
        number = len(state.questions) + 1
        turn.record(Asked(number=number, findings=tuple(findings)))
        turn.effects.append(Address(question=number))
