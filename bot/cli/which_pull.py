"""Finding the pull request that a number, a URL or the current branch stands for."""

import re

from bot.cli.checkout import clone_root, git
from bot.cli.hosts import Address, address, token_for
from bot.github.client import Api, as_person
from bot.github.gate import pull_numbered, pulls_from, with_parent
from bot.github.payloads import PullRequest
from bot.rules.findings import UsageError
from bot.rules.status_problems import NO_PULL_REQUEST

_BY_URL = "Give the pull request's URL: tddbot status URL."


def find_pull(typed: str | None) -> tuple[Api, PullRequest]:
    if typed and not re.fullmatch(r"#?[0-9]{1,9}", typed):
        if not (where := address(typed)) or not where.number:
            raise _not_found("That is neither a pull request's number nor its URL.", _BY_URL)
        api = as_person(token_for(where.host), where.api_url)
        return api, _numbered(api, [where.repository], where.number)
    clone_root()
    branch = git("branch", "--show-current")
    settings = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    pushed_to = next(filter(None, (git("config", key) for key in settings)), "origin")
    api, remotes = _reachable([pushed_to, "origin", *git("remote").split()])
    # `gh pr checkout` leaves this where it cannot push to a fork.
    tracked = re.fullmatch(r"refs/pull/([0-9]+)/head", git("config", f"branch.{branch}.merge"))
    if number := typed.lstrip("#") if typed else tracked and tracked[1]:
        # In a fork, a number means a pull request of the repository that it came from.
        home = remotes.get("upstream") or remotes.get("origin") or next(iter(remotes.values()))
        homes = [each.full_name for each in reversed(with_parent(api, home.repository))]
        return api, _numbered(api, homes or [home.repository], int(number))
    return api, _of_branch(api, remotes, branch, pushed_to)


def _reachable(names: list[str]) -> tuple[Api, dict[str, Address]]:
    """The remotes on the first host that there is a token for. A branch's remote may be a bare URL."""
    found = {
        name: where for name in names if (where := address(git("remote", "get-url", "--", name) or name))
    }
    refusals = []
    for host, api_url in dict.fromkeys((where.host, where.api_url) for where in found.values()):
        try:
            api = as_person(token_for(host), api_url)
        except UsageError as error:
            refusals.append(error)
        else:
            return api, {name: where for name, where in found.items() if where.host == host}
    raise refusals[0] if refusals else _not_found("No remote of this clone is on GitHub.", _BY_URL)


def _numbered(api: Api, repositories: list[str], number: int) -> PullRequest:
    for repository in repositories:
        if pull := pull_numbered(api, repository, number):
            return pull
    message = f"{repositories[0]} has no pull request {number} that your token can see."
    raise _not_found(message, "Check the number, and that the token can read the repository.")


def _of_branch(api: Api, remotes: dict[str, Address], branch: str, pushed_to: str) -> PullRequest:
    if not branch:
        raise _not_found("HEAD is on no branch.", "Give the pull request's number: tddbot status NUMBER.")
    # Otherwise what a branch tracks may be only what it started from.
    if git("config", "push.default") == "upstream":
        branch = git("config", f"branch.{branch}.merge").removeprefix("refs/heads/") or branch
    holding = git("for-each-ref", "--points-at=HEAD", "--format=%(refname)", "refs/remotes").split()
    families = {name: with_parent(api, where.repository) for name, where in remotes.items()}
    bases = list(dict.fromkeys(each.full_name for family in families.values() for each in family))
    if not bases:
        message = f"Your token cannot see {next(iter(remotes.values())).repository}."
        raise _not_found(message, "Use a token that can read the repository.")
    for name, family in families.items():
        is_ours = name in (pushed_to, "origin") or f"refs/remotes/{name}/{branch}" in holding
        pulls = pulls_from(api, family[0], branch, bases) if family and is_ours else []
        if len(pulls) > 1:
            numbers = ", ".join(str(pull.number) for pull in pulls)
            raise _not_found(f"{branch} has several open pull requests: {numbers}.", _BY_URL)
        if pulls:
            return pulls[0]
    raise _not_found(f"{branch} has no open pull request.")


def _not_found(message: str, fix: str | None = None) -> UsageError:
    return UsageError(NO_PULL_REQUEST.finding(message, fix=fix))
