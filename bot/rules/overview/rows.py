"""One unit at a glance."""

from dataclasses import dataclass
from typing import Literal

from bot.rules.pull.standing import Status, standing
from bot.rules.questions import Question
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import State
from bot.rules.referee.proofs.report import count
from bot.rules.roadmap.fold import Roadmap, Step
from bot.rules.roadmap.schedule import Schedule
from bot.rules.units import Unit

Kind = Literal["pull request", "roadmap", "milestone"]


@dataclass(frozen=True)
class MilestoneRow:
    """No more than its roadmap's comment shows, since its repository may have fewer readers."""

    id: str
    title: str
    status: Status
    state: str
    unit: Unit | None


@dataclass(frozen=True)
class Row:
    unit: Unit
    kind: Kind
    title: str
    status: Status
    headline: str
    changed_at: float
    author: str = ""
    pull: Pull | None = None
    """None for a milestone, whose questions are its roadmap's."""
    questions: tuple[Question, ...] = ()
    milestones: tuple[MilestoneRow, ...] = ()


def pull_row(unit: Unit, state: State, pull: Pull) -> Row:
    now, at = standing(state, pull), state.entries[-1].at
    about = pull.author, pull, now.questions if pull.open else ()
    return Row(unit, "pull request", pull.title or pull.head_branch, now.status, now.headline, at, *about)


def roadmap_row(unit: Unit, state: State, pull: Pull) -> Row | None:
    schedule = Schedule(state, pull.config)
    if (begun := state.part(Roadmap).begun) is None:
        return None
    milestones = tuple(milestone_of(schedule, step) for step in schedule.roadmap.steps.values())
    done, hold = sum(each.status == "pass" for each in milestones), schedule.hold()
    questions = tuple(state.open_questions) if pull.open else ()
    return Row(
        unit,
        "roadmap",
        begun.title,
        "ask" if questions else "pass" if done == len(milestones) else "unfinished",
        f"{done} of {count(len(milestones), 'milestone')} done" + (f", {hold}" if hold else ""),
        state.entries[-1].at,
        begun.by.login,
        pull,
        questions,
        milestones,
    )


def milestone_of(schedule: Schedule, step: Step) -> MilestoneRow:
    status: Status = "pending" if step.phase else "unfinished"
    if step.is_done:
        status = "pass"
    elif step.regression:
        status = "fail"
    elif schedule.is_parked(step):
        status = "ask"
    unit = Unit(step.site.id, "issue", str(step.issue)) if step.issue else None
    return MilestoneRow(step.id, step.milestone.title, status, schedule.state_of(step), unit)
