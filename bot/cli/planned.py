"""`tddbot check --plan`: following a plan in the user's own clone."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from bot.cli.local import config_for
from bot.rules.findings import CannotJudge, Finding, UsageError
from bot.rules.jobs import JobOrder, JobReport
from bot.rules.plan.evidence import PlanOrder, Steering
from bot.rules.plan.problems import PLAN_INVALID
from bot.rules.plan.progress import Progress, follow
from bot.rules.problems import NO_TESTS
from bot.rules.referee.proofs.judge import judge
from bot.rules.verdict import Judgement
from bot.runner import gather
from bot.runner.clone import Clone
from bot.runner.host import LocalHost


@dataclass(frozen=True)
class Planned:
    path: str
    steering: dict[int, Steering] = field(default_factory=dict)
    accepted: frozenset[str] = frozenset()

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

        run = fetch_envelope(pull)["run"]
        steering = {
            cycle["n"]: Steering.model_validate(
                {key: cycle[key] for key in Steering.model_fields if key in cycle}
            )
            for cycle in (run["cycles"] if run.get("plan") == path else ())
        }
        return cls(path, steering, frozenset(run["accepted"]))

    def follow(self, clone: Clone, target: str, base: str, head: str, progress: gather.Progress) -> Progress:
        # A check without a plan need not wait for these to load.
        from bot.rules.plan.reading import read_plan
        from bot.runner.examine import examine

        config = config_for(clone, target, head)
        plan = read_plan(self.path, clone.repository.read(head, self.path), config)
        planned = PlanOrder(plan=plan, steering=self.steering)
        order = JobOrder(pull=0, base=base, head=head, config=config, fork=False, draft=False, plan=planned)
        try:
            report = examine(clone.repository, order, LocalHost(clone.installed()), progress)
        except CannotJudge as error:
            if error.finding.code != NO_TESTS.name:
                raise
            report = JobReport(outcome=error.finding)
        outcome = report.outcome
        judged = Judgement(problem=outcome) if isinstance(outcome, Finding) else judge(outcome, config)
        followed = follow(planned, report.cycles, judged, self.accepted)
        standing = tuple(found for found in followed.judgement.findings if found.key not in self.accepted)
        return replace(followed, judgement=followed.judgement.model_copy(update={"findings": standing}))
