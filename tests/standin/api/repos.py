"""A repository's branches, files, commits and people."""

import base64

from tests.standin import shapes
from tests.standin.api.administration import rules_on
from tests.standin.api.routing import route
from tests.standin.web import Refusal, Response

MAX_INLINE_BYTES = 1024 * 1024
MAX_COMPARED_COMMITS, MAX_COMPARED_FILES = 250, 300
_STANDINGS = {
    (False, False): "identical",
    (True, False): "ahead",
    (False, True): "behind",
    (True, True): "diverged",
}


def commit_at(repo, ref, status=404):
    sha = repo.branches.get(ref) or repo.git.resolve(ref)
    if sha is None:
        raise Refusal(status, f"No commit found for SHA: {ref}")
    return sha


def _commit(repo, sha):
    return shapes.commit(repo, repo.git.log("-1", sha)[0])


@route("repos/get", "GET ~")
def get_repository(call):
    return shapes.full_repository(call.repo)


@route("repos/get-branch", "GET ~/branches/{branch}", "contents=read")
def get_branch(call, branch):
    if branch not in call.repo.branches:
        raise Refusal(404, "Branch not found")
    checks = [{"context": name, "app_id": app} for name, app in call.repo.protected_checks.get(branch, ())]
    required = {"contexts": [each["context"] for each in checks], "checks": checks}
    return {
        "name": branch,
        "commit": _commit(call.repo, call.repo.branches[branch]),
        "protected": bool(checks),
        "protection": {"enabled": bool(checks), "required_status_checks": required},
    }


@route("repos/get-branch-rules", "GET ~/rules/branches/{branch}")
def get_branch_rules(call, branch):
    def rule(name, app):
        check = {"context": name} | ({"integration_id": app} if app else {})
        parameters = {"required_status_checks": [check], "strict_required_status_checks_policy": False}
        return {"type": "required_status_checks", "parameters": parameters}

    set_by_hand = [rule(*each) for each in call.repo.ruleset_checks.get(branch, ())]
    return call.page([*set_by_hand, *rules_on(call.repo, branch)])


@route("git/get-ref", "GET ~/git/ref/{ref}", "contents=read")
def get_ref(call, ref):
    sha = call.repo.git.text("show-ref", "--verify", "--hash", f"refs/{ref}", check=False)
    if not sha:
        raise Refusal
    return {"ref": f"refs/{ref}", "object": {"type": "commit", "sha": sha}}


@route("repos/get-content", "GET ~/contents/{path}", "contents=read")
def get_content(call, path):
    git, sha = call.repo.git, commit_at(call.repo, call.query.get("ref", call.repo.default_branch))
    content = git.read(sha, path)
    if content is None:
        if listing := _entries(git, sha, f"{path}/"):
            return listing
        raise Refusal
    if ".raw" in call.request.headers.get("Accept", ""):
        return Response(200, content, {"Content-Type": "application/vnd.github.raw"})
    inline = len(content) <= MAX_INLINE_BYTES
    encoded = base64.encodebytes(content).decode() if inline else ""
    return _entries(git, sha, path)[0] | {"encoding": "base64" if inline else "none", "content": encoded}


def _entries(git, sha, path):
    entries = []
    for line in filter(None, git.text("ls-tree", "-z", "--long", sha, "--", path).split("\0")):
        _, kind, blob, size, name = line.split(maxsplit=4)
        described = {"type": "file", "size": int(size)} if kind == "blob" else {"type": "dir", "size": 0}
        entries.append(described | {"name": name.rpartition("/")[2], "path": name, "sha": blob})
    return entries


@route("repos/get-commit", "GET ~/commits/{ref}", "contents=read")
def get_commit(call, ref):
    commit = _commit(call.repo, commit_at(call.repo, ref, 422))
    git = call.repo.git
    parent = commit["parents"][0]["sha"] if commit["parents"] else git.text("mktree")
    return commit | {"files": git.changes(parent, commit["sha"])[:MAX_COMPARED_FILES]}


@route("repos/compare-commits", "GET ~/compare/{base}...{head}", "contents=read")
def compare(call, base, head):
    repo = call.repo
    base, head = commit_at(repo, base), commit_at(repo, head)
    merge_base = repo.git.merge_base(base, head)
    if merge_base is None:
        raise Refusal(404, f"No common ancestor between {base} and {head}.")
    ahead, behind = repo.git.log(f"{base}..{head}"), repo.git.log(f"{head}..{base}")
    shown = call.page(ahead) if call.query else ahead[-MAX_COMPARED_COMMITS:]
    files = repo.git.changes(merge_base, head) if call.query.get("page", "1") == "1" else []
    return {
        "base_commit": _commit(repo, base),
        "merge_base_commit": _commit(repo, merge_base),
        "status": _STANDINGS[bool(ahead), bool(behind)],
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "commits": [shapes.commit(repo, each) for each in shown],
        "files": files[:MAX_COMPARED_FILES],
    }


@route("repos/list-activities", "GET ~/activity", "contents=read")
def list_activity(call):
    ref = call.query.get("ref")
    chosen = [each for each in call.repo.activity if ref is None or each["ref"] in (ref, f"refs/heads/{ref}")]
    return call.page_after("after", chosen[::-1])


@route(
    "repos/get-collaborator-permission-level", "GET ~/collaborators/{username}/permission", "metadata=read"
)
def get_permission(call, username):
    role = call.repo.role_of(username)
    permission = {"maintain": "write", "triage": "read"}.get(role, role)
    return {"permission": permission, "role_name": role, "user": shapes.collaborator(username, role)}


@route("repos/list-collaborators", "GET ~/collaborators", "metadata=read")
def list_collaborators(call):
    people = [shapes.collaborator(login, role) for login, role in call.repo.roles.items()]
    return call.page(
        [person for person in people if person["permissions"][call.query.get("permission", "pull")]]
    )


@route("users/get-by-username", "GET /users/{username}")
def get_user(call, username):
    return shapes.user(username) | {"user_view_type": "public"}
