"""Conclusions from evidence, and the reasons that there may be none."""

from dataclasses import dataclass
from typing import Literal

from bot.rules.model import Model, digest

Severity = Literal["fail", "ask", "note"]
Proof = Literal["red", "green", "intact", "fair", "sensitive", "general"]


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


@dataclass(frozen=True)
class Code:
    """One kind of finding. docs/findings.md is generated from these."""

    name: str
    severity: Severity
    meaning: str
    fix: str
    proof: Proof | None = None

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
        )


class CannotJudge(Exception):
    """There will be no verdict, and the finding says why and what to do."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding


class UsageError(CannotJudge):
    """The fault is in the command line or `tdd.toml`."""
