"""The ledger in words."""

from collections.abc import Iterator, Sequence

from bot.rules.agent import events as agent
from bot.rules.model import digest
from bot.rules.plan import events as plan
from bot.rules.plan.phases import PHASES_IN_WORDS
from bot.rules.probes import events as probes
from bot.rules.probes.jobs import JOB_PREFIX
from bot.rules.questions import Answered, Asked, Withdrawn
from bot.rules.records import Entry, Event
from bot.rules.referee.events import Approved, Cleared, Judged, Observed, Overridden
from bot.rules.referee.proofs.report import count
from bot.rules.referee.request import HeardOnPage
from bot.rules.units import AGENT_JOB
from bot.rules.verdict import Judgement

_ANSWERED = {"accept": "accepted", "reject": "rejected", None: "answered"}


def history(entries: Sequence[Entry]) -> Iterator[tuple[float, str]]:
    """When each verdict and decision came, and what it was."""
    return ((entry.at, line) for entry, line in zip(entries, lines_for(entries), strict=True) if line)


def lines_for(entries: Sequence[Entry]) -> Iterator[str | None]:
    """One for each entry, which is None for all but verdicts and decisions."""
    head, plain = "", {event.job for event in plain_verdicts(entries)}
    events = [entry.event for entry in entries]
    on_page = {event.question for event in events if type(event) is HeardOnPage and not event.refusal}
    for event in events:
        match event:
            case Observed():
                head = event.pull.head[:7]
                yield None
            case Judged() if event.job in plain:
                yield f"{head}: {_outcome(event.judgement)}"
            case Judged():
                yield f"{head}: judged" if _is_check(event.job) else None
            case Answered() if event.number in on_page:
                yield f"On the dashboard, {decision_in_words(event)}"
            case _:
                yield _line(event) or _of_plan(event) or _of_probes(event) or _of_agent(event)


def plain_verdicts(entries: Sequence[Entry]) -> list[Judged]:
    """Those with no plan laid over them. The referee alone would call a cycle's red target a failure."""
    planned = {entry.event.job for entry in entries if type(entry.event) is plan.CyclesSeen}
    judged = (entry.event for entry in entries if type(entry.event) is Judged)
    return [event for event in judged if _is_check(event.job) and event.job not in planned]


def _is_check(job: str) -> bool:
    return not job.startswith((JOB_PREFIX, AGENT_JOB))


def decision_in_words(decision: Cleared | Overridden | Answered) -> str:
    match decision:
        case Cleared():
            did, why = f"waived `{decision.code}`", decision.reason
        case Overridden():
            did, why = "overrode the verdict", decision.reason
        case Answered():
            did, why = f"{_ANSWERED[decision.choice]} Q{decision.number}", decision.words
    return f"{decision.by} {did}: {why}" if why else f"{decision.by} {did}."


def _line(event: Event) -> str | None:
    match event:
        case Asked():
            return f"Q{event.number} asked " + (
                f"by {event.by}" if event.by else f"about `{event.findings[0].code}`"
            )
        case Withdrawn():
            return f"Q{event.number} withdrawn: {event.reason}"
        case Approved():
            return f"{event.by} let {event.head[:7] if event.head else 'every commit'} run"
        case Cleared() | Overridden() | Answered():
            return decision_in_words(event)
    return None


def _of_plan(event: Event) -> str | None:
    match event:
        case plan.PlanRead() if event.plan:
            return f"`{event.path}` read as {event.plan.blob[:7]}"
        case plan.PlanFrozen():
            return "Plan frozen"
        case plan.Reached():
            return (
                "Plan done" if event.cycle is None else f"Cycle {event.cycle}: {PHASES_IN_WORDS[event.phase]}"
            )
        case plan.Targeted():
            return f"{event.by} named `{event.target.native}` for cycle {event.cycle}"
        case plan.Skipped():
            return f"{event.by} skipped cycle {event.cycle}: {event.reason}"
        case plan.PlanAbandoned():
            return f"{event.by} gave up the plan: {event.reason}"
        case plan.Paused():
            return f"{event.by} paused"
        case plan.Resumed():
            return f"{event.by} resumed" + (", accepting the base's failures" if event.excused_base else "")
    return None


def _of_probes(event: Event) -> str | None:
    match event:
        case probes.CriteriaFrozen():
            return f"Criteria of {event.source} frozen as {digest(*event.texts)[:7]}"
        case probes.Written():
            return f"`{event.model}` wrote {count(len(event.probes), 'probe')}"
        case probes.Retired():
            return f"Probe {event.probe} retired: {event.reason}"
        case probes.Scored() if event.blind is not None:
            return "Blind pass" if event.blind else "Probe gap: a visible pass, and a blind fail"
        case probes.Reviewed():
            return f"Reviewed by a model of {event.family}"
        case probes.ImplementerNamed() if event.head is None:
            return f"{event.by} {'named' if event.is_attested else 'barred'} the family {event.family}"
        case probes.BudgetSet():
            return f"{event.by} set the budget"
    return None


def _of_agent(event: Event) -> str | None:
    match event:
        case agent.RunStarted():
            return f"{event.by.login} started an agent on {count(len(event.tasks), 'task')}"
        case agent.Pushing():
            return "Committing " + event.message.partition("\n")[0]
        case agent.Missed():
            return "Not committed: " + (event.refusal or "someone else had pushed")
        case agent.Ruled() if event.feedback:
            return event.feedback
        case agent.TaskDone():
            return f"{event.task} is done"
        case agent.RunEnded():
            return f"The agent's run ended. {event.reason}."
    return None


def _outcome(judgement: Judgement) -> str:
    causes = [found for found in (judgement.problem, *judgement.blocking(), judgement.unfinished) if found]
    codes = ", ".join(f"`{code}`" for code in list(dict.fromkeys(found.code for found in causes))[:3])
    proven = " and ".join(dict.fromkeys(phase.phase for phase in judgement.phases))
    return judgement.verdict() + (f" ({codes})" if codes else "") + (f", {proven} proven" if proven else "")
