"""Taking a roadmap on: weighing merges and audits, and starting what is next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from bot.rules.effects import Address
from bot.rules.findings import Finding
from bot.rules.probes.budget import amount
from bot.rules.questions import Asked, Question, Withdrawn
from bot.rules.referee.events import Pull, Shown
from bot.rules.referee.fold import Turn
from bot.rules.roadmap import codes, events
from bot.rules.roadmap.fold import Roadmap, Step
from bot.rules.roadmap.schedule import Schedule

News = events.Tracked | events.Audited | events.Reverting


@dataclass(frozen=True)
class Survey:
    """What a tick has read of the repositories."""

    tips: Mapping[int, str] = field(default_factory=dict)
    released: Sequence[str] = ()
    invalidated: Mapping[str, str] = field(default_factory=dict)
    """Claims, each with a path that has changed."""
    is_sweep: bool = False


def take_news(turn: Turn, news: Sequence[News]) -> None:
    steps = turn.state.part(Roadmap).steps
    for item in news:
        step = steps.get(item.report.milestone if isinstance(item, events.Tracked) else item.milestone)
        match item:
            case events.Tracked(report=report) if step and step.is_news(item):
                was_open = any(each.pull == report.pull for each in step.open_pulls)
                turn.record(item)
                if was_open and not (report.open or report.merged or step.open_pulls or step.unweighed):
                    turn.record(events.Replanned(milestone=step.id, reason="its pull request was given up"))
            case events.Audited() if step and step.auditing == item.tip:
                _take_audit(turn, step, item)
            case events.Reverting() if step and step.revert == item.commit and step.reverting is None:
                turn.record(item)


def _take_audit(turn: Turn, step: Step, audited: events.Audited) -> None:
    was_broken = step.regression is not None
    turn.record(audited)
    if step.regression and not was_broken and audited.culprit:
        turn.record(events.RevertWanted(milestone=step.id, commit=audited.culprit))


def converge(turn: Turn, pull: Pull) -> None:
    roadmap = turn.state.part(Roadmap)
    _heed_answers(turn, roadmap)
    for step in roadmap.steps.values():
        _weigh_merge(turn, step)
        _tell_of_regression(turn, step)
    _withdraw_what_is_settled(turn, Schedule(turn.state, pull.config))
    _ask_for_budget(turn, Schedule(turn.state, pull.config))
    while pull.open and (pick := Schedule(turn.state, pull.config).pick):
        turn.record(events.Started(milestone=pick.id))


def ask(
    turn: Turn,
    step: Step | None,
    about: Literal["words", "unproven", "regression", "budget"],
    finding: Finding | None = None,
    text: str = "",
) -> None:
    number, findings = len(turn.state.questions) + 1, (finding,) if finding else ()
    turn.record(
        Asked(number=number, findings=findings, text=text, by=None if finding else "tddbot"),
        Shown(job="", since=turn.now, keys=tuple(found.key for found in findings)),
        events.Raised(question=number, milestone=step.id if step else None, about=about),
    )
    turn.effects.append(Address(question=number))


def _questions(turn: Turn, about: str, step: Step | None) -> list[Question]:
    raised = turn.state.part(Roadmap).raised.values()
    ours = (each for each in raised if (each.about, each.milestone) == (about, step.id if step else None))
    return [turn.state.questions[each.question] for each in ours]


def _ask_once(turn: Turn, step: Step, about: Literal["unproven", "regression"], finding: Finding) -> None:
    if not any(finding.key in question.keys for question in _questions(turn, about, step)):
        ask(turn, step, about, finding)


def _weigh_merge(turn: Turn, step: Step) -> None:
    if not step.unweighed:
        return
    report = step.unweighed[0]
    is_current = set(step.milestone.criteria) <= set(report.criteria)
    if lacks := report.lacks or (None if is_current else "its criteria changed after it was judged"):
        how = (
            "was merged without full evidence"
            if step.site.is_discreet
            else f"was merged in {_pull(step, report.pull)}, but {lacks}"
        )
        _ask_once(
            turn,
            step,
            "unproven",
            codes.SHIPPED_UNPROVEN.finding(f"{step.id} {how}.", concerns=f"{step.id} {report.merged}"),
        )
    else:
        _ship(turn, step, report, None)


def _ship(turn: Turn, step: Step, report: events.Report, accepted_by: str | None) -> None:
    commit = report.merged or ""
    turn.record(events.Shipped(milestone=step.id, pull=report.pull, commit=commit, accepted_by=accepted_by))
    if step.regression:
        turn.record(events.AuditWanted(milestone=step.id, tip=commit))


def _pull(step: Step, number: int) -> str:
    return f"pull request {number} of {step.milestone.repository}"


def _tell_of_regression(turn: Turn, step: Step) -> None:
    """It waits until the revert has been proposed, so that one message says all."""
    found = step.regression
    if found is None or (found.culprit and step.reverting is None):
        return
    message = f"{step.id} was done, and is broken now. It is reopened."
    if not step.site.is_discreet:
        cause = (
            _pull(step, found.culprit_pull) if found.culprit_pull else f"commit {(found.culprit or '')[:7]}"
        )
        message += f" {found.broken}" + (f" It began with {cause}." if found.culprit else "")
        message += (
            f" Pull request {step.reverting.pull} would revert that."
            if found.culprit and step.reverting and step.reverting.pull
            else ""
        )
    _ask_once(
        turn,
        step,
        "regression",
        codes.MILESTONE_BROKEN.finding(message, concerns=f"{step.id} {step.regressions}"),
    )


def _heed_answers(turn: Turn, roadmap: Roadmap) -> None:
    for number, raised in list(roadmap.raised.items()):
        answer, step = turn.state.questions[number].answer, roadmap.steps.get(raised.milestone or "")
        if answer is None or step is None or answer.choice is None or number in roadmap.heeded:
            continue
        turn.record(events.Heeded(question=number))
        if raised.about == "unproven" and step.unweighed:
            if answer.choice == "accept":
                _ship(turn, step, step.unweighed[0], answer.by)
            else:
                turn.record(events.RevertWanted(milestone=step.id, commit=step.unweighed[0].merged or ""))
                turn.record(events.Replanned(milestone=step.id, reason=f"{answer.by} rejected its merge"))
        elif answer.choice == "accept" and step.regression and step.shipped:
            # No pull request stands for it now, so nothing is run for it again.
            turn.record(
                events.Shipped(milestone=step.id, pull=0, commit=step.regression.tip, accepted_by=answer.by)
            )


def _withdraw_what_is_settled(turn: Turn, schedule: Schedule) -> None:
    roadmap = schedule.roadmap
    for question in turn.state.open_questions:
        raised = roadmap.raised[question.asked.number]
        step = roadmap.steps.get(raised.milestone or "")
        if raised.about in ("regression", "unproven") and step and step.is_done:
            turn.record(Withdrawn(number=raised.question, reason=f"{step.id} is done"))
        elif raised.about == "budget" and not roadmap.spent.exhausts(schedule.budget):
            turn.record(Withdrawn(number=raised.question, reason="the budget was raised"))


def _ask_for_budget(turn: Turn, schedule: Schedule) -> None:
    if name := schedule.roadmap.spent.exhausts(schedule.budget):
        limit = getattr(schedule.budget, name)
        text = f"The roadmap has spent its {amount(name, limit)}."
        text += f" To go on, comment `/tdd budget {2 * limit:.10g} {name}`."
        if not any(question.text == text for question in _questions(turn, "budget", None)):
            ask(turn, None, "budget", text=text)


def tick(turn: Turn, pull: Pull, survey: Survey) -> None:
    """Those audited longest ago go first, so the sample rotates."""
    roadmap = turn.state.part(Roadmap)
    turn.record(events.Ticked(), *(events.Released(milestone=name) for name in survey.released))
    for claim, path in survey.invalidated.items():
        turn.record(events.ClaimExpired(claim=claim, reason=f"{path} has changed"))
    busy = sum(step.auditing is not None for step in roadmap.steps.values())
    stale = sorted(
        (step for step in roadmap.steps.values() if _is_stale(step, survey)), key=lambda step: step.audited_at
    )
    room = len(stale) if survey.is_sweep else max(pull.config.bot.roadmap.sample - busy, 0)
    for step in stale[:room] if not roadmap.is_paused else ():
        turn.record(events.AuditWanted(milestone=step.id, tip=survey.tips[step.site.id]))


def can_be_audited(step: Step) -> bool:
    return bool(step.proven_by) and step.auditing is None and not step.is_paused


def _is_stale(step: Step, survey: Survey) -> bool:
    tip, last = survey.tips.get(step.site.id), step.audited
    is_tried = last and last.tip == tip and not (last.problem and survey.is_sweep)
    return can_be_audited(step) and tip not in (None, step.good_at) and not is_tried
