"""Every reason that a change could not be judged. None is a pass, and none can be waived."""

from bot.rules.findings import Code


def _problem(name: str, meaning: str, fix: str) -> Code:
    return Code(name, "fail", meaning, fix)


CONFIG_INVALID = _problem("config_invalid", "`tdd.toml` cannot be read.", "Correct the line named.")
NOT_A_REPOSITORY = _problem(
    "not_a_repository", "The folder is not inside a git clone.", "Change into your clone and run it again."
)
UNKNOWN_REF = _problem(
    "unknown_ref", "The base or head names no commit.", "Pick one from `git branch --all`, or `git fetch`."
)
NO_MERGE_BASE = _problem(
    "no_merge_base",
    "The base and head share no commit.",
    "In a shallow clone run `git fetch --unshallow`; otherwise name the right branch with --base.",
)
NO_CHANGE = _problem(
    "no_change",
    "The head has no commit or uncommitted work that the base lacks.",
    "Name an earlier base, as in `--base HEAD~1`, or judge merged changes with --history.",
)
GIT_FAILED = _problem("git_failed", "A git command failed.", "Correct what git reports, then try again.")
NO_TESTS = _problem(
    "no_tests", "No tests were found.", "Add a test, or say where they are with a [project.NAME] in tdd.toml."
)
RUNNER_MISSING = _problem(
    "runner_missing",
    "The project's test runner is not installed.",
    "Install the project's test dependencies.",
)
RUNNER_CRASHED = _problem(
    "runner_crashed", "The test runner cannot start.", "Run the tests by hand and correct what they report."
)
SUITE_TIMEOUT = _problem(
    "suite_timeout",
    "The tests did not end in time.",
    "Fix the test that hangs, or raise `timeout` under [bot] in tdd.toml.",
)
OUTPUT_FLOOD = _problem(
    "output_flood", "The tests wrote more output than the limit.", "Make the test named print less."
)
BASE_BROKEN = _problem(
    "base_broken",
    "On the base, most tests fail or none runs, so nothing can be compared with it.",
    "Install the project's test dependencies, or repair the base branch first.",
)
UNHEALTHY = _problem(
    "unhealthy",
    "A project's `health_command` fails.",
    "Start the service that the tests need, and try again.",
)
INTERNAL_ERROR = _problem(
    "internal_error", "tddbot met something that it did not expect.", "Report it, with the message shown."
)
