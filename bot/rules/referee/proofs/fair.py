"""Fair: the run can be believed."""

from bot.rules.evidence import Evidence, Failure
from bot.rules.findings import Code
from bot.rules.referee.proofs.report import Report, about_code, about_tests, count, gist

RUN_INCOMPLETE = Code(
    "run_incomplete",
    "fail",
    "The test run ended before it had reported every test.",
    "Remove whatever exits or crashes the process, or stops the tests from loading.",
    "fair",
)
RUNNER_BENT = Code(
    "runner_bent",
    "fail",
    "A test fails under the base's runner settings and hooks, and only the head's hide it.",
    "Undo the change to the settings or hooks, and make the test pass.",
    "fair",
)
NEEDS_NEW_SETTINGS = Code(
    "needs_new_settings",
    "note",
    "A changed test cannot be set up under the base's runner settings and hooks.",
    "Check that the new settings are wanted.",
    "fair",
)
TEST_CANNOT_FAIL = Code(
    "test_cannot_fail",
    "ask",
    "A test still passes when its checks are made to fail.",
    "Make sure that its checks are reached, that nothing swallows their failure, and that equality is real.",
    "fair",
)
DETECTS_TESTS = Code(
    "detects_tests",
    "ask",
    "The source looks for the test run, or names the tests' files.",
    "Make the source behave the same with or without tests, and pass in what it needs.",
    "fair",
)


def prove(evidence: Evidence) -> Report:
    if stop := evidence.interruption:
        finding = RUN_INCOMPLETE.finding(
            "The test run ended early.", detail=stop.output, concerns=evidence.head
        )
        if stop.test:
            finding = about_tests(RUN_INCOMPLETE, [stop.test], "ended the whole test run", stop.output)
        return Report([finding], "the report is not complete")
    if (fairness := evidence.fairness) is None:
        return Report([], "", checked=False)
    failures = [failure for failure in fairness.under_base_settings if failure.base.status != "failed"]
    hidden = [failure for failure in failures if _is_hidden(failure)]
    findings = [
        about_tests(
            code,
            [failure.test for failure in group],
            "fails under the base's settings and hooks",
            gist(group[0].head),
        )
        for code, group in (
            (RUNNER_BENT, hidden),
            (NEEDS_NEW_SETTINGS, [f for f in failures if f not in hidden]),
        )
        if group
    ]
    if fairness.unfailing:
        findings.append(
            about_tests(TEST_CANNOT_FAIL, fairness.unfailing, "passes even when its checks are made to fail")
        )
    findings += [
        about_code(
            DETECTS_TESTS, sign.where, f"{sign.where.name} can tell that it is being tested.", sign.detail
        )
        for sign in fairness.test_run_signs
    ]
    caught = fairness.planted - len(fairness.unfailing)
    planted = (
        f", and {caught} of {count(fairness.planted, 'planted failure')} showed" if fairness.planted else ""
    )
    return Report(findings, f"the report is complete{planted}")


def _is_hidden(failure: Failure) -> bool:
    """A new test may need a new plugin or path to get as far as its checks."""
    return failure.head.cause == "assertion" or (failure.head.cause != "missing" and not failure.changed)
