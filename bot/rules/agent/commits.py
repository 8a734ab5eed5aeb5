"""The App's commits: where it may make them, what they say, and what follows when one lands."""

from fnmatch import fnmatchcase

from bot.rules.agent import events
from bot.rules.agent.fold import Attempt, Driving
from bot.rules.agent.task import Task
from bot.rules.plan import events as plan
from bot.rules.probes.events import ImplementerNamed
from bot.rules.referee.events import Approved, Pull
from bot.rules.referee.fold import Turn

APP = "tddbot"
_PREFIXES = {"red": "test", "green": "feat", "refactor": "refactor", "direct": "chore"}


def why_not_on(pull: Pull) -> str | None:
    if pull.fork:
        return (
            "An agent does not run on a fork, whose code could read its key. Use a branch of this repository."
        )
    gated = (pull.default_branch, *pull.config.bot.branches)
    if any(fnmatchcase(pull.head_branch, pattern) for pattern in gated):
        return f"The App never commits to `{pull.head_branch}`. Use a branch of its own."
    return None


def message_for(attempt: Attempt, task: Task | None) -> str:
    phase = attempt.begun.phase
    prefix = "fix" if phase == "green" and (task is None or task.mode == "hotfix") else _PREFIXES[phase]
    title = " ".join(task.title.split())[:100] if task else "meet the criteria in general"
    trailers = {"TDD-Task": attempt.task, "TDD-Phase": phase, "TDD-Agent": attempt.begun.agent}
    lines = (f"{name}: {value}" for name, value in trailers.items() if value)
    return "\n".join([f"{prefix}: {title}", "", *lines])


def revert_of(first: Attempt, last: Attempt, head: str, driving: Driving) -> events.Pushing | None:
    """Of the commits from `first` on. None if someone has pushed since: then theirs stand."""
    own = driving.own_since(first.begun.parent, head)
    if not own or driving.parents[own[-1]] != first.begun.parent:
        return None
    what = last.begun.phase if first is last else "red and green"
    message = f"revert: {what}, which was not accepted\n\nTDD-Reverts: {first.commit}"
    return events.Pushing(parent=head, message=message, back_to=first.begun.parent)


def landed(turn: Turn, commit: str) -> None:
    """The App vouches for a family only while no one else's code is on the branch."""
    driving = turn.state.part(Driving)
    if driving.drive and (pushing := driving.drive.pushing) and pushing.back_to:
        turn.record(plan.Retracted(commits=tuple(driving.own_since(pushing.back_to, pushing.parent))))
    turn.record(events.Landed(commit=commit), Approved(by=APP, head=commit))
    own = driving.own_since(None, commit)
    attempts = [each.begun for drive in driving.drives for each in drive.attempts if each.commit in own]
    is_sole = bool(attempts) and attempts[0].on_no_code and all(each.agent.family for each in attempts)
    for family in sorted({each.agent.family for each in attempts if each.agent.family}):
        turn.record(ImplementerNamed(by=APP, family=family, is_attested=is_sole, head=commit))
