"""Carrying out one order: the referee's evidence, and whatever else it asks for."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from bot.rules.evidence import Evidence, FailedGate
from bot.rules.findings import CannotJudge
from bot.rules.jobs import JobOrder, JobReport
from bot.rules.plan.contract import Cycle
from bot.rules.plan.evidence import PlanOrder
from bot.rules.problems import BASE_BROKEN
from bot.rules.referee.proofs.green import awaiting_code
from bot.rules.referee.proofs.judge import judge
from bot.runner.change.affected import affected_test_files
from bot.runner.change.files import Change
from bot.runner.change.source import Source
from bot.runner.cycles.walk import Walk
from bot.runner.experiments.trial import Trial
from bot.runner.gates import Gates
from bot.runner.gather import Narrowing, Progress, gathering
from bot.runner.git import Repository
from bot.runner.host import Host
from bot.runner.probes.outline import outline


class Examination(NamedTuple):
    report: JobReport
    relied_on: set[str]
    """What the suite loaded from outside its tree, where the runner tells."""


def examine(repository: Repository, order: JobOrder, host: Host, progress: Progress) -> JobReport:
    """Raises CannotJudge."""
    return examination(repository, order, host, progress).report


def examination(repository: Repository, order: JobOrder, host: Host, progress: Progress) -> Examination:
    """Work that is seen to be unfinished gets only the tests that it affects."""
    attempt = partial(_attempt, repository, order, host, progress)
    if not order.may_narrow:
        return attempt(None)
    narrowing = _Unfinished(order)
    try:
        first = attempt(narrowing)
        if not narrowing.was_used or _stays_unfinished(order, first.report):
            return first
    except CannotJudge as error:
        # Most of a few tests may fail on a base that is sound.
        if not narrowing.was_used or error.finding.code != BASE_BROKEN.name:
            raise
    return attempt(None)


class _Unfinished:
    """Narrows the run of a change that looks unfinished."""

    def __init__(self, order: JobOrder) -> None:
        self._order, self.was_used = order, False

    def __call__(self, change: Change, source: Source) -> set[str] | None:
        order, cycles = self._order, _to_be_proven(self._order)
        declared = _last_words(target.native for cycle in cycles for target in cycle.targets)
        is_all_tests = change.changed("test") and not change.changed("source", "data")
        if not (is_all_tests or _lacks_a_test(change, declared) or (cycles and _ends_in_tests(change))):
            return None
        files = affected_test_files(
            change, source, _last_words(_every_target(order.plan)) if order.plan else ()
        )
        self.was_used = files is not None
        return files


def _last_words(ids: Iterable[str]) -> set[str]:
    return {word for each in ids for word in re.findall(r"\w+", each.partition("[")[0])[-1:]}


def _every_target(order: PlanOrder) -> Iterator[str]:
    for cycle in order.plan.cycles:
        steering = order.of(cycle.n)
        yield from (target.native for target in (*cycle.targets, *cycle.modifies_tests, *steering.named))
        yield from (name for aim in steering.adopted for name in aim.names[-1:])


def _to_be_proven(order: JobOrder) -> list[Cycle]:
    plan = order.plan
    return [one for one in plan.plan.cycles if one.targets and not plan.of(one.n).skipped] if plan else []


def _lacks_a_test(change: Change, names: set[str]) -> bool:
    code = [path for path in change.mentioning("head", names) if change.roles.of(path) in ("test", "source")]
    change.load(code)
    text = b"\n".join(change.read("head", path) or b"" for path in code).decode(errors="replace")
    return not names <= set(re.findall(r"\w+", text))


def _ends_in_tests(change: Change) -> bool:
    head = change.commits["head"]
    last = change.repository.paths("diff-tree", "-r", "--name-only", "--no-commit-id", head)
    return {change.roles.of(path) for path in last} == {"test"}


def _stays_unfinished(order: JobOrder, report: JobReport) -> bool:
    if report.cycles is None:
        evidence = report.outcome
        if not isinstance(evidence, Evidence) or not awaiting_code(evidence):
            return False
        return not judge(evidence, order.config).blocking()
    done = {seen.n for seen in report.cycles.cycles if seen.is_green or seen.in_base}
    return any(cycle.n not in done for cycle in _to_be_proven(order))


def _attempt(
    repository: Repository, order: JobOrder, host: Host, progress: Progress, narrowing: Narrowing | None
) -> Examination:
    plan = order.plan
    projects = {project for cycle in plan.plan.cycles for project in cycle.projects} if plan else set()
    with gathering(
        repository,
        order.base,
        order.head,
        order.config,
        host,
        draft=order.draft,
        progress=progress,
        projects=projects,
        narrowing=narrowing,
    ) as (evidence, trial):
        if plan:
            progress("Following the plan's cycles")
        report = JobReport(
            outcome=evidence.model_copy(update={"gates": (*evidence.gates, *_unverified(order, trial))}),
            cycles=Walk(trial, evidence, plan).examine() if plan else None,
            outline=outline(trial.change, trial.source) if order.outline else None,
        )
        return Examination(report, trial.suite.relied_on)


def _unverified(order: JobOrder, trial: Trial) -> Iterator[FailedGate]:
    gates = Gates(trial.change, [], trial.lab.head.tree, {})
    yield from gates.unverified("the task's verification", order.verify)
    for demand in order.demands:
        yield from gates.unverified(demand.label, filter(None, [demand.command]))
        if demand.test and demand.test not in map(str, trial.passing):
            output = "It fails, is skipped, or is not among the tests that ran."
            yield FailedGate(kind="check", name=demand.label, command=demand.test, output=output)
