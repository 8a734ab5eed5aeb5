"""What probes and judges can find. With criteria from a description alone, those about probes are notes."""

from bot.rules.findings import Code

OR_WITHOUT = "Or accept, to go without."
ADD_A_FAMILY = "Have the operator add a model of another family, then comment `/tdd advance`."

PROBE_FAILED = Code(
    "probe_failed",
    "fail",
    "A blind probe fails, and a judge found the words of the criterion that demand what it tests.",
    "Make the code meet that criterion in general, or comment `/tdd dispute WHY`.",
    verb="write_implementation",
)
PROBE_DISPUTED = Code(
    "probe_disputed",
    "ask",
    "Someone holds that a failing probe asks for more than its criterion does.",
    "Accept to retire the probe, or reject to let its failure stand.",
    verb="blocked",
)
ATTEMPTS_SPENT = Code(
    "probe_attempts_spent",
    "ask",
    "The blind probes have failed as many times as `attempts` allows.",
    "Accept to allow as many attempts again.",
    verb="blocked",
)
PROBES_CANNOT_FAIL = Code(
    "probes_cannot_fail",
    "ask",
    "A probe still passes on the head when its checks are made to fail.",
    "Take out whatever swallows a failure, or makes every comparison true.",
    verb="write_implementation",
)
CRITERION_UNPROBED = Code(
    "criterion_unprobed", "note", "A criterion is left with no valid probe.", "Check that one by reading."
)
NOT_PROBED = Code(
    "not_probed",
    "ask",
    "No valid probe is left, or none that is sure to be of another family than the implementer's.",
    f"Add one with `tddbot probes add`. {OR_WITHOUT}",
    verb="blocked",
)
TOO_FEW_FAMILIES = Code(
    "too_few_families",
    "ask",
    "The server cannot reach enough model families other than the implementer's.",
    "Have a reviewer comment `/tdd implementer FAMILY`, or list its authors in `families` under [bot.probes]."
    f" Or have the operator add a model of another family. {OR_WITHOUT}",
    verb="blocked",
)
MODELS_FAILED = Code(
    "models_failed",
    "ask",
    "No model gave an answer that stands up.",
    f"Comment `/tdd advance` to ask again. {OR_WITHOUT}",
    verb="blocked",
)
BUDGET_SPENT = Code(
    "budget_spent",
    "ask",
    "The pull request has spent its minutes, tokens or dollars.",
    "A person raises it with `/tdd budget`, or accepts to double it.",
    verb="blocked",
)
DAILY_BUDGET_SPENT = Code(
    "daily_budget_spent",
    "ask",
    "The installation has spent its minutes, tokens or dollars for the day.",
    f"Wait for 00:00 UTC, or have the operator raise it and comment `/tdd advance`. {OR_WITHOUT}",
    verb="blocked",
)
CRITERIA_CHANGED = Code(
    "criteria_changed",
    "ask",
    "A linked issue was edited or unlinked after its criteria were frozen.",
    "Restore it, or have a maintainer accept the new criteria.",
)
CRITERIA_TOO_LONG = Code(
    "criteria_too_long",
    "ask",
    "There are more criteria than the limit, or one is longer.",
    f"List them briefly under a heading “Acceptance criteria”, or split the issue. {OR_WITHOUT}",
    verb="blocked",
)
CRITERION_UNSUPPORTED = Code(
    "criterion_unsupported",
    "ask",
    "A reviewer of another model family finds no evidence for a criterion.",
    "Meet it and test it, or have a maintainer accept the change.",
    verb="write_test",
)
REVIEW_VIOLATION = Code(
    "review_violation",
    "ask",
    "A reviewer of another model family quotes a shortcut, work out of scope, or a protected edit.",
    "Act on its feedback, or have a maintainer accept the change.",
    verb="write_implementation",
)
