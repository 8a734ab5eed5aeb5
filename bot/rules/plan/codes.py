"""What following a plan can find. A note with a verb is a step that is still to be taken."""

from bot.rules.findings import Code

AWAITING_TEST = Code(
    "awaiting_test",
    "note",
    "A cycle's target is not there, does not run, or is an old test that passes as it is.",
    "Write it.",
    verb="write_test",
)
TARGETS_MIXED = Code(
    "targets_mixed",
    "note",
    "Only some of a contract cycle's targets fail.",
    "Make each of them fail before any code is written.",
    verb="write_test",
)
PIN_FAILS = Code(
    "pin_fails",
    "note",
    "A pin cycle's target fails, though it should describe what the code does today.",
    "Change the test, not the code.",
    verb="write_test",
)
SEVERAL_TARGETS = Code(
    "multiple_new_tests",
    "note",
    "The declared target is not there, and several new tests could be it.",
    "Give it the declared name, or comment `/tdd target ID`.",
    verb="name_target_test",
)
AWAITING_STUB = Code(
    "awaiting_stub",
    "note",
    "A target's file cannot be imported or compiled.",
    "Add a stub with no behaviour, so that the test runs and fails.",
    verb="create_stub",
)
CODE_DURING_RED = Code(
    "implementation_during_red",
    "note",
    "Code that is more than a stub came with a target that still fails.",
    "Cut the code back to a stub, or finish it so that the test passes.",
    verb="create_stub",
)
AWAITING_IMPLEMENTATION = Code(
    "awaiting_implementation",
    "note",
    "A cycle's target is red, and frozen.",
    "Write the code that makes it pass, and leave the test as it is.",
    verb="write_implementation",
)
ALREADY_GREEN = Code(
    "already_green",
    "note",
    "A target passes on the code from before its cycle, though it does notice faults.",
    "If the behaviour was there already, comment `/tdd sensitivity`. If not, make the test fail.",
    verb="run_sensitivity_check",
)
TARGET_INSENSITIVE = Code(
    "target_insensitive",
    "ask",
    "A target was never red, and was not seen to fail when the code that it calls was broken.",
    "Assert the exact result of the code that it is about, or have a maintainer accept it.",
    verb="run_sensitivity_check",
)
AWAITING_ANNOTATION = Code(
    "awaiting_annotation",
    "note",
    "A cycle lacks one of the plan's `annotation_keys`.",
    "Comment `/tdd annotate KEY VALUE`.",
    verb="annotate_cycle",
)
SWEEP_FAILED = Code(
    "sweep_failed",
    "note",
    "A cycle cannot close, because a test, a gate or a proof fails.",
    "Fix what fails.",
    verb="fix_regression",
)
AWAITING_REFACTOR = Code(
    "awaiting_refactor",
    "note",
    "A cycle is green, and open for refactoring.",
    "Refactor if it helps. Then push the next cycle's test, or comment `/tdd advance`.",
    verb="refactor_or_advance",
)
FROZEN_TEST_CHANGED = Code(
    "frozen_test_changed",
    "ask",
    "A target was removed, loosened or given another expectation after it was red.",
    "Restore the test, or have a maintainer accept the change.",
    verb="write_test",
)
PLAN_CHANGED = Code(
    "plan_changed",
    "ask",
    "The plan was edited, removed or exchanged for another after it was frozen.",
    "Restore the plan, or have a maintainer accept the new one.",
)
CYCLE_SKIPPED = Code(
    "cycle_skipped", "ask", "A cycle was skipped.", "Have a maintainer accept the skip, or do the cycle."
)
PLAN_ABANDONED = Code(
    "plan_abandoned",
    "ask",
    "The plan was given up.",
    "Have a maintainer accept that, or take it up again with `/tdd plan PATH`.",
)
PAUSED = Code(
    "paused", "ask", "Someone paused the pull request.", "A person comments `/tdd resume`.", verb="blocked"
)
RED_NOT_FIRST = Code(
    "red_first_violation",
    "note",
    "No commit had a cycle's target failing before its code came.",
    "Commit the failing test on its own next time.",
)
PIN_NEEDED_CODE = Code(
    "pin_needed_code",
    "note",
    "A pin cycle's target failed until the code was changed.",
    "Check that the behaviour was meant to change.",
)
TARGET_ADOPTED = Code(
    "declared_test_mismatch",
    "note",
    "Another test than the declared one is a cycle's target.",
    "Check that it tests what the plan meant.",
)
OUTSIDE_THE_PLAN = Code(
    "undeclared_file_touched",
    "note",
    "A changed file lies outside the plan's projects and its `ancillary_files`.",
    "Check that it belongs in this change.",
)
