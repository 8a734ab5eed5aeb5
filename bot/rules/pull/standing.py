"""Where a unit stands: the referee's judgement, with each feature's and people's decisions laid over it."""

from dataclasses import dataclass
from typing import Literal

from bot.rules.agent.decide import criteria_so_far
from bot.rules.agent.fold import Drive, Driving
from bot.rules.agent.rulings import Hearing
from bot.rules.app_problems import APPROVAL_NEEDED, AWAITING_ADVANCE, QUESTION_OPEN, STILL_A_DRAFT
from bot.rules.findings import Finding, Verb
from bot.rules.plan import codes as plan_codes
from bot.rules.plan import decide as plan
from bot.rules.plan.phases import PHASES_IN_WORDS
from bot.rules.plan.progress import Progress
from bot.rules.probes import codes as probe_codes
from bot.rules.probes.decide import config_note
from bot.rules.probes.outlook import Outlook, is_on, outlook, over_budget, review_of
from bot.rules.pull import demands
from bot.rules.questions import Answered, Question
from bot.rules.referee.events import Cleared, Overridden, Pull
from bot.rules.referee.fold import State
from bot.rules.referee.proofs.report import count
from bot.rules.referee.queue import for_merge_group
from bot.rules.verdict import Judgement, Verdict

Status = Verdict | Literal["pending"]
WORST_FIRST: tuple[Status, ...] = ("fail", "error", "ask", "unfinished", "pending", "pass")


@dataclass(frozen=True)
class Standing:
    pull: Pull
    status: Status
    judgement: Judgement
    """Only what still stands."""
    cleared: tuple[tuple[Finding, Cleared | Answered], ...] = ()
    questions: tuple[Question, ...] = ()
    override: Overridden | None = None
    raised: tuple[Finding, ...] = ()
    """The findings that stand and that a person could clear, as opposed to reasons for waiting."""
    progress: Progress | None = None
    probes: Outlook | None = None
    """None if they are off."""
    visible: Verdict | None = None
    """What the head's own tests come to."""
    drive: Drive | None = None
    heard: Hearing | None = None

    @property
    def headline(self) -> str:
        match self.status:
            case "pending" if not self.pull.open:
                return "Closed without a verdict"
            case "pending" if self.drive and self.drive.task:
                return f"An agent is at work on {self.drive.task.id}"
            case "pending":
                return (
                    "Running blind probes and judges" if self.visible or self.drive else "Running the tests"
                )
            case "pass" if self.override:
                return f"Overridden by {self.override.by}"
            case "pass":
                accepted = f", with {count(len(self.cleared), 'finding')} accepted"
                return f"Passed{accepted if self.cleared else ''}"
            case "ask" | "fail":
                return self._why_stopped
            case "unfinished" if self.progress and (row := self.progress.current):
                return f"Cycle {row.cycle.n}: {PHASES_IN_WORDS[row.phase]}"
        return "Not finished yet" if self.status == "unfinished" else "Could not be judged"

    @property
    def _why_stopped(self) -> str:
        first, blocking = self.judgement.first(), self.judgement.blocking()
        if first.code in (plan_codes.PAUSED.name, demands.MILESTONE_HELD.name):
            return "Paused"
        if self.status == "fail" and first.verb != "blocked":
            return f"{count(sum(found.severity == 'fail' for found in blocking), 'problem')} to fix"
        if self.questions:
            return f"Waiting for an answer to {', '.join(each.label for each in self.questions[:5])}"
        if first.code == APPROVAL_NEEDED.name:
            return "Waiting for approval to run the tests"
        return f"{count(len(blocking), 'finding')} for a person to decide"

    @property
    def next_step(self) -> str:
        if self.status == "pending":
            return "Wait for the run to end." if self.pull.open else "Reopen it to have it judged."
        if self.status == "pass":
            return "Nothing is left to prove."
        first = self.judgement.first()
        if self.status == "ask" and self.questions and first.verb is None:
            return self.questions[0].how_to_answer
        return first.fix


def standing(state: State, pull: Pull) -> Standing:
    """`pull` is the state's own, which the caller has found to exist."""
    is_current = state.trial and state.trial.pull.verdict_holds_for(pull) and plan.is_briefed(state)
    trial = state.trial if is_current else None
    judged = trial.judgement if trial else None
    override = trial.override if trial else None
    judgement, cleared, progress = judged or Judgement(), state.cleared, None
    if pull.queue:
        judgement = for_merge_group(judgement, pull.queue)
    elif trial and judged:
        progress = plan.progress_of(state, trial, claimed := demands.with_claims(judged, pull))
        judgement = plan.with_plan(state, claimed, progress)
    drive = state.part(Driving).drive if pull.open else None
    heard = Hearing(judged, progress) if judged else None
    is_driven = drive is not None and drive.stage != "blind"
    visible = judgement.verdict(cleared) if judged and not is_driven else None
    probes = _outlook(state, pull, drive, judgement if judged else None) if not override else None
    if is_driven:
        # The agent hears of what is found meanwhile. People hear only of what stops it.
        judgement = Judgement(
            findings=tuple(filter(None, [over_budget(state, pull)])),
            proofs=judgement.proofs,
            phases=judgement.phases,
        )
    judgement = _with_probes(judgement, probes, config_note(state, pull))
    if override:
        judgement = Judgement(proofs=judgement.proofs, phases=judgement.phases)
    raised = [_if_rejected(found, state) for found in judgement.findings if found.key not in cleared]
    stands = judgement.model_copy(update={"findings": (*raised, *_waits(state, pull))})
    if trial and judged and trial.pull.draft and not override and stands.verdict() == "pass":
        stands = stands.model_copy(update={"unfinished": STILL_A_DRAFT.finding(STILL_A_DRAFT.meaning)})
    if state.awaits_advance and state.trial is None:
        waiting = AWAITING_ADVANCE.finding("Commits are judged here only on request.")
        stands = stands.model_copy(update={"unfinished": waiting})
    is_under_way = not judged or (probes and probes.holds) or (drive and not override)
    return Standing(
        pull,
        "pending" if is_under_way and stands.verdict() == "pass" else stands.verdict(),
        stands,
        tuple((found, state.decisions[found.key]) for found in judgement.findings if found.key in cleared),
        tuple(state.open_questions),
        override,
        tuple(found for found in raised if found.severity != "note"),
        progress,
        probes,
        visible,
        drive,
        heard,
    )


def _outlook(state: State, pull: Pull, drive: Drive | None, visible: Judgement | None) -> Outlook | None:
    if not is_on(state, pull):
        return None
    if drive and drive.stage == "judge" and visible:
        return review_of(state, pull, criteria_so_far(drive))
    return outlook(state, pull, None if drive and drive.stage != "blind" else visible)


def _with_probes(judgement: Judgement, probes: Outlook | None, notes: list[Finding]) -> Judgement:
    findings = (*judgement.findings, *(probes.findings if probes else ()), *notes)
    problem = judgement.problem or (probes.problem if probes else None)
    return judgement.model_copy(update={"findings": findings, "problem": problem})


def _if_rejected(found: Finding, state: State) -> Finding:
    answer = state.decisions.get(found.key)
    if not isinstance(answer, Answered):
        return found
    why = f": {answer.words}" if answer.words else "."
    fix = f"Change this. {answer.by} rejected it{why}"
    verb: Verb | None = None if found.verb == "blocked" else found.verb
    if found.code in (probe_codes.ATTEMPTS_SPENT.name, probe_codes.BUDGET_SPENT.name):
        fix = f"{answer.by} rejected it{why} To go on, a reviewer comments `/tdd waive {found.code} REASON`."
        verb = "blocked"  # no push can mend it
    return found.model_copy(update={"severity": "fail", "fix": fix, "verb": verb})


def _waits(state: State, pull: Pull) -> list[Finding]:
    waits = [
        QUESTION_OPEN.finding(f"{question.asked.by} asked: {question.text}", fix=question.how_to_answer)
        for question in state.open_questions
        if not question.keys
    ]
    if state.awaits_approval and state.trial is None:
        message = f"This comes from a fork, and {pull.author} has no write access."
        waits.insert(0, APPROVAL_NEEDED.finding(message))
    return [*filter(None, [plan.pause(state), demands.hold(pull)]), *waits]
