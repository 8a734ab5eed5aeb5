"""Conclusions from evidence, and the reasons that there may be none."""

from dataclasses import dataclass
from typing import Literal

from bot.rules.model import Model, digest

Severity = Literal["fail", "ask", "note"]
Proof = Literal["red", "green", "intact", "fair", "sensitive", "general"]
Verb = Literal[
    "write_test",
    "create_stub",
    "write_implementation",
    "fix_regression",
    "run_sensitivity_check",
    "name_target_test",
    "refactor_or_advance",
    "confirm_cycle_applicable",
    "annotate_cycle",
    "resolve_blocker",
    "await_baseline",
    "complete",
    "blocked",
]
"""tdd-cli's, which agents branch on."""


class Finding(Model):
    """`message` and `fix` are plain text, and may quote a repository: escape them before showing them."""

    code: str
    severity: Severity
    message: str
    fix: str
    proof: Proof | None = None
    path: str | None = None
    line: int | None = None
    test: str | None = None
    detail: str | None = None
    """Output or code to show verbatim."""
    key: str = ""
    """The same from head to head until the code or tests concerned change, so a waiver lasts that long."""
    verb: Verb | None = None
    """What it asks of an agent, where that does not follow from its proof."""


@dataclass(frozen=True)
class Code:
    """One kind of finding. docs/findings.md is generated from these."""

    name: str
    severity: Severity
    meaning: str
    fix: str
    proof: Proof | None = None
    verb: Verb | None = None

    def finding(
        self,
        message: str,
        *,
        fix: str | None = None,
        path: str | None = None,
        line: int | None = None,
        test: str | None = None,
        detail: str | None = None,
        concerns: str = "",
    ) -> Finding:
        """`concerns` stands for the content of the code and tests that the finding is about."""
        return Finding(
            code=self.name,
            severity=self.severity,
            message=message,
            fix=fix or self.fix,
            proof=self.proof,
            path=path,
            line=line,
            test=test,
            detail=detail,
            key=digest(self.name, path or "", test or "", concerns),
            verb=self.verb,
        )


class CannotJudge(Exception):
    """There will be no verdict, and the finding says why and what to do."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding


class UsageError(CannotJudge):
    """The fault is in the command line or `tdd.toml`."""
