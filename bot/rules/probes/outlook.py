"""The second gate: what probes and judges have found on this head, and what is to be done next.

It only ever adds findings, and opens only once the visible evidence would pass.
"""

import math
from dataclasses import dataclass, field, replace

from bot.rules.config import Budget, Probes
from bot.rules.findings import Finding
from bot.rules.model import digest
from bot.rules.probes import codes, verdicts
from bot.rules.probes.answers import Criterion
from bot.rules.probes.budget import Spending, amount, used
from bot.rules.probes.criteria import MAX_CRITERIA, MAX_CRITERION_CHARACTERS
from bot.rules.probes.events import Staffed
from bot.rules.probes.families import first_shortage, implementer_of
from bot.rules.probes.fold import Held, Probing
from bot.rules.probes.obstacles import Rounds, obstacle
from bot.rules.probes.probe_set import ProbeSet
from bot.rules.probes.verdicts import as_advice, as_note
from bot.rules.probes.work import Query, Retire, RunProbes, Task, Wait, Work
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import State
from bot.rules.verdict import Judgement


@dataclass
class Outlook:
    probes: ProbeSet
    findings: list[Finding] = field(default_factory=list)
    problem: Finding | None = None
    work: Work | None = None
    holds: bool = False
    """The gate must wait for the work."""
    blind: bool | None = None
    """Whether the blind run passed, once that is known."""
    is_needed: bool = True
    retry_at: float | None = None

    @property
    def state(self) -> str:
        if not self.is_needed:
            return "not needed"
        if self.holds:
            return "under way"
        return {True: "passed", False: "failed", None: "under way" if self.work else "not run"}[self.blind]


def is_on(state: State, pull: Pull) -> bool:
    return not pull.queue and bool(pull.config.bot.probes or state.part(Probing).has_maintainers_probes)


def budget_of(state: State, pull: Pull) -> Budget:
    return state.part(Spending).raised or pull.config.bot.budget


def over_budget(state: State, pull: Pull) -> Finding | None:
    budget, spent = budget_of(state, pull), used([state.part(Spending)])
    if (name := spent.exhausts(budget)) is None:
        return None
    cost, limit = getattr(spent, name), getattr(budget, name)
    message = f"Models and their jobs have used {amount(name, cost)} of {amount(name, limit)}."
    fix = f"A person comments `/tdd budget {math.ceil(2 * cost)} {name}`, or accepts to double it."
    return codes.BUDGET_SPENT.finding(message, fix=fix, concerns=budget.model_dump_json())


def outlook(state: State, pull: Pull, visible: Judgement | None) -> Outlook:
    """`visible` is the head's judgement so far, if it has one."""
    probing = state.part(Probing)
    probes = ProbeSet(probing, implementer_of(probing, pull), probing.staff or Staffed(families={}))
    found = Outlook(probes, findings=list(verdicts.criteria_drift(probing)) if visible else [])
    # A head that was judged whole keeps its second gate, or turning it into a draft would open that.
    is_draft = state.trial.pull.draft if state.trial else pull.draft
    if visible is None or is_draft or visible.verdict(state.cleared) != "pass":
        short = pull.config.bot.probes and first_shortage(probes.staff, probes.implementer)
        found.findings += [as_note(short)] if short else []
    elif any(each.key not in state.cleared for each in found.findings):
        pass
    elif not (
        _claims_behaviour(visible)
        or any(held.admitted for held in probes.live)
        or probing.has_maintainers_probes
    ):
        found.is_needed = False
    else:
        _Gate(state, pull, found).go_through()
    return found


def review_of(state: State, pull: Pull, criteria: tuple[Criterion, ...]) -> Outlook:
    """Just the reviewer's word on the head, for work that is part-way."""
    probes = outlook(state, pull, None).probes
    found = Outlook(replace(probes, only=criteria))
    _Gate(state, pull, found).review()
    return found


def _claims_behaviour(visible: Judgement) -> bool:
    """A test is red without it, or it changes something untested and that has been let through."""
    return any(each.proof == "red" and each.status in ("held", "open", "broken") for each in visible.proofs)


class _Gate:
    def __init__(self, state: State, pull: Pull, found: Outlook) -> None:
        self._state, self._pull, self._found = state, pull, found
        self._probes, self._probing = found.probes, found.probes.probing
        self._uses_models = pull.config.bot.probes is not None
        self._settings = pull.config.bot.probes or Probes()
        outline = self._probing.now.outline
        self._diff = outline.diff if outline else pull.head
        self._is_binding = True

    def go_through(self) -> None:
        criteria = self._probing.criteria
        if not criteria.sources or (
            self._uses_models and (criteria.issues is None or not self._probing.staff)
        ):
            self._found.work, self._found.holds = Wait(), True
            return
        # Advice must not hold up the gate, so it comes last.
        stages = (self._blind, self.review) if criteria.are_binding else (self.review, self._blind)
        for stage in stages:
            self._is_binding = criteria.are_binding or stage == self.review
            if self._is_within_limits():
                stage()
            if self._found.work or self._found.problem or self._is_stopped:
                return

    @property
    def _is_stopped(self) -> bool:
        return any(
            each.severity != "note" and each.key not in self._state.cleared for each in self._found.findings
        )

    def _raise(self, *findings: Finding) -> None:
        shown = (found if self._is_binding else as_advice(found) for found in findings)
        self._found.findings += [
            found for found in shown if found.key not in {f.key for f in self._found.findings}
        ]

    def _is_within_limits(self) -> bool:
        texts = [criterion.text for criterion in self._probes.criteria.values()]
        if len(texts) <= MAX_CRITERIA and max(map(len, texts)) <= MAX_CRITERION_CHARACTERS:
            return True
        message = f"The limit is {MAX_CRITERIA} criteria of {MAX_CRITERION_CHARACTERS:,} characters each."
        self._raise(codes.CRITERIA_TOO_LONG.finding(message, concerns=digest(*texts)))
        return False

    def _want(self, work: Work) -> None:
        """It is done unless something parks it."""
        parked = over_budget(self._state, self._pull) if isinstance(work, Task | RunProbes) else None
        if parked and parked.key in self._state.cleared:
            # Accepting a spent budget raises it, and must never stand in for the work.
            parked, work = None, Wait()
        if isinstance(work, Task) and not parked:
            parked, self._found.retry_at = obstacle(work, self._probes, self._state.part(Rounds))
        if parked:
            self._raise(parked)
        else:
            self._found.work, self._found.holds = work, self._is_binding

    def _blind(self) -> None:
        probes, outline = self._probes, self._probing.now.outline
        # It is an attempt from the moment that it shows, whatever is still to be judged.
        self._found.blind = False if probes.counted else None
        for step in (self._settle_disputes, self._hold_at_cap, self._weigh_failures):
            if not step():
                return
        can_write = self._uses_models and outline and outline.has_places
        task = probes.writing(self._settings.replacements) if can_write else None
        if task:
            self._want(task)
            if self._found.work or self._is_stopped:
                return
        if probes.unrun:
            self._run(probes.unrun)
            return
        found = verdicts.coverage(
            probes, self._diff, f"{self._state.part(Rounds).ended[codes.NOT_PROBED.name]}"
        )
        # Whoever chose to go without a writer is not asked the same again.
        self._raise(*(each for each in found if not task or each.code != codes.NOT_PROBED.name))
        if probes.is_disjoint and not probes.failing:
            self._found.blind = self._probing.now.can_fail

    def _settle_disputes(self) -> bool:
        """Each of these steps says whether to go on."""
        for dispute in self._probing.disputes:
            found = verdicts.dispute(self._probes, dispute)
            if dispute.diff == self._diff:
                self._raise(found)
            standing = [probe for probe in dispute.probes if not self._probing.probes[probe].retired]
            if standing and found.key in self._state.cleared:
                self._want(Retire(standing[0], is_disputed=True))
                return False
        return not self._is_stopped

    def _hold_at_cap(self) -> bool:
        failed = sum(score.blind is False for score in self._probing.scores.values())
        if (
            not failed
            or failed % self._settings.attempts
            or (self._probing.now.results and not self._probes.counted)
        ):
            return True
        names = ", ".join(dict.fromkeys(held.sealed.criterion for held in self._probes.counted))
        message = f"The blind probes have failed {failed} times" + (
            f", this time on {names}." if names else "."
        )
        found = codes.ATTEMPTS_SPENT.finding(message, concerns=str(failed))
        if found.key in self._state.cleared:
            return True
        self._raise(found)
        return False

    def _weigh_failures(self) -> bool:
        probes = self._probes
        for held in (held for held in probes.failing if held not in probes.counted):
            self._want(self._next_for(held))
            if self._found.work or self._is_stopped:
                return False
        self._raise(*verdicts.failures(probes, self._diff))
        return not self._is_stopped

    def _next_for(self, held: Held) -> Work:
        criterion, criteria = self._probes.criteria[held.sealed.criterion], self._probing.criteria
        rulings = self._probes.rulings(held)
        may_ask = self._is_binding and not self._pull.advisory and criterion.id not in criteria.clarified
        if "ambiguous" in rulings and may_ask:
            is_asked = criterion.id in (
                criteria.questions.get(q.asked.number) for q in self._state.open_questions
            )
            return Wait() if is_asked else Query(criterion, verdicts.quoted(held, criterion))
        return Retire(held.sealed.id) if set(rulings) - {"demanded"} else self._probes.triage(held)

    def _run(self, unrun: list[Held]) -> None:
        sequel = self._state.trial.sequel if self._state.trial else None
        problem = sequel.judgement.problem if sequel and sequel.judgement else None
        if sequel and problem and sequel.job != self._probing.now.excused_job:
            stopped = problem.model_copy(
                update={"message": f"The blind probes could not run. {problem.message}"}
            )
            self._found.problem = stopped if self._is_binding else None
            self._raise(*([] if self._is_binding else [stopped]))
        else:
            self._want(Wait() if self._state.running else RunProbes(tuple(held.sealed.id for held in unrun)))

    def review(self) -> None:
        if not self._uses_models:
            return
        probes = self._probes
        criteria = tuple(probes.criteria.values())
        subject = digest(self._diff, *(criterion.text for criterion in criteria))
        done = {
            f: r
            for f, r in self._probing.reviews.get(subject, {}).items()
            if f not in probes.implementer.barred
        }
        if len(done) < probes.implementer.seats:
            self._want(Task("reviewer", probes.free("reviewer", set(done)), criteria, subject))
        for review in done.values() if not self._found.work else ():
            unsupported = verdicts.unsupported(probes, review, self._diff)
            self._raise(*verdicts.violations(review))
            self._raise(
                *(
                    unsupported
                    if probes.only or self._probing.criteria.are_binding
                    else map(as_advice, unsupported)
                )
            )
