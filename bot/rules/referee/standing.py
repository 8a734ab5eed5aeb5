"""Where a unit stands: the referee's judgement, with what people decided laid over it."""

from dataclasses import dataclass
from typing import Literal

from bot.rules.app_problems import APPROVAL_NEEDED, QUESTION_OPEN, STILL_A_DRAFT
from bot.rules.findings import Finding
from bot.rules.questions import Answered, Question
from bot.rules.referee.events import Cleared, Overridden, Pull
from bot.rules.referee.fold import State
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

    @property
    def headline(self) -> str:
        blocking = self.judgement.blocking()
        match self.status:
            case "pending":
                return "Running the tests" if self.pull.open else "Closed without a verdict"
            case "pass" if self.override:
                return f"Overridden by {self.override.by}"
            case "pass":
                return (
                    f"Passed, with {count(len(self.cleared), 'finding')} accepted"
                    if self.cleared
                    else "Passed"
                )
            case "fail":
                return f"{count(sum(found.severity == 'fail' for found in blocking), 'problem')} to fix"
            case "ask" if self.questions:
                return f"Waiting for an answer to {', '.join(each.label for each in self.questions[:5])}"
            case "ask" if blocking[0].code == APPROVAL_NEEDED.name:
                return "Waiting for approval to run the tests"
            case "ask":
                return f"{count(len(blocking), 'finding')} for a person to decide"
        return "Not finished yet" if self.status == "unfinished" else "Could not be judged"

    @property
    def next_step(self) -> str:
        if self.status == "pending":
            return "Wait for the run to end." if self.pull.open else "Reopen it to have it judged."
        if self.status == "pass":
            return "Nothing is left to prove."
        if self.status == "ask" and self.questions:
            return self.questions[0].how_to_answer
        return self.judgement.shown()[0].fix


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def standing(state: State, pull: Pull) -> Standing:
    """`pull` is the state's own, which the caller has found to exist."""
    trial = state.trial if state.trial and state.trial.pull.verdict_holds_for(pull) else None
    judged = trial.judgement if trial else None
    override = trial.override if trial else None
    judgement, cleared = judged or Judgement(), state.cleared
    if pull.queue:
        judgement = for_merge_group(judgement, pull.queue)
    if override:
        judgement = Judgement(proofs=judgement.proofs, phases=judgement.phases)
    findings = [_if_rejected(found, state) for found in judgement.findings if found.key not in cleared]
    findings += _waits(state, pull)
    stands = judgement.model_copy(update={"findings": tuple(findings)})
    if trial and judged and trial.pull.draft and not override and stands.verdict() == "pass":
        stands = stands.model_copy(update={"unfinished": STILL_A_DRAFT.finding(STILL_A_DRAFT.meaning)})
    return Standing(
        pull,
        stands.verdict() if judged or findings else "pending",
        stands,
        tuple((found, state.decisions[found.key]) for found in judgement.findings if found.key in cleared),
        tuple(state.open_questions),
        override,
    )


def _if_rejected(found: Finding, state: State) -> Finding:
    answer = state.decisions.get(found.key)
    if not isinstance(answer, Answered):
        return found
    why = f": {answer.words}" if answer.words else "."
    return found.model_copy(update={"severity": "fail", "fix": f"Change this. {answer.by} rejected it{why}"})


def _waits(state: State, pull: Pull) -> list[Finding]:
    waits = [
        QUESTION_OPEN.finding(f"{question.asked.by} asked: {question.text}", fix=question.how_to_answer)
        for question in state.open_questions
        if not question.keys
    ]
    if state.awaits_approval and state.trial is None:
        message = f"This comes from a fork, and {pull.author} has no write access."
        waits.insert(0, APPROVAL_NEEDED.finding(message))
    return waits
