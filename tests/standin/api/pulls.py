"""Reading pull requests and issues."""

from tests.standin import shapes
from tests.standin.api.routing import route
from tests.standin.web import Refusal

MAX_COMMITS, MAX_FILES = 250, 3000
_ONLY_WHEN_ASKED_FOR_ONE = {"merged", "comments", "commits", "changed_files", "additions", "deletions"}


def pull_numbered(repo, number):
    if not 1 <= int(number) <= len(repo.pulls):
        raise Refusal
    return repo.pulls[int(number) - 1]


def conversation_numbered(repo, number):
    return repo.issues.get(int(number)) or pull_numbered(repo, number)


def _listed(call, pulls):
    described = map(shapes.pull_request, call.page(pulls))
    return [{name: each[name] for name in each if name not in _ONLY_WHEN_ASKED_FOR_ONE} for each in described]


@route("pulls/get", "GET ~/pulls/{pull_number}", "pull_requests=read contents=read")
def get_pull(call, pull_number):
    return shapes.pull_request(pull_numbered(call.repo, pull_number))


@route("issues/get", "GET ~/issues/{issue_number}", "issues=read")
def get_issue(call, issue_number):
    return shapes.issue(conversation_numbered(call.repo, issue_number))


@route("pulls/list", "GET ~/pulls", "pull_requests=read")
def list_pulls(call):
    query = call.query
    pulls = [
        pull
        for pull in call.repo.pulls
        if query.get("state", "open") in ("all", pull.state)
        and query.get("base") in (None, pull.base)
        and query.get("head") in (None, f"{pull.head_repo.owner}:{pull.branch}")
    ]
    by_update = query.get("sort") == "updated"
    if by_update:
        pulls.sort(key=lambda pull: pull.updated_at)
    descending = query.get("direction", "asc" if by_update else "desc") == "desc"
    return _listed(call, pulls[::-1] if descending else pulls)


@route(
    "repos/list-pull-requests-associated-with-commit",
    "GET ~/commits/{commit_sha}/pulls",
    "pull_requests=read",
)
def list_pulls_for_commit(call, commit_sha):
    """GitHub looks in the repository that the commit was pushed to, so an open one from a fork is missed."""
    repo = call.repo
    pulls = [
        pull for pull in repo.pulls if pull.merge_commit or (pull.state == "open" and pull.head_repo is repo)
    ]
    return _listed(
        call,
        [
            pull
            for pull in pulls
            if commit_sha in (pull.merge_commit, *(each["sha"] for each in pull.commits))
        ],
    )


@route("pulls/list-commits", "GET ~/pulls/{pull_number}/commits", "pull_requests=read")
def list_commits(call, pull_number):
    commits = pull_numbered(call.repo, pull_number).commits[:MAX_COMMITS]
    return [shapes.commit(call.repo, each) for each in call.page(commits)]


@route("pulls/list-files", "GET ~/pulls/{pull_number}/files", "pull_requests=read")
def list_files(call, pull_number):
    return call.page(pull_numbered(call.repo, pull_number).files[:MAX_FILES])
