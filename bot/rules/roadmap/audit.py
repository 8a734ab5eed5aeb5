"""Running a done milestone's tests and probes on the default branch, and halving the way to what broke them.

Each commit gets the jobs that a pull request would, from the last commit on which all was well.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from bot.rules.effects import Dispatch
from bot.rules.findings import Finding
from bot.rules.probes.events import Admitted, ProbesSent, Written
from bot.rules.probes.fold import Probing
from bot.rules.probes.jobs import JOB_PREFIX
from bot.rules.records import Entry
from bot.rules.referee import trials
from bot.rules.referee.events import Continued, Observed, Pull
from bot.rules.referee.fold import State, Trial, Turn
from bot.rules.referee.proofs import green, intact
from bot.rules.referee.proofs.report import tests_named
from bot.rules.roadmap import events

_BREAKS = (green.REGRESSION.name, green.NEW_TEST_FAILS.name, intact.TEST_SILENCED.name)


@dataclass
class Post:
    """A milestone's own ledger."""

    enlisted: events.Enlisted | None = None
    kicked: int = 0
    audit: events.AuditBegun | None = None
    tried: dict[str, str | None] = field(default_factory=dict)
    result: events.Audited | None = None
    reverting: events.Reverting | None = None

    def apply(self, entry: Entry) -> None:
        match event := entry.event:
            case events.Enlisted():
                self.enlisted = event
            case events.Kicked():
                self.kicked = event.start
            case events.AuditBegun():
                self.audit, self.tried, self.result = event, {}, None
            case events.Tried():
                self.tried[event.commit] = event.broken
            case events.Audited():
                self.result = event
            case events.Reverting():
                self.reverting = event


def tests_proven_in(shipped: State) -> list[str]:
    judged = shipped.trial.judgement if shipped.trial else None
    return [test.test for phase in (judged.phases if judged else ()) for test in phase.tests]


def probes_passed_in(shipped: State) -> list[Written]:
    probing = shipped.part(Probing)
    passed = (probing.probes[run.id] for run in probing.now.results.values() if run.head[-1:] == ("passed",))
    return [
        Written(model=held.model, family=held.family, criteria=(), probes=(held.sealed,))
        for held in passed
        if held.admitted and not held.retired
    ]


def begin(turn: Turn, begun: events.AuditBegun) -> None:
    trials.abandon(turn)
    turn.record(begun, *begun.probes, *(Admitted(probe=each.probes[0].id) for each in begun.probes))


def go_on(turn: Turn, stage: Pull, new_job: Callable[[], str]) -> None:
    """`stage` has the repository's settings. It stands for no pull request, and is never open."""
    post = turn.state.part(Post)
    while (audit := post.audit) and post.enlisted and post.result is None and not turn.state.running:
        tip, trial = audit.commits[-1], turn.state.trial
        commit, culprit = _next_commit(audit, post.tried)
        if len(post.tried) == 1 and trial and trial.pull.head == tip and _was_never_well(turn.state, audit):
            commit, culprit = None, None
        if commit is None:
            turn.record(
                events.Audited(
                    milestone=post.enlisted.milestone, tip=tip, broken=post.tried[tip], culprit=culprit
                )
            )
        elif trial is None or trial.pull.head != commit:
            pull = stage.model_copy(update={"head": commit, "merge_base": audit.good})
            turn.record(Observed(pull=pull))
            trials.start(turn, pull, new_job(), pull.problem)
        elif problem := _problem(trial):
            found = {"broken": post.tried[tip]} if post.tried else {"problem": problem.message}
            turn.record(
                events.Audited.model_validate({"milestone": post.enlisted.milestone, "tip": tip} | found)
            )
        else:
            _weigh(turn, audit, trial, new_job)


def _next_commit(audit: events.AuditBegun, tried: dict[str, str | None]) -> tuple[str | None, str | None]:
    """The one to try, or else the first that is broken."""
    commits = audit.commits
    if commits[-1] not in tried:
        return commits[-1], None
    if tried[commits[-1]] is None:
        return None, None
    bad = next(at for at, commit in enumerate(commits) if tried.get(commit))
    good = max((at for at, commit in enumerate(commits[:bad]) if commit in tried), default=-1)
    return (None, commits[bad]) if bad == good + 1 else (commits[(good + bad) // 2], None)


def _problem(trial: Trial) -> Finding | None:
    judgements = (each.judgement for each in (trial, trial.sequel) if each)
    return next((each.problem for each in judgements if each and each.problem), None)


def _weigh(turn: Turn, audit: events.AuditBegun, trial: Trial, new_job: Callable[[], str]) -> None:
    findings = trial.judgement.findings if trial.judgement else ()
    named = {name for found in findings if _is_break(found) for name in tests_named(found)}
    commit = trial.pull.head
    if failing := [test for test in audit.tests if test in named]:
        turn.record(events.Tried(commit=commit, broken=f"Its test {failing[0]} no longer passes."))
    elif audit.probes and trial.sequel is None:
        job = JOB_PREFIX + new_job()
        turn.record(
            Continued(job=job), ProbesSent(job=job, probes=tuple(each.probes[0].id for each in audit.probes))
        )
        turn.effects.append(Dispatch(job=job))
    else:
        has_failed = any("passed" not in run.head for run in turn.state.part(Probing).now.results.values())
        turn.record(
            events.Tried(commit=commit, broken="One of its blind probes fails." if has_failed else None)
        )


def _is_break(found: Finding) -> bool:
    """A test that was taken away counts only if it would fail."""
    is_taken_away = found.code in (intact.TEST_REMOVED.name, intact.TEST_WEAKENED.name)
    return found.code in _BREAKS or _fails_on_the_base(found) or (is_taken_away and "fail" in found.message)


def _fails_on_the_base(found: Finding) -> bool:
    return found.code == green.KNOWN_FAILURE.name and green.ON_THE_BASE_TOO in found.message


def _was_never_well(state: State, audit: events.AuditBegun) -> bool:
    """A test fails on the last good commit too, so no later one is to blame."""
    judged = state.trial.judgement if state.trial else None
    old = (tests_named(found) for found in (judged.findings if judged else ()) if _fails_on_the_base(found))
    return any(names & set(audit.tests) for names in old)
