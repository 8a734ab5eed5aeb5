"""Why `tddbot status` has no verdict to show."""

from bot.rules.findings import Code

NO_PULL_REQUEST = Code(
    "no_pull_request",
    "fail",
    "The pull request was not found.",
    "Push the branch and open one, or give its URL: tddbot status URL.",
)
NO_ACCESS = Code(
    "no_access",
    "fail",
    "There is no token for the host, or GitHub refuses it.",
    "Run `gh auth login`, or use a token that can read the repository's contents, checks and pull requests.",
)
APP_UNKNOWN = Code(
    "app_unknown",
    "fail",
    "Nothing says which App's check to believe.",
    "Require the check `tdd` in a ruleset with your App as its source, or pass --app ID, "
    'or put app = "SLUG" under [bot] in the default branch\'s tdd.toml.',
)
NO_ENVELOPE = Code(
    "no_envelope",
    "fail",
    "The App's check holds no verdict for this pull request's head.",
    "Push a commit or comment /tdd advance, then run tddbot status --wait.",
)
GITHUB_UNAVAILABLE = Code("github_unavailable", "fail", "GitHub did not answer.", "Try again in a minute.")
