"""Freezing criteria, and taking the steps of the second gate that need no model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import get_args

from bot.rules.config import CONFIG_PATH, Config, Probes, parse_config
from bot.rules.effects import Address, Dispatch
from bot.rules.findings import CannotJudge, Finding
from bot.rules.plan.fold import Planning
from bot.rules.probes import events, verdicts
from bot.rules.probes.answers import Role
from bot.rules.probes.budget import Spending, used
from bot.rules.probes.families import UNKNOWN, Implementer, first_shortage
from bot.rules.probes.fold import Probing
from bot.rules.probes.jobs import JOB_PREFIX, ProbeRuns
from bot.rules.probes.outlook import Outlook, budget_of, over_budget
from bot.rules.probes.probe_set import why_not_admitted
from bot.rules.probes.work import Query, Retire, RunProbes, Wait
from bot.rules.questions import Asked, Withdrawn
from bot.rules.referee.events import Continued, Pull
from bot.rules.referee.fold import State, Turn
from bot.rules.referee.proofs.policy import CONFIG_CHANGED

JUDGE = "The judge"

Roster = Callable[[Probes], events.Staffed]


@dataclass(frozen=True)
class Sources:
    roster: Roster = lambda _: events.Staffed(families={})
    issues: Mapping[str, tuple[str, ...]] | None = None
    """The criteria of each linked issue, if they have just been read."""
    description: tuple[str, ...] = field(default=())


def wanted_models(settings: Probes) -> dict[Role, tuple[str, ...]]:
    return dict(zip(get_args(Role), (settings.writers, settings.judges, settings.reviewers), strict=True))


def config_problem(config: Config, roster: Roster) -> Finding | None:
    """What a pull request would meet: by each login in `families`, or by anyone if that lists none."""
    if config.bot.probes is None:
        return None
    staff, listed = roster(config.bot.probes), sorted(set(config.bot.probes.families.values()))
    implementers = [Implementer(frozenset([each]), frozenset([each])) for each in listed] or [UNKNOWN]
    return next(filter(None, (first_shortage(staff, each) for each in implementers)), None)


def path_to_read(state: State, pull: Pull) -> str | None:
    checked, trial = state.part(Probing).config_check, state.trial
    findings = trial.judgement.findings if trial and trial.judgement and trial.pull.head == pull.head else ()
    is_changed = any((found.code, found.path) == (CONFIG_CHANGED.name, CONFIG_PATH) for found in findings)
    return CONFIG_PATH if is_changed and not (checked and checked.head == pull.head) else None


def config_note(state: State, pull: Pull) -> list[Finding]:
    checked = state.part(Probing).config_check
    return [checked.finding] if checked and checked.finding and checked.head == pull.head else []


def keep_sources(turn: Turn, pull: Pull, sources: Sources, files: Mapping[str, bytes | None]) -> None:
    probing = turn.state.part(Probing)
    if CONFIG_PATH in files and path_to_read(turn.state, pull):
        turn.record(
            events.ConfigChecked(head=pull.head, finding=_proposed(files[CONFIG_PATH], sources.roster))
        )
    if pull.config.bot.probes is None or pull.queue or not pull.open:
        return
    if (staff := sources.roster(pull.config.bot.probes)) != probing.staff:
        turn.record(staff)
    if sources.issues is not None and sources.issues != probing.criteria.issues:
        turn.record(events.Sourced(issues=dict(sources.issues)))
    if probing.rationed and probing.rationed.until <= turn.now:
        turn.record(events.Renewed())
    _freeze(turn, probing, sources.description)


def _proposed(raw: bytes | None, roster: Roster) -> Finding | None:
    try:
        found = config_problem(parse_config(raw), roster)
    except CannotJudge:
        return None  # the referee has said so
    message = f"With this {CONFIG_PATH}, pull requests would be parked. {found and found.message}"
    return found and verdicts.as_note(found).model_copy(update={"message": message, "path": CONFIG_PATH})


def _freeze(turn: Turn, probing: Probing, description: tuple[str, ...]) -> None:
    """Criteria are added freely. They change or go only on a person's word, as a plan does."""
    frozen, run = probing.criteria.frozen, turn.state.part(Planning).run
    wanted = {
        source: texts for source, texts in (probing.criteria.issues or {}).items() if not frozen.get(source)
    }
    wanted |= {
        source: texts
        for source, texts, found in verdicts.changed_sources(probing)
        if found.key in turn.state.cleared
    }
    wanted[events.PLAN] = run.plan.criteria if run else ()
    # The description only advises, and a review against an old one would find honest work out of scope.
    trial = turn.state.trial
    if probing.criteria.sources == [events.DESCRIPTION] and description and not (trial and trial.judgement):
        wanted[events.DESCRIPTION] = description
    for source, texts in wanted.items():
        if texts != frozen.get(source, ()):
            turn.record(events.CriteriaFrozen(source=source, texts=texts))
    current = {criterion.id for criterion in probing.criteria.current}
    for number, criterion in probing.criteria.questions.items():
        if criterion not in current and turn.state.questions[number].open:
            turn.record(Withdrawn(number=number, reason="its criterion is gone"))


def take_step(turn: Turn, pull: Pull, found: Outlook, sources: Sources, new_job: Callable[[], str]) -> bool:
    """Whether it changed anything, so that there may be another."""
    before, probing = len(turn.events), turn.state.part(Probing)
    double_budget_if_accepted(turn, pull)
    match work := found.work:
        case Wait() if not probing.criteria.sources and sources.description:
            turn.record(events.CriteriaFrozen(source=events.DESCRIPTION, texts=sources.description))
        case Retire():
            turn.record(
                events.Retired(probe=work.probe, reason="disputed" if work.is_disputed else "over-specified")
            )
        case Query():
            _ask_what_is_meant(turn, work)
        case RunProbes():
            job = JOB_PREFIX + new_job()
            turn.record(Continued(job=job))
            turn.record(events.ProbesSent(job=job, probes=work.probes))
            turn.effects.append(Dispatch(job=job))
    return len(turn.events) > before


def double_budget_if_accepted(turn: Turn, pull: Pull) -> None:
    spent, budget = over_budget(turn.state, pull), budget_of(turn.state, pull)
    if spent and spent.key in turn.state.cleared:
        # The last task may have overshot by more than the limit, which would only ask again.
        cost = used([turn.state.part(Spending)])
        doubled = budget.model_copy(update={name: 2 * max(was, getattr(cost, name)) for name, was in budget})
        turn.record(events.BudgetSet(by=turn.state.decisions[spent.key].by, budget=doubled))


def _ask_what_is_meant(turn: Turn, query: Query) -> None:
    number = len(turn.state.questions) + 1
    words = f" The words in doubt are “{query.words}”." if query.words else ""
    text = (
        f"{verdicts.named(query.criterion)} can be read in more than one way.{words} What exactly is meant?"
    )
    turn.record(Asked(number=number, text=text, by=JUDGE, for_reviewer=True))
    turn.record(events.Queried(criterion=query.criterion.id, question=number))
    turn.effects.append(Address(question=number))


def score(turn: Turn, found: Outlook, has_failed_visibly: bool) -> bool:
    """Whether that was news."""
    probes = found.probes
    probing, failing = probes.probing, {held.model for held in probes.counted}
    # A visible failure that comes later to the same commit must not take back a blind attempt.
    if probing.now.job in probing.scores if has_failed_visibly else found.blind is None:
        return False
    scored = events.Scored(
        job=probing.now.job,
        implementer=probes.implementer.name,
        visible=not has_failed_visibly,
        blind=found.blind,
        by_writer={}
        if has_failed_visibly
        else {held.model: held.model not in failing for held in probes.live},
        upheld=() if has_failed_visibly else tuple(held.sealed.id for held in probes.counted),
    )
    is_news = probing.scores.get(scored.job) != scored
    if is_news:
        turn.record(scored)
    return is_news


def why_unusable(state: State, runs: ProbeRuns, pull: Pull) -> str | None:
    sent = state.part(Probing).now.sent
    if (runs.base, runs.head) != (pull.merge_base, pull.head):
        return "The results are about other commits than the job's."
    is_whole = sent and sorted(run.id for run in runs.runs) == sorted(sent.probes)
    return None if is_whole else "The results are not those of the job's probes."


def record_runs(turn: Turn, job: str, runs: ProbeRuns) -> None:
    probing, pull = turn.state.part(Probing), turn.state.pull
    claimed = (demand.criterion for each in (pull.milestones if pull else ()) for demand in each.demands)
    held, of_claims = probing.probes, {probing.criteria.ids.get(text) for text in claimed if text}
    turn.record(events.Probed(job=job, runs=runs))
    for run in (run for run in runs.runs if not held[run.id].admitted):
        reason = why_not_admitted(run, held[run.id].sealed.criterion in of_claims)
        turn.record(events.Retired(probe=run.id, reason=reason) if reason else events.Admitted(probe=run.id))
