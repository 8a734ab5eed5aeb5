"""Why a plan cannot be followed at all."""

from bot.rules.findings import Code

PLAN_INVALID = Code(
    "plan_invalid", "fail", "The plan is missing or cannot be read.", "Correct the line named."
)
