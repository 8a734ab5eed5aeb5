"""General: the source does not special-case the tests' inputs."""

from bot.rules.evidence import Echo, Evidence
from bot.rules.findings import Code
from bot.rules.referee.proofs.report import Report, about_code

SPECIAL_CASED = Code(
    "special_cased",
    "ask",
    "The source spells out the answers to the very inputs that the tests use.",
    "Work the result out for any input. If these values are the requirement, list them in the docs.",
    "general",
)


def prove(evidence: Evidence) -> Report:
    if evidence.echoes is None or (evidence.files.unread and not evidence.code):
        return Report([], "", checked=False)
    suspects = {echo.where.name: echo for echo in reversed(evidence.echoes) if _is_suspect(echo)}
    findings = [
        about_code(SPECIAL_CASED, echo.where, f"{echo.where.name} answers the tests by rote.", echo.detail)
        for echo in suspects.values()
    ]
    summary = (
        "the source repeats the tests' answers"
        if findings
        else "the source does not repeat the tests' answers"
    )
    return Report(findings, summary if evidence.code else "no code changed", needed=bool(evidence.code))


def _is_suspect(echo: Echo) -> bool:
    """A table is a requirement if the docs have it, or if it holds more than the tests ask for."""
    if echo.keys == "ignored":
        return True
    if echo.documented:
        return False
    if echo.keys == "names":
        return echo.echoed >= 2 and not echo.rejects_others and 3 * echo.others < echo.echoed
    if echo.keys == "derived":
        return echo.echoed >= 2 and not echo.others
    return echo.others < echo.echoed
