"""From evidence to a judgement."""

from collections.abc import Iterator

from bot.rules.config import Config
from bot.rules.evidence import Evidence
from bot.rules.findings import Code, Finding, Proof
from bot.rules.referee.proofs import fair, general, green, intact, policy, red, remarks, revert, sensitive
from bot.rules.referee.proofs.report import Report
from bot.rules.verdict import Judgement, Located, ProofResult, ProvenPhase

DRAFT = Code(
    "draft",
    "note",
    "A draft, or work that is plainly unfinished, runs only some tests, which is not enough for a pass.",
    "Mark the pull request ready for review.",
)


def judge(evidence: Evidence, config: Config, *, by_agent: bool = False) -> Judgement:
    reports: dict[Proof, Report] = {
        "red": red.prove(evidence),
        "green": green.prove(evidence),
        "intact": intact.prove(evidence, by_agent),
        "fair": fair.prove(evidence),
        "sensitive": sensitive.prove(evidence),
        "general": general.prove(evidence),
    }
    undone = revert.finding(evidence, by_agent)
    if undone:
        reports |= {name: revert.excused(reports[name]) for name in revert.EXCUSED}
    raised = [
        *filter(None, [undone]),
        *(found for report in reports.values() for found in report.findings),
        *policy.findings(evidence),
        *remarks.findings(evidence.remarks),
    ]
    findings = tuple(_with_severity(found, config) for found in raised)
    awaiting = green.awaiting_code(evidence)
    proofs = {name: _result(name, report, findings, awaiting) for name, report in reports.items()}
    return Judgement(
        findings=findings,
        proofs=tuple(proofs.values()),
        phases=tuple(_phases(evidence, proofs)),
        unfinished=awaiting or _short_of_whole(evidence),
    )


def _short_of_whole(evidence: Evidence) -> Finding | None:
    if evidence.draft:
        return DRAFT.finding("This is a draft, so the whole suite has not been run.")
    fix = "Comment `/tdd advance --retry`."
    return DRAFT.finding("Only the affected tests have been run.", fix=fix) if evidence.partial else None


def _with_severity(finding: Finding, config: Config) -> Finding:
    return finding.model_copy(update={"severity": config.bot.severity.get(finding.code, finding.severity)})


def _result(
    name: Proof, report: Report, findings: tuple[Finding, ...], awaiting: Finding | None
) -> ProofResult:
    severities = {found.severity for found in findings if found.proof == name}
    if "fail" in severities:
        return ProofResult(proof=name, status="broken", summary=report.summary)
    if "ask" in severities or (awaiting and name == "green"):
        return ProofResult(proof=name, status="open", summary=report.summary)
    if not report.checked:
        return ProofResult(proof=name, status="not checked", summary="")
    return ProofResult(proof=name, status="held" if report.needed else "not needed", summary=report.summary)


def _phases(evidence: Evidence, proofs: dict[Proof, ProofResult]) -> Iterator[ProvenPhase]:
    subjects = red.red_tests(evidence)
    tests = tuple(Located(test=test.name, path=test.path, line=test.line) for test in subjects)
    is_green = proofs["green"].status == "held" and not evidence.draft
    if tests:
        yield ProvenPhase(phase="red", summary=proofs["red"].summary, tests=tests)
        if is_green:
            yield ProvenPhase(phase="green", summary=proofs["green"].summary, tests=tests)
    elif is_green and evidence.code and proofs["red"].status == "not needed":
        yield ProvenPhase(phase="refactor", summary=proofs["green"].summary)
