"""A `pull_request` run with no server, which judges its own evidence and shows the verdict itself."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bot.rules.config import CONFIG_PATH, parse_config
from bot.rules.findings import CannotJudge, Finding
from bot.rules.jobs import JobOrder
from bot.rules.people import is_agent
from bot.rules.problems import NO_MERGE_BASE
from bot.rules.referee.proofs.judge import judge
from bot.rules.verdict import Judgement
from bot.runner.job.log import Level, annotate, log, log_finding
from bot.runner.job.settings import setting
from bot.runner.job.summary import HEADLINES, summary
from bot.runner.job.workspace import Workspace, workspace


def judge_pull_request(environment: Mapping[str, str]) -> int:
    """The exit code: 0 for a pass, and for any verdict in `mode = "advise"`; else 1."""
    event = json.loads(Path(setting(environment, "GITHUB_EVENT_PATH")).read_bytes())
    summary_path = Path(setting(environment, "GITHUB_STEP_SUMMARY"))
    enforced = True
    with workspace(environment) as work:
        try:
            order = _order(event, work)
            enforced = order.config.bot.mode == "enforce"
            judgement = _judge(order, event["pull_request"]["user"]["login"], work)
        except CannotJudge as error:
            judgement = Judgement(problem=error.finding)
    for finding in judgement.shown():
        annotate(_level(finding, enforced), finding)
        if finding.detail:
            log_finding(finding)
    summary_path.write_text(summary(judgement), encoding="utf-8")
    log(HEADLINES[judgement.verdict()])
    return int(enforced and judgement.verdict() != "pass")


def _order(event: Mapping[str, Any], work: Workspace) -> JobOrder:
    pull = event["pull_request"]
    head, target, default = work.remote.fetch(
        pull["head"]["sha"],
        f"refs/heads/{pull['base']['ref']}",
        f"refs/heads/{event['repository']['default_branch']}",
    )
    try:
        base = work.repository.text("merge-base", target, head)
    except CannotJudge:
        message, fix = "The base and the head share no commit.", "Rebase the branch onto its base."
        raise CannotJudge(NO_MERGE_BASE.finding(message, fix=fix)) from None
    return JobOrder(
        pull=pull["number"],
        base=base,
        head=head,
        config=parse_config(work.repository.read(default, CONFIG_PATH)),
        # The head's repository is null once a fork has been deleted.
        fork=(pull["head"]["repo"] or {}).get("id") != event["repository"]["id"],
        draft=pull["draft"],
        may_narrow=True,
    )


def _judge(order: JobOrder, author: str, work: Workspace) -> Judgement:
    outcome = work.examine(order).outcome
    if isinstance(outcome, Finding):
        return Judgement(problem=outcome)
    return judge(outcome, order.config, by_agent=is_agent(author, order.config.bot.agents))


def _level(finding: Finding, enforced: bool) -> Level:
    if finding.severity == "note":
        return "notice"
    return "error" if enforced else "warning"
