"""`tddbot check --plan`: following a plan in the user's own clone."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from bot.cli.local import LocalReferee
from bot.rules.app_problems import QUESTION_OPEN
from bot.rules.findings import CannotJudge, Finding, UsageError
from bot.rules.jobs import JobReport
from bot.rules.plan import codes
from bot.rules.plan.contract import Plan
from bot.rules.plan.evidence import PlanOrder, Steering
from bot.rules.plan.problems import PLAN_INVALID
from bot.rules.plan.progress import Progress, follow
from bot.rules.problems import NO_TESTS
from bot.runner.clone import Clone

_MET_BY_COMMENT = (codes.AWAITING_ANNOTATION.name, codes.ALREADY_GREEN.name)
_PARKING = {code.name: code for code in (QUESTION_OPEN, codes.PAUSED)}


@dataclass(frozen=True)
class Planned:
    path: str
    told: dict[str, Any] | None = None
    """The App's envelope for the pull request."""

    @classmethod
    def of(cls, clone: Clone, file: Path, pull: str | None) -> Self:
        path = Path(os.path.relpath(file.parent.resolve() / file.name, clone.folder.resolve())).as_posix()
        if path.startswith("../"):
            message, fix = (
                f"{file} lies outside the clone.",
                "Move it inside, as a pull request would have it.",
            )
            raise UsageError(PLAN_INVALID.finding(message, fix=fix))
        if pull is None:
            return cls(path)
        from bot.cli.status import fetch_envelope

        return cls(path, fetch_envelope(pull))

    def follow(
        self, referee: LocalReferee, base: str, head: str, progress: Callable[[str], None]
    ) -> Progress:
        # A check without a plan need not wait for this to load.
        from bot.rules.plan.reading import read_plan

        plan = read_plan(self.path, referee.clone.repository.read(head, self.path), referee.config_for(head))
        planned = PlanOrder(plan=plan, steering=dict(self._steering(plan)))
        try:
            report = referee.report(base, head, progress, planned)
        except CannotJudge as error:
            if error.finding.code != NO_TESTS.name:
                raise
            report = JobReport(outcome=error.finding)
        judged = referee.judgement_of(report, head)
        accepted = self.told["run"]["accepted"] if self.told else ()
        followed = follow(planned, report.cycles, judged, accepted)
        standing = (found for found in followed.judgement.findings if found.key not in accepted)
        unfinished = followed.judgement.unfinished
        if unfinished and not self.told and unfinished.code in _MET_BY_COMMENT:
            unfinished = unfinished.model_copy(
                update={"fix": f"{unfinished.fix} Then add `--pull NUMBER` here."}
            )
        update = {"findings": (*self._holds(plan), *standing), "unfinished": unfinished}
        return replace(followed, judgement=followed.judgement.model_copy(update=update))

    def _steering(self, plan: Plan) -> Iterator[tuple[int, Steering]]:
        """The envelope says little of a cycle that closed long ago."""
        run = self.told["run"] if self.told else {}
        annotations = dict.fromkeys(plan.annotation_keys, "")
        closed = {"advanced": True, "acknowledged": True, "annotations": annotations}
        for cycle in run["cycles"] if run.get("plan") == self.path else ():
            given = {key: cycle[key] for key in Steering.model_fields if key in cycle}
            yield cycle["n"], Steering.model_validate(closed | given if cycle["phase"] == "CLOSED" else given)

    def _holds(self, plan: Plan) -> Iterator[Finding]:
        """What would wait for a person, whatever the tests say."""
        if not self.told:
            return
        run = self.told["run"]
        if "plan" in run and (run["plan"], run["plan_wording"]) != (plan.path, plan.wording):
            yield codes.PLAN_CHANGED.finding(f"This is not {run['plan']} as it was frozen.", path=plan.path)
        for found in self.told["result"]["findings"]:
            if code := _PARKING.get(found["code"]):
                yield code.finding(found["message"], fix=found["fix"])
