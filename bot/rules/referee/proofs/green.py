"""Green: the changed tests pass on the head, and the whole suite has no new failure there."""

from bot.rules.evidence import Evidence, Failure
from bot.rules.findings import Code, Finding
from bot.rules.referee.proofs.report import Report, about_tests, count, gist

NEW_TEST_FAILS = Code(
    "new_test_fails",
    "fail",
    "A new or changed test fails on the head.",
    "Change the source until it passes.",
    "green",
)
REGRESSION = Code(
    "regression",
    "fail",
    "A test that passes on the base fails on the head.",
    "Fix the source so that it passes again.",
    "green",
)
NEWLY_FLAKY = Code(
    "newly_flaky",
    "fail",
    "A test passes only some of the time on the head, and did not fail on the base.",
    "Remove what it leaves to chance: time, order, randomness or the network.",
    "green",
)
ON_THE_BASE_TOO = "fails on the base too"
KNOWN_FAILURE = Code(
    "known_failure",
    "note",
    "A test fails, but it fails or flakes on the base too, or its failure did not repeat.",
    "Repair it in another pull request.",
    "green",
)
NEW_TEST_SKIPPED = Code(
    "new_test_skipped",
    "ask",
    "A new test of the changed code is skipped, or expected to fail, on every machine.",
    "Make it run and pass, or take it out of this change.",
    "green",
)
AWAITING_CODE = Code(
    "awaiting_code",
    "note",
    "The new tests are red, and no source has changed yet.",
    "Write the code that makes them pass.",
    "green",
)


def awaiting_code(evidence: Evidence) -> Finding | None:
    tests = [failure.test for failure in evidence.failures if awaits_code(failure, evidence)]
    return about_tests(AWAITING_CODE, tests, "is red, and waits for its code") if tests else None


def awaits_code(failure: Failure, evidence: Evidence) -> bool:
    is_red = failure.head.status == "failed" and failure.base.status != "failed"
    is_malformed = failure.head.message.startswith(("SyntaxError", "IndentationError"))
    return is_red and failure.changed and not evidence.files.source and not is_malformed


def prove(evidence: Evidence) -> Report:
    findings = [_finding(failure) for failure in evidence.failures if not awaits_code(failure, evidence)]
    skipped = [
        new.test
        for new in evidence.new_tests
        if new.always_skipped and new.calls_changed_code and new.change == "new"
    ]
    if skipped:
        findings.append(about_tests(NEW_TEST_SKIPPED, skipped, "is new, but never has to pass"))
    totals = evidence.totals
    parts = [
        f"{number:,} {what}"
        for what, number in (("failed", totals.failed), ("skipped", totals.skipped))
        if number
    ]
    summary = ", ".join([f"{count(totals.passed, 'test')} passed", *parts])
    return Report(findings, summary, checked=evidence.interruption is None)


def _finding(failure: Failure) -> Finding:
    test, detail = [failure.test], gist(failure.head)
    if failure.base.status == "failed":
        return about_tests(KNOWN_FAILURE, test, ON_THE_BASE_TOO, detail)
    if failure.head.status == "passed":
        return about_tests(KNOWN_FAILURE, test, "failed once, and passed each time that it was run again")
    if failure.head.status == "flaky":
        return about_tests(NEWLY_FLAKY, test, "passes only some of the time", detail)
    if failure.changed:
        return about_tests(NEW_TEST_FAILS, test, "fails", detail)
    return about_tests(REGRESSION, test, "passes on the base and fails on the head", detail)
