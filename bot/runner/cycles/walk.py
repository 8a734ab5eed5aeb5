"""Going through a plan's cycles in order, each from where the last one turned green."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bot.rules.evidence import Evidence, FailedGate
from bot.rules.plan.contract import Cycle, Target
from bot.rules.plan.evidence import Aim, Attempt, CycleEvidence, Frozen, PlanEvidence, PlanOrder, Sighting
from bot.runner.adapters.base import Test
from bot.runner.cycles import red
from bot.runner.cycles.targets import Targets, aim_at, test_of
from bot.runner.cycles.timeline import Timeline
from bot.runner.experiments.trial import Trial
from bot.runner.gates import Gates
from bot.runner.suites import owners

MAX_CANDIDATES = 30


@dataclass
class _Work:
    cycle: Cycle
    aims: dict[Target, Aim] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    repeats: list[Aim] = field(default_factory=list)
    """The earlier cycles' targets that are the same tests as its own, or other cases of them."""
    born: int | None = None
    """The position of its first commit."""
    ended: int | None = None
    """That of its green, or of a refactoring."""

    @property
    def missing(self) -> list[Target]:
        return [target for target in self.cycle.targets if target not in self.aims]


class Walk:
    def __init__(self, trial: Trial, evidence: Evidence, order: PlanOrder) -> None:
        self._trial, self._evidence, self._order = trial, evidence, order
        self._targets = Targets(trial)
        self._timeline = Timeline(
            trial, {each.test.name: each.head for each in evidence.failures}, order.retracted
        )
        self._work = [_Work(cycle) for cycle in order.plan.cycles]

    def examine(self) -> PlanEvidence:
        for work in self._work:
            self._find_declared(work)
        for work in self._work:
            self._find_renamed(work)
        position, is_reached, held_back = 0, True, self._evidence.partial
        for index, work in enumerate(self._work):
            limit = min((w.born for w in self._work[index + 1 :] if w.born), default=self._timeline.last + 1)
            is_skipped = self._order.of(work.cycle.n).skipped is not None
            held_back |= not is_reached and work.born is None and self._has_more(work, position)
            if work.cycle.kind == "refactor":
                self._refactoring(work, range(position + 1, limit if is_reached else 0))
            else:
                if work.missing and is_reached and not is_skipped:
                    self._adopt(work, position, limit)
                self._follow(work, position, is_reached)
                is_reached &= is_skipped or work.ended is not None
            position = max(position, work.ended or 0)
        self._inherit_refactorings()
        self._look_back()
        return PlanEvidence(
            cycles=tuple(CycleEvidence(n=work.cycle.n, **work.facts) for work in self._work),
            begun=tuple(work.cycle.n for work in self._work if work.born),
            held_back=held_back,
            outside=self._outside(),
        )

    def _has_more(self, work: _Work, position: int) -> bool:
        if work.cycle.kind == "refactor":
            return self._refactored(range(position + 1, self._timeline.last + 1)) is not None
        return bool(work.aims) or not all(self._is_claimed(aim_at(test)) for test in self._targets.new)

    def _find_declared(self, work: _Work) -> None:
        for target in work.cycle.targets:
            if aim := self._targets.find(target):
                self._take(work, target, aim)
        named = filter(None, map(self._targets.find, (*work.cycle.targets, *work.cycle.modifies_tests)))
        work.facts["declared"] = [str(test_of(aim)) for aim in named]

    def _find_renamed(self, work: _Work) -> None:
        steering = self._order.of(work.cycle.n)
        remembered = (aim for aim in steering.adopted if test_of(aim) in self._targets.tests)
        for aim in (*filter(None, map(self._targets.find, steering.named)), *remembered):
            fitting = (
                target for target in work.missing if self._targets.belongs(test_of(aim), target.project)
            )
            if not self._is_claimed(aim) and (target := next(fitting, None)):
                self._take(work, target, aim, adopted=True)

    def _is_claimed(self, aim: Aim) -> bool:
        taken = (other for work in self._work for other in work.aims.values())
        return any(test_of(other) == test_of(aim) and aim.variant in ("", other.variant) for other in taken)

    def _take(self, work: _Work, target: Target, aim: Aim, adopted: bool = False) -> None:
        earlier = (one for each in self._work if each.cycle.n < work.cycle.n for one in each.aims.values())
        repeats = [one for one in earlier if test_of(one) == test_of(aim)]
        work.aims[target], work.repeats = aim, work.repeats + repeats
        work.facts["adopted"] = adopted or work.facts.get("adopted", False)
        work.born = _first(work.born, None if repeats else self._timeline.birth(test_of(aim)))

    def _adopt(self, work: _Work, position: int, limit: int) -> None:
        """Only a test that came after the last green can be this cycle's, unless a squash has hidden that."""
        timeline, targets = self._timeline, self._targets
        span = range(position + (self._order.of(work.cycle.n).frozen is None), limit)
        for target in work.missing:
            new = (test for test in targets.new if targets.belongs(test, target.project))
            fresh = [
                test for test in new if not self._is_claimed(aim_at(test)) and timeline.birth(test) in span
            ]
            fresh = self._failing(fresh[:MAX_CANDIDATES], position) if work.cycle.kind != "pin" else fresh
            likely = [test for test in fresh if targets.is_in_file_of(target, test)]
            if len(chosen := likely if len(likely) == 1 else fresh) == 1:
                self._take(work, target, aim_at(chosen[0]), adopted=True)
            else:
                work.facts["candidates"] = [targets.id_of(test) for test in fresh[:MAX_CANDIDATES]]
                work.facts["unloaded"] = targets.why_unreadable(target.project)

    def _failing(self, tests: list[Test], position: int) -> list[Test]:
        passing = [aim_at(test) for test in tests if not self._trial.suite.failure(test)]
        before = red.failing_before(self._timeline, passing, self._timeline.commits[position])
        return [test for test in tests if aim_at(test) in before or aim_at(test) not in passing]

    def _follow(self, work: _Work, position: int, is_reached: bool) -> None:
        timeline, cycle, frozen = self._timeline, work.cycle, self._order.of(work.cycle.n).frozen
        if work.born is None and not is_reached:
            work.facts["missing"] = cycle.targets
            return
        head = timeline.sight([work.aims[each] for each in cycle.targets if each in work.aims], timeline.head)
        work.facts |= {"head": head, "missing": work.missing}
        if not work.missing and work.born is None and self._was_done_in_base(work):
            work.facts["in_base"], work.ended = True, 0
            return
        if not work.missing:
            tried = work.facts["attempts"] = self._attempts(work, head, position)
            first = next((each for each in tried if each.is_red and cycle.kind != "pin"), None)
            frozen = frozen or (Frozen.of(first) if first else None)
        work.facts["thaws"] = list(red.thaws(timeline, frozen, head)) if frozen else []

    def _attempts(self, work: _Work, head: Sequence[Sighting], position: int) -> list[Attempt]:
        """A test that an earlier cycle had too is this one's from its next change, such as a new case."""
        timeline, repeated = self._timeline, set(map(test_of, work.repeats))
        tests = [test_of(each.aim) for each in head]
        births = [timeline.birth(test, position if test in repeated else 0) for test in tests]
        work.born = _first(*births)
        origin = timeline.parent(work.born) if work.born else timeline.commits[position]
        came = max(birth or position for birth in births)
        later = (each for each in self._work if each.cycle.n > work.cycle.n)
        is_handed_on = any(str(test) in each.facts["declared"] for each in later for test in tests)
        tried = red.attempts(timeline, work.cycle, head, came, origin, self._order.known, is_handed_on)
        if work.born is None:
            # Its cases may have been written with the earlier cycle's.
            cases = (each.aim for each in head if each.outcome.status != "absent")
            work.born = _first(*(timeline.birth(test_of(aim)) for aim in cases if aim not in work.repeats))
        work.facts["untouched"] = work.born is None
        if tried[-1].is_green:
            work.ended = timeline.commits.index(tried[-1].commit)
            is_early = work.born and work.born <= position
            start = timeline.parent(work.born) if work.born and is_early else timeline.commits[position]
            work.facts["never_red"] = list(red.never_red(timeline, work.cycle, head, tried, start))
        return tried

    def _was_done_in_base(self, work: _Work) -> bool:
        """Its tests came after the plan did. An older one is still to be changed, or pinned."""
        timeline, base = self._timeline, self._timeline.commits[0]
        added = ("log", "-1", "--first-parent", "--diff-filter=A", "--format=%P", base)
        before = self._trial.change.repository.text(
            *added, "--", f":(top,literal){self._order.plan.path}"
        ).split()
        tests = [test_of(aim) for aim in work.aims.values()]
        return bool(before) and all(
            self._trial.suite.passed(test)
            and timeline.version(test, before[0]) != timeline.version(test, base)
            for test in tests
        )

    def _refactoring(self, work: _Work, positions: range) -> None:
        if position := self._refactored(positions):
            work.born = work.ended = position
            work.facts["commit"] = self._timeline.commits[position]

    def _refactored(self, positions: range) -> int | None:
        timeline = self._timeline
        own = (at for at in positions if at not in timeline.merges_of_base)
        steps = ((at, timeline.between(timeline.parent(at), timeline.commits[at])) for at in own)
        return next((at for at, change in steps if change.changed("source", "test")), None)

    def _inherit_refactorings(self) -> None:
        for index, work in enumerate(self._work):
            if work.cycle.kind == "refactor" and any(w.facts.get("in_base") for w in self._work[index:]):
                work.facts["in_base"] = True

    def _look_back(self) -> None:
        """The head's sweep closes a cycle, unless what fails now did so already when the next one began."""
        waiting = {test_of(aim) for work in self._work if work.ended is None for aim in work.aims.values()}
        failed = {e.test.name for e in self._evidence.failures if e.head.status == "failed" != e.base.status}
        tests = [test for test in self._trial.suite.results if str(test) in failed and test not in waiting]
        gates, following = list(self._evidence.gates), None
        for work in reversed(self._work):
            if following and work.ended is not None and (tests or gates):
                tests, gates = self._failing_at(
                    self._timeline.commits[max(following - 1, work.ended)], tests, gates
                )
                work.facts["left_failing"] = [*map(str, tests), *map(_gate_name, gates)][:MAX_CANDIDATES]
            following = work.born or following

    def _failing_at(
        self, commit: str, tests: list[Test], gates: list[FailedGate]
    ) -> tuple[list[Test], list[FailedGate]]:
        lab, overlay = self._trial.lab, self._timeline.whole(commit)
        there = [test for test in tests if self._timeline.version(test, commit) is not None]
        run, suites = lab.run(overlay, there), [adapter.suite for adapter in lab.head.adapters.values()]
        then = Gates(self._trial.change, suites, lab.head.tree, overlay).failures() if gates else ()
        names = set(map(_gate_name, then))
        return [test for test in there if run.failure(test)], [g for g in gates if _gate_name(g) in names]

    def _outside(self) -> tuple[str, ...]:
        plan, change = self._order.plan, self._trial.change
        projects = {project for cycle in plan.cycles for project in cycle.projects}
        others = (path for path in change.paths if path not in (plan.path, *plan.ancillary_files))
        outside = (
            path for path in others if projects.isdisjoint(s.owner for s in owners(path, change.suites))
        )
        return tuple(outside)[:MAX_CANDIDATES] if change.config.project else ()


def _first(*positions: int | None) -> int | None:
    return min(filter(None, positions), default=None)


def _gate_name(gate: FailedGate) -> str:
    return gate.command if gate.kind == "check" else f"artifact {gate.name}"
