"""What people and agents read: checks, the status comment, questions and replies, drawn from the fold."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import quote

from bot.github import markdown
from bot.github.buttons import buttons
from bot.github.checks import MAX_ANNOTATIONS, Annotation, Check, Conclusion
from bot.github.markdown import Safe, clip, one_line
from bot.github.rendering import fitted, render
from bot.rules.agent.fold import Drive, Driving
from bot.rules.findings import Finding
from bot.rules.probes.budget import Spending, Used, used
from bot.rules.pull.history import history
from bot.rules.pull.standing import Standing, Status, standing
from bot.rules.questions import Question
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import State
from bot.rules.verdict import Phase, ProofResult, ProvenPhase, envelope

MAX_CYCLE_CHECKS = 20
"""A rebase renames every commit, and GitHub allows only so many writes."""
_CONCLUSIONS: dict[Status, Conclusion | None] = {"pending": None, "pass": "success", "fail": "failure"}
_LEVELS = {"fail": "failure", "ask": "warning", "note": "notice"}


@dataclass(frozen=True)
class View:
    state: State
    pull: Pull
    repository_url: str

    @cached_property
    def now(self) -> Standing:
        return standing(self.state, self.pull)

    @property
    def pull_url(self) -> Safe:
        return Safe(f"{self.repository_url}/pull/{self.pull.number}")

    @property
    def run_url(self) -> Safe | None:
        trial = self.state.trial
        trial = trial.sequel if trial and trial.sequel and trial.sequel.stalled else trial
        run = trial.run if trial else None
        return Safe(f"{self.repository_url}/actions/runs/{run}") if run else None

    @property
    def drive(self) -> Drive | None:
        """The latest, even if it is over."""
        return next(reversed(self.state.part(Driving).drives), None)

    @property
    def spent(self) -> Used:
        return used([self.state.part(Spending)])

    def gate(self, sharing: int = 1) -> Check:
        conclusion = _CONCLUSIONS.get(self.now.status, "action_required")
        if self.pull.queue and conclusion == "action_required":
            conclusion = "failure"
        if self.pull.advisory and conclusion not in (None, "success"):
            conclusion = "neutral"
        findings = [found for found in self.now.judgement.shown() if found.path]
        return Check(
            name=self.pull.check_name,
            conclusion=conclusion,
            title=one_line(self.now.headline, 200),
            summary=self.render("gate", sharing=sharing),
            text=fitted(lambda limit: f"```json\n{markdown.inert_json(self.envelope(limit))}\n```"),
            url=(self.run_url if conclusion is None else None) or self.pull_url,
            annotations=tuple(
                _annotation(
                    found.path or "",
                    found.line,
                    self._level(found),
                    found.code,
                    f"{found.message}\n{found.fix}",
                )
                for found in findings[:MAX_ANNOTATIONS]
            ),
            buttons=buttons(self.state, self.now),
        )

    def phase(self, phase: Phase) -> Check | None:
        proven = [each for each in self.now.judgement.phases if each.phase == phase and each.cycle is None]
        return self._proof(self.phase_name(phase), proven) if proven else None

    def cycle_checks(self) -> Iterator[tuple[str, Check]]:
        """Each with the commit that proved it, of which it says all. So a later push changes none."""
        for each in self.now.judgement.phases[-MAX_CYCLE_CHECKS:]:
            if each.commit and each.commit != self.pull.merge_base:
                name = f"{self.pull.check_name} / cycle {each.cycle} {each.phase}"
                yield each.commit, self._at(each.commit)._proof(name, [each])

    def _proof(self, name: str, proven: list[ProvenPhase]) -> Check:
        tests = [test for each in proven for test in each.tests]
        note = "This test fails without the change."
        return Check(
            name=name,
            conclusion="success",
            title=one_line(proven[0].summary, 200),
            summary=render("phase", view=self, proven=proven, tests=tests),
            url=self.pull_url,
            annotations=tuple(
                _annotation(test.path, test.line, "notice", "Red proven", note)
                for test in tests[: MAX_ANNOTATIONS if proven[0].phase == "red" else 0]
            ),
        )

    def _at(self, commit: str) -> "View":
        """For links to the lines of an earlier commit."""
        return replace(self, pull=self.pull.model_copy(update={"head": commit}))

    def phase_name(self, phase: Phase) -> str:
        return f"{self.pull.check_name} / {phase}"

    def status_comment(self) -> str:
        """While a verdict is on its way, the steps towards it are not worth an edit each."""
        trial, lines = self.state.trial, history(self.state.entries)
        until = trial.opened_at if trial and self.now.status == "pending" else math.inf
        return self.render("status", ledger=[(at, line) for at, line in lines if at <= until])

    def question_comment(self, question: Question) -> str:
        return self._at(question.head).render("question", question=question)

    def envelope(self, limit: int) -> dict[str, Any]:
        now = self.now
        answered = [each for each in self.state.questions.values() if each.answer]
        run: dict[str, Any] = {
            "pull": self.pull.number,
            "head": self.pull.head,
            "base": self.pull.merge_base or None,
            "overridden_by": now.override.by if now.override else None,
            "accepted": [found.key for found, _ in now.cleared[:limit]],
            "questions": [{"id": each.label, "text": each.text} for each in now.questions[:limit]],
            "answers": [
                {"id": each.label, "question": each.text, **each.answer.model_dump(exclude={"number"})}
                for each in answered[::-1][:limit]
                if each.answer
            ],
        }
        if now.progress:
            run |= now.progress.for_agents()
            run["cycles"] = run["cycles"][: 4 * limit]
        run["probes"] = now.probes.state if now.probes else "off"
        told = envelope(now.judgement, run)
        findings = told["result"]["findings"]
        told["result"] |= {"findings": findings[:limit], "findings_left_out": len(findings[limit:])}
        told["next_action"]["detail"] = now.next_step
        if now.status == "pending":
            told["result"]["verdict"] = "unfinished"
            told["next_action"] |= {"verb": "await_baseline", "terminal": False}
        return dict(_clipped(told))

    def place(self, path: str, line: int | None) -> Safe:
        label = markdown.code(f"{path}:{line}" if line else path)
        if ".." in path.split("/"):
            return label
        url = f"{self.repository_url}/blob/{self.pull.head}/{quote(clip(path, 300))}"
        return Safe(f"[{label}]({url}#L{line})" if line else f"[{label}]({url})")

    def icon(self, found: Finding) -> str:
        judgement = self.now.judgement
        return (
            "error"
            if found is judgement.problem
            else "unfinished"
            if found is judgement.unfinished
            else found.severity
        )

    def proof_status(self, proof: ProofResult) -> str:
        cleared = any(found.proof == proof.proof for found, _ in self.now.cleared)
        stands = any(found.proof == proof.proof for found in self.now.judgement.blocking())
        return "accepted" if cleared and not stands and proof.status != "held" else proof.status

    def _level(self, found: Finding) -> str:
        return "notice" if found is self.now.judgement.unfinished else _LEVELS[found.severity]

    def render(self, name: str, **more: Any) -> str:
        return render(name, view=self, now=self.now, pull=self.pull, **more)


def _annotation(path: str, line: int | None, level: str, title: str, message: str) -> Annotation:
    line = max(line or 1, 1)
    return Annotation.model_validate(
        {"path": path, "start_line": line, "end_line": line, "annotation_level": level}
        | {"title": one_line(title, 200), "message": clip(message, 2000)}
    )


def _clipped(value: Any, name: str = "") -> Any:
    """People's answers are bounded already, and an agent needs them whole."""
    if isinstance(value, dict):
        return {key: _clipped(each, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_clipped(each) for each in value]
    return clip(value, 1000) if isinstance(value, str) and name != "words" else value
