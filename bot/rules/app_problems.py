"""What the App itself finds: reasons that no job can judge a head, and reasons to wait."""

from bot.rules.config import WORKFLOW_PATH
from bot.rules.findings import Code

WORKFLOW_MISSING = Code(
    "workflow_missing",
    "fail",
    "The default branch has no workflow in which to run the tests.",
    f"Run `tddbot init` in a clone, and commit {WORKFLOW_PATH} to the default branch.",
)
DISPATCH_REFUSED = Code(
    "dispatch_refused",
    "fail",
    "GitHub would not start the workflow.",
    "Enable the tddbot workflow on the Actions tab and check that the App may write to Actions,"
    " then comment `/tdd advance`.",
)
JOB_LOST = Code(
    "job_lost",
    "fail",
    "The run ended, never started or ran out of time without sending a report.",
    "Read the run's log for the cause, then comment `/tdd advance` to try again.",
)
ACCESS_REFUSED = Code(
    "access_refused",
    "fail",
    "GitHub would not let the App read something that it needs.",
    "Grant the App the permissions that it asks for. It looks again by itself, or on `/tdd advance`.",
)
JUDGE_CRASHED = Code(
    "judge_crashed",
    "fail",
    "The server stopped on an error of its own while it weighed the evidence.",
    "Tell whoever runs tddbot: the traceback is in the server's log.",
)
APPROVAL_NEEDED = Code(
    "approval_needed",
    "ask",
    "The pull request comes from a fork, and its author has no write access.",
    "Someone with write access reads the change, then comments `/tdd advance` to test this commit,"
    " or `/tdd trust` to test later ones too.",
)
QUESTION_OPEN = Code(
    "question_open",
    "ask",
    "Someone asked a question with `/tdd ask`, and no person has answered it.",
    "A person with write access replies `/answer WORDS`.",
    verb="blocked",
)
AWAITING_ADVANCE = Code(
    "awaiting_advance",
    "note",
    "With `auto = false` under `[bot]`, a commit is judged only when someone asks.",
    "Comment `/tdd advance`.",
    verb="refactor_or_advance",
)
STILL_A_DRAFT = Code(
    "still_a_draft",
    "note",
    "A draft runs only its changed tests, so it cannot pass yet.",
    "Mark the pull request ready for review.",
)
MEMBER_NOT_PASSED = Code(
    "member_not_passed",
    "fail",
    "A pull request entered the merge queue without a pass of its own.",
    "Comment `/tdd advance` on the pull request, and queue it again once it passes.",
)
