"""Reading from GitHub what a decision needs, and no more."""

from collections.abc import Iterable
from dataclasses import asdict

from bot.github.client import Refused
from bot.github.payloads import PullRequest, User
from bot.github.repository import Repo
from bot.rules.app_problems import ACCESS_REFUSED, MEMBER_NOT_PASSED
from bot.rules.config import CONFIG_PATH, Config, parse_config
from bot.rules.findings import CannotJudge, Finding
from bot.rules.people import WRITERS
from bot.rules.plan.mention import plan_named_in
from bot.rules.problems import NO_MERGE_BASE
from bot.rules.pull.standing import standing
from bot.rules.referee.events import Pull
from bot.rules.referee.fold import State
from bot.rules.referee.queue import inheritance
from bot.rules.signals import Enqueued


def pull_request(
    repo: Repo, found: PullRequest, before: Pull | None, pushed: Iterable[str], thorough: bool
) -> Pull:
    """Unless `thorough`, what follows from the head and the base is read only when either has changed."""
    if before and not found.summary.open:
        # It keeps its last verdict, whatever has become of the branches.
        merged = found.merge_commit_sha if found.merged_at else None
        is_unseen = bool(merged) and (found.head.sha, found.base.ref) != (before.head, before.base_branch)
        return before.model_copy(update={"open": False, "merged": merged, "merged_unseen": is_unseen})
    pull = Pull(
        **asdict(found.summary),
        number=found.number,
        author=(found.user or User()).login,
        default_branch=found.base.repo.default_branch,
        assignees=tuple(each.login for each in found.assignees or ()),
        title=found.title,
        head_branch=found.head.ref,
        fork=found.fork,
        plan_named=plan_named_in(found.body or ""),
    )
    if not pull.open:
        return pull
    config, problem = config_of(repo, (before or pull).config)
    pushers = {*(before or pull).pushers, *pushed}
    if before and not (thorough or before.problem) and before.summary == found.summary:
        merge_base, outsider = before.merge_base, before.outsider
    else:
        merge_base, outsider = "", found.fork and repo.role(pull.author) not in WRITERS
        try:
            merge_base = _merge_base(repo, pull)
            pushers |= repo.pushers(found, merge_base)
        except CannotJudge as error:
            problem = problem or error.finding
        except Refused as refusal:
            problem = problem or _no_access(refusal)
    read = {"config": config, "problem": problem, "merge_base": merge_base, "outsider": outsider}
    return pull.model_copy(
        update={**read, "pushers": tuple(sorted(pushers)), "is_driven": repo.app.login in pushers}
    )


def merge_base_moved(repo: Repo, pull: Pull) -> bool:
    """It does when the base is rewritten, or takes in commits that the pull request is stacked on."""
    try:
        # A base that holds the head itself has just merged it.
        return repo.merge_base(pull.base_branch, pull.head) not in (pull.merge_base, pull.head)
    except Refused:
        return True


def merge_group(repo: Repo, group: Enqueued, member: State) -> Pull:
    config, problem = config_of(repo, member.pull.config if member.pull else Config())
    if member.pull is None or standing(member, member.pull).status != "pass":
        problem = problem or MEMBER_NOT_PASSED.finding(f"Pull request {group.member} has not passed.")
    same_tree = (
        not problem
        and member.pull is not None
        and member.pull.config == config
        and repo.tree(member.pull.head) == repo.tree(group.head)
    )
    return Pull(
        number=group.member,
        head=group.head,
        merge_base=group.base,
        base_branch=group.base_branch,
        default_branch=repo.describe().default_branch,
        author=member.pull.author if member.pull else "",
        pushers=member.pull.pushers if member.pull else (),
        fork=member.pull.fork if member.pull else True,
        config=config,
        problem=problem,
        queue=inheritance(member, same_tree),
    )


def config_of(repo: Repo, last_good: Config) -> tuple[Config, Finding | None]:
    try:
        return parse_config(repo.file(CONFIG_PATH)), None
    except CannotJudge as error:
        fix = (
            f"{error.finding.fix} The file is read from the default branch, so the pull request that mends it"
            " needs an admin's `/tdd override REASON`."
        )
        return last_good, error.finding.model_copy(update={"fix": fix})
    except Refused as refusal:
        return last_good, _no_access(refusal)


def _merge_base(repo: Repo, pull: Pull) -> str:
    try:
        return repo.merge_base(pull.base_branch, pull.head)
    except Refused as refusal:
        if "no common ancestor" not in refusal.reason.lower():
            raise
        message = f"This commit and {pull.base_branch} share no history."
        raise CannotJudge(NO_MERGE_BASE.finding(message, fix="Rebase the branch onto its base.")) from None


def _no_access(refusal: Refused) -> Finding:
    return ACCESS_REFUSED.finding(f"GitHub refused a call: {refusal}")
