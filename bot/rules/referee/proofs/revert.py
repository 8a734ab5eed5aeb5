"""An exact revert puts back code and tests that the base has had together, so it has nothing new to prove."""

from bot.rules.evidence import Evidence
from bot.rules.findings import Code, Finding, Proof
from bot.rules.referee.proofs.report import Report

EXCUSED: tuple[Proof, ...] = ("red", "intact", "sensitive", "general")

REVERTED = Code(
    "reverted",
    "note",
    "The change takes back one commit of the base exactly, its source and its tests together.",
    "Check that what the commit brought may go.",
)


def finding(evidence: Evidence, by_agent: bool) -> Finding | None:
    """An agent might revert whatever is in its way, so it answers for the tests as in any other change."""
    commit = next((old.reverted_commit for old in evidence.old_tests if old.reverted_commit), None)
    if commit is None or by_agent:
        return None
    return REVERTED.finding(f"This reverts commit {commit[:7]}, with its tests.", concerns=commit)


def excused(report: Report) -> Report:
    return Report([], "an exact revert", checked=report.checked, needed=False)
