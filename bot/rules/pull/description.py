"""What in a pull request's description bears on its verdict."""

from bot.rules.plan.mention import plan_named_in
from bot.rules.probes.criteria import issues_closed_by


def named_in(description: str | None, repository: str) -> tuple[str, ...]:
    """Its plan and its issues. Any other edit calls for no new look."""
    plan, issues = plan_named_in(description or ""), issues_closed_by(description or "", repository)
    return (*([plan] if plan else []), *map(str, issues))
