"""What the referee concluded about one head, and the envelope that tells it to agents."""

from collections.abc import Collection
from typing import Any, Literal

from bot.rules.findings import Finding, Proof, Verb
from bot.rules.model import Model

Verdict = Literal["pass", "fail", "ask", "unfinished", "error"]
Phase = Literal["red", "green", "refactor", "pin"]


class ProofResult(Model):
    proof: Proof
    status: Literal["held", "broken", "open", "not needed", "not checked"]
    summary: str


class Located(Model):
    test: str
    path: str
    line: int | None = None


class ProvenPhase(Model):
    phase: Phase
    summary: str
    tests: tuple[Located, ...] = ()
    cycle: int | None = None
    commit: str | None = None
    """Where a plan's cycle proved it. Otherwise it is the head."""


class Judgement(Model):
    findings: tuple[Finding, ...] = ()
    proofs: tuple[ProofResult, ...] = ()
    phases: tuple[ProvenPhase, ...] = ()
    unfinished: Finding | None = None
    """Why this head cannot pass yet, though nothing need be wrong with it."""
    problem: Finding | None = None
    """Why this head could not be judged."""

    def blocking(self, cleared: Collection[str] = ()) -> list[Finding]:
        """The findings that stand, given the keys of those that people have cleared."""
        return [found for found in self.findings if found.severity != "note" and found.key not in cleared]

    def verdict(self, cleared: Collection[str] = ()) -> Verdict:
        severities = {found.severity for found in self.blocking(cleared)}
        if self.problem:
            return "error"
        if "fail" in severities:
            return "fail"
        if "ask" in severities:
            return "ask"
        return "unfinished" if self.unfinished else "pass"

    def shown(self, cleared: Collection[str] = ()) -> list[Finding]:
        """Everything that stands, most pressing first."""
        blocking = sorted(self.blocking(cleared), key=lambda found: found.severity != "fail")
        notes = [found for found in self.findings if found.severity == "note"]
        return [found for found in (self.problem, *blocking, self.unfinished, *notes) if found]

    def first(self, cleared: Collection[str] = ()) -> Finding:
        """What to attend to next, short of a pass. Work that is parked stays so, whatever else is wrong."""
        shown = self.shown(cleared)
        return next((found for found in shown if found.verb == "blocked"), shown[0])


def next_action(judgement: Judgement, cleared: Collection[str] = ()) -> dict[str, Any]:
    """The next step, with a verb from tdd-cli's set."""
    verdict = judgement.verdict(cleared)
    verb: Verb
    if verdict == "pass":
        verb, detail = "complete", "Nothing is left to prove."
    else:
        first = judgement.first(cleared)
        verb, detail = first.verb or _verb(verdict, first), first.fix
    return {
        "verb": verb,
        "detail": detail,
        "terminal": verb in ("complete", "blocked"),
        "verb_set_version": 2,
    }


def _verb(verdict: Verdict, first: Finding) -> Verb:
    if verdict == "error":
        return "resolve_blocker"
    if first.proof in ("red", "sensitive"):
        return "write_test"
    if verdict == "ask":
        return "blocked"
    if verdict == "unfinished":
        return "write_implementation" if first.proof == "green" else "refactor_or_advance"
    return "write_implementation" if first.code == "new_test_fails" else "fix_regression"


def envelope(
    judgement: Judgement, run: dict[str, Any] | None, cleared: Collection[str] = ()
) -> dict[str, Any]:
    error = {"error": judgement.problem.message} if judgement.problem else {}
    return {
        "ok": not error,
        "envelope_version": 1,
        **error,
        "run": run,
        "result": {
            "verdict": judgement.verdict(cleared),
            "findings": [
                found.model_dump(exclude={"key", "verb"}, exclude_none=True)
                for found in judgement.shown(cleared)
            ],
            "proofs": [proof.model_dump() for proof in judgement.proofs],
        },
        "next_action": next_action(judgement, cleared),
    }
