"""What a roadmap asks its owner."""

from bot.rules.findings import Code

SHIPPED_UNPROVEN = Code(
    "shipped_unproven",
    "ask",
    "A milestone's pull request was merged without a visible, a judge's and a blind pass on that head.",
    "Accept to count it as done on your word, or reject to have it reverted and done again.",
    verb="blocked",
)
MILESTONE_BROKEN = Code(
    "milestone_broken",
    "ask",
    "A done milestone's tests or probes fail on the default branch.",
    "Merge the revert, or a fix that closes its issue. Accept only if it was meant to change.",
    verb="blocked",
)
