"""Judging two commits of the user's own clone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from bot.cli.terminal import RECALLED
from bot.rules.config import CONFIG_PATH, Config, parse_config
from bot.rules.findings import Finding
from bot.rules.jobs import JobOrder, JobReport
from bot.rules.plan.evidence import PlanOrder
from bot.rules.referee.proofs.judge import judge
from bot.rules.verdict import Judgement
from bot.runner.cache import Cache
from bot.runner.clone import Clone
from bot.runner.host import LocalHost


@dataclass(frozen=True)
class LocalReferee:
    clone: Clone
    target: str
    """The tip of the branch that changes are for."""
    retry: bool = False

    @property
    def trusted_config(self) -> Config:
        return parse_config(self.clone.repository.read(self.target, CONFIG_PATH))

    def config_for(self, head: str) -> Config:
        """A change has no say in how strictly it is judged, but a first tdd.toml may say where tests are."""
        proposed = parse_config(self.clone.repository.read(head, CONFIG_PATH))
        if CONFIG_PATH in self.clone.repository.files(self.target):
            return self.trusted_config
        return Config(project=proposed.project)

    def judge(self, base: str, head: str, progress: Callable[[str], None]) -> Judgement:
        """`base` is the merge base."""
        return self.judgement_of(self.report(base, head, progress), head)

    def judgement_of(self, report: JobReport, head: str) -> Judgement:
        outcome = report.outcome
        return (
            Judgement(problem=outcome)
            if isinstance(outcome, Finding)
            else judge(outcome, self.config_for(head))
        )

    def report(
        self, base: str, head: str, progress: Callable[[str], None], plan: PlanOrder | None = None
    ) -> JobReport:
        config = self.config_for(head)
        order = JobOrder(
            pull=0, base=base, head=head, config=config, fork=False, draft=False, may_narrow=True, plan=plan
        )
        if not self.retry and (report := self._cache.recall(order)):
            progress(RECALLED)
            return report
        # A report from the cache need not wait for the runner to load.
        from bot.runner.examine import examination

        host = LocalHost(self.clone.installed())
        report, relied_on = examination(self.clone.repository, self._briefed(order), host, progress)
        self._cache.keep(order, report, relied_on)
        return report

    def _briefed(self, order: JobOrder) -> JobOrder:
        """With what the check of the commit before saw of a plan's cycles, as the App tells its jobs."""
        if order.plan is None or self.retry or order.head == order.base:
            return order
        before = self._cache.recall(order.model_copy(update={"head": self.clone.commit(f"{order.head}^")}))
        known = before.cycles.attempts if before and before.cycles else ()
        return order.model_copy(update={"plan": order.plan.model_copy(update={"known": known})})

    @cached_property
    def _cache(self) -> Cache:
        return Cache(self.clone)
