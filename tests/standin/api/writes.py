"""Making blobs, trees, commits, branches and pull requests."""

import base64

from tests.standin import shapes
from tests.standin.api.routing import invalid, route
from tests.standin.web import Refusal, Response

WRITE = "contents=write"
MAX_TITLE, MAX_BODY = 256, 65_536


def _object(call, sha, kind):
    if call.repo.git.kind_of(sha) != kind:
        raise Refusal(422, f"{kind.capitalize()} SHA does not exist or is not a {kind} object")
    return sha


def _guard_workflows(call, paths):
    if any(path.startswith(".github/workflows/") for path in paths) and not call.grant.allows(
        "workflows", "write"
    ):
        raise Refusal(403, "Resource not accessible by integration")


@route("git/create-blob", "POST ~/git/blobs", WRITE)
def create_blob(call):
    content = call.body["content"]
    raw = base64.b64decode(content) if call.body.get("encoding") == "base64" else content.encode()
    return Response(201, {"sha": call.repo.git.write_blob(raw)})


@route("git/create-tree", "POST ~/git/trees", WRITE)
def create_tree(call):
    git, entries = call.repo.git, []
    base = _object(call, call.body["base_tree"], "tree") if "base_tree" in call.body else git.text("mktree")
    if not call.body["tree"]:
        raise Refusal(422, "Invalid tree info")
    _guard_workflows(call, [entry["path"] for entry in call.body["tree"]])
    for entry in call.body["tree"]:
        path = entry["path"]
        if {"", ".", "..", ".git"} & set(path.split("/")):
            raise Refusal(422, "tree.path contains a malformed path component")
        if ("sha" in entry) == ("content" in entry):
            raise Refusal(422, "Must supply either tree.sha or tree.content")
        if "content" in entry:
            sha = git.write_blob(entry["content"].encode())
        elif (sha := entry["sha"]) is not None:
            _object(call, sha, "blob")
        elif git.read(base, path) is None:
            raise Refusal(422, "GitRPC::BadObjectState")
        entries.append((path, entry["mode"], sha))
    return Response(201, {"sha": git.write_tree(base, entries)})


@route("git/create-commit", "POST ~/git/commits", WRITE)
def create_commit(call):
    git, tree = call.repo.git, _object(call, call.body["tree"], "tree")
    parents = [_object(call, parent, "commit") for parent in call.body.get("parents", ())]
    sha = git.write_commit(tree, parents, call.body["message"], call.grant.login)
    commit = shapes.commit(call.repo, git.log("-1", sha)[0])
    return Response(201, commit["commit"] | {name: commit[name] for name in ("sha", "html_url", "parents")})


@route("git/create-ref", "POST ~/git/refs", WRITE)
def create_ref(call):
    repo, ref = call.repo, call.body["ref"]
    branch = ref.removeprefix("refs/heads/")
    if branch == ref or repo.git.run("check-ref-format", ref, check=False) is None:
        raise Refusal(422, f"{ref} is not a valid ref name.")
    if branch in repo.branches:
        raise Refusal(422, "Reference already exists")
    if any(name.startswith(f"{branch}/") or branch.startswith(f"{name}/") for name in repo.branches):
        raise Refusal(422, "Reference update failed")
    return Response(201, _move(call, branch, _object(call, call.body["sha"], "commit")))


@route("git/update-ref", "PATCH ~/git/refs/{ref}", WRITE)
def update_ref(call, ref):
    repo, branch = call.repo, ref.removeprefix("heads/")
    if branch == ref or branch not in repo.branches:
        raise Refusal(422, "Reference does not exist")
    tip, sha = repo.branches[branch], _object(call, call.body["sha"], "commit")
    if not call.body.get("force") and repo.git.merge_base(tip, sha) != tip:
        raise Refusal(422, "Update is not a fast forward")
    _guard_workflows(call, [file["filename"] for file in repo.git.changes(tip, sha)])
    return _move(call, branch, sha)


def _move(call, branch, sha):
    repo = call.repo
    if branch in repo.locked_branches:
        raise Refusal(422, "Changes must be made through a pull request.")
    if repo.branches.get(branch) != sha:
        is_new = not repo.git.text("branch", "--contains", sha)
        repo.move_branch(branch, sha, call.grant.login, is_new)
    return {"ref": f"refs/heads/{branch}", "object": {"type": "commit", "sha": sha}}


@route("pulls/create", "POST ~/pulls", "pull_requests=write")
def create_pull(call):
    repo, base, title, body = call.repo, call.body["base"], call.body.get("title"), call.body.get("body")
    branch = call.body["head"].removeprefix(f"{repo.owner}:")
    for side, name in (("base", base), ("head", branch)):
        if name not in repo.branches:
            raise invalid("PullRequest", side, f"{side} is invalid")
    if not title or len(title) > MAX_TITLE or len(body or "") > MAX_BODY:
        raise invalid("Issue", "title", "The title is blank, or the title or the body is too long")
    if any((pull.head_repo, pull.branch, pull.base) == (repo, branch, base) for pull in repo.open_pulls):
        raise invalid("PullRequest", "head", f"A pull request already exists for {repo.owner}:{branch}.")
    if not repo.git.log(f"{repo.branches[base]}..{repo.branches[branch]}"):
        raise invalid("PullRequest", "head", f"No commits between {base} and {branch}")
    draft = call.body.get("draft", False)
    pull = repo.open_pull(None, title, by=call.grant.login, branch=branch, base=base, draft=draft, body=body)
    return Response(201, shapes.pull_request(pull))
