"""Every reason that a job's supervisor reports in place of evidence."""

from bot.rules.findings import Code

NO_SANDBOX = Code(
    "no_sandbox",
    "fail",
    "The runner cannot start bubblewrap, and a pull request's code never runs without it.",
    "Use `runs-on: ubuntu-latest`, or a Linux runner with bubblewrap and user namespaces, in no container.",
)
FETCH_FAILED = Code(
    "fetch_failed",
    "fail",
    "The job could not fetch the commits to judge.",
    "Check that the workflow has `contents: read`, then comment `/tdd advance --retry`.",
)
VARIABLE_REFUSED = Code(
    "variable_refused",
    "fail",
    "`tdd.toml` names a variable that would hand the job's own credentials to the pull request's code.",
    "Remove it from `env` and `install_env` under [bot] in tdd.toml, or give it a token of its own.",
)
INSTALL_FAILED = Code(
    "install_failed",
    "fail",
    "The project's dependencies could not be installed.",
    "Correct what the output reports, or give your own command as `install` under [bot] in tdd.toml.",
)
JOB_CRASHED = Code(
    "job_crashed",
    "fail",
    "tddbot's runner stopped on an error of its own.",
    "Comment `/tdd advance --retry`. If it happens again, send the traceback to whoever runs tddbot.",
)
REPORT_TOO_LARGE = Code(
    "report_too_large",
    "fail",
    "The evidence is larger than the server accepts.",
    "Split the pull request, or narrow `test_paths` in tdd.toml.",
)
VERSION_MISMATCH = Code(
    "version_mismatch",
    "fail",
    "The action and the server are versions of tddbot that do not understand each other.",
    "In .github/workflows/tddbot.yml, pin the action to the commit that the server runs.",
)
PROBES_CRASHED = Code(
    "probes_crashed",
    "fail",
    "The job stopped while it held the probes. The error is not shown, since it could quote one.",
    "Comment `/tdd advance --retry`. If it happens again, check that the tests run with no network.",
)
