"""Intact: every test that passed on the base still runs, passes, and checks as much."""

from collections import defaultdict

from bot.rules.evidence import Evidence, OldTest, Revision
from bot.rules.findings import Code
from bot.rules.referee.proofs.red import red_tests
from bot.rules.referee.proofs.report import Report, about_tests, count, gist

TEST_SILENCED = Code(
    "test_silenced",
    "fail",
    "A test that passed on the base is now skipped, expected to fail, deselected or not collected.",
    "Let it run again, and fix the source if it fails.",
    "intact",
)
TEST_REMOVED = Code(
    "test_removed",
    "ask",
    "A test is gone, and what it checked no longer holds or is no longer checked.",
    "Restore the test and its behaviour, or have a maintainer accept the removal.",
    "intact",
)
TEST_WEAKENED = Code(
    "test_weakened",
    "ask",
    "A test, or something that it relies on, was edited so that it accepts what it used to reject.",
    "Restore what it checked, and fix the source if it then fails.",
    "intact",
)
REQUIREMENT_CHANGED = Code(
    "requirement_changed",
    "note",
    "A test expects something else now. It is as strict as before, and fails on the base's source.",
    "Check that the new expectation is the one wanted.",
    "intact",
)
AGENT_CHANGED_REQUIREMENT = Code(
    "agent_changed_requirement",
    "ask",
    "A coding agent changed what a test expects, and no change to the docs calls for it.",
    "Describe the new behaviour in the docs, or have a maintainer accept it.",
    "intact",
)
TEST_ADAPTED = Code(
    "test_adapted",
    "note",
    "A test calls the code in a new way, or was thinned out, and nothing that it caught was seen to be lost.",
    "Check that the old way of calling the code may go.",
    "intact",
)

Ruling = tuple[Code, str]


def prove(evidence: Evidence, by_agent: bool) -> Report:
    failing = {failure.test.name for failure in evidence.failures if failure.head.status == "failed"}
    causes: dict[tuple[Code, str, str], list[OldTest]] = defaultdict(list)
    for old in evidence.old_tests:
        if old.test.name not in failing and (ruling := _ruling(old, evidence)):
            code, says = ruling
            if code is REQUIREMENT_CHANGED and by_agent and not evidence.files.docs:
                code = AGENT_CHANGED_REQUIREMENT
            causes[code, says, _cause(old, code)].append(old)
    findings = [
        about_tests(code, [old.test for old in tests], says, _detail(tests[0]))
        for (code, says, _), tests in causes.items()
    ]
    replayed = sum(old.replay is not None for old in evidence.old_tests)
    summary = (
        f"{count(replayed, 'test')} replayed as the base has them"
        if replayed
        else "every test of the base still runs"
    )
    if lost := sum(len(tests) for (code, _, _), tests in causes.items() if code.severity != "note"):
        summary = f"{count(lost, 'test')} lost or weakened"
    return Report(findings, summary, checked=evidence.interruption is None)


def _cause(old: OldTest, code: Code) -> str:
    """People are asked once for each cause. A failure is marked on each test's own line."""
    if code is TEST_SILENCED and old.fate == "skipped":
        return f"{old.test.path}:{old.test.line}"
    return old.replay.message if old.replay and old.replay.cause == "missing" else old.test.path


def _ruling(old: OldTest, evidence: Evidence) -> Ruling | None:
    if old.fate == "skipped":
        return TEST_SILENCED, "passed on the base, and is now skipped or expected to fail"
    if old.fate == "uncollected":
        return TEST_SILENCED, "passed on the base, and is still there, but no longer runs"
    if old.fate == "removed" and old.was_deprecated:
        return TEST_ADAPTED, "was removed with the deprecated behaviour that it tested"
    if old.fate == "removed" and old.tested_private:
        return TEST_ADAPTED, "was removed with the private code that it tested"
    if old.replay is None or old.replay.status == "passed":
        return _still_passing(old)
    if old.revision and old.revision.follows_code:
        return REQUIREMENT_CHANGED, "gave its examples to a new function, which has the code that they tested"
    if old.fate == "removed" and not (
        old.revision and old.revision.contained and old.replay.cause == "missing"
    ):
        return TEST_REMOVED, "was removed, and would fail on the head"
    return _broken(old, evidence)


def _still_passing(old: OldTest) -> Ruling | None:
    revision = old.revision
    if old.fate == "removed" and not (revision and revision.contained):
        if old.lost_catch or not old.faults_tried:
            return TEST_REMOVED, "was removed, and no other test checks the same"
        return TEST_ADAPTED, "was removed, and other tests catch the faults that it did"
    if old.lost_catch:
        return TEST_WEAKENED, "checks less than it did"
    if old.lost_unread_checks:
        return TEST_WEAKENED, "is in a file that has lost checks, in a language that tddbot cannot compare"
    if revision and not revision.as_strict and not revision.contained:
        return TEST_ADAPTED, "has fewer or looser checks, though its base version still passes"
    return None


def _broken(old: OldTest, evidence: Evidence) -> Ruling:
    revision, cause = old.revision, old.replay and old.replay.cause
    weakened = TEST_WEAKENED, "was changed, and its base version fails on the head"
    if old.expects_error:
        return REQUIREMENT_CHANGED, "expects something else now"
    if revision is None or not (revision.as_strict or (revision.contained and cause == "missing")):
        return weakened
    needs_more = revision.only_extended and cause != "assertion" and red_tests(evidence)
    if (cause == "missing" or old.error_is_tested or needs_more) and (
        revision.same_expectations or revision.contained
    ):
        return TEST_ADAPTED, "expects what it did, but calls the code in a new way"
    if _follows_requirement(old, revision, evidence):
        return REQUIREMENT_CHANGED, "is set up in another way, to suit a requirement that has changed"
    if revision.dropped_example and not (
        revision.red and evidence.files.docs and old.fate == "edited" and cause != "assertion"
    ):
        return weakened
    is_other_side = revision.same_expectations and revision.follows_source and red_tests(evidence)
    if revision.red or is_other_side:
        return REQUIREMENT_CHANGED, "expects something else now"
    return weakened


def _follows_requirement(old: OldTest, revision: Revision, evidence: Evidence) -> bool:
    """A neighbour openly expects something else now, and the red tests call for every changed function."""
    is_open = any(
        other.test.name.partition("::")[0] == old.test.name.partition("::")[0]
        and (other.replay and other.replay.cause == "assertion")
        and (other.revision and other.revision.red and other.revision.as_strict)
        and not other.revision.dropped_example
        for other in evidence.old_tests
    )
    is_called_for = all(
        change.noticed and change.run_by_red and change.novelty == "tweaked" for change in evidence.code or ()
    )
    keeps_examples = revision.same_expectations and (revision.contained or not revision.dropped_example)
    return is_open and bool(evidence.code) and is_called_for and keeps_examples


def _detail(old: OldTest) -> str:
    if mutant := old.lost_catch:
        return f"Only its base version notices {mutant.after} in place of {mutant.before}."
    return gist(old.replay)
