"""Writing to one repository: commits, branches and pull requests. Nothing here forces a branch."""

import base64
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from bot.github.client import Refused
from bot.github.repository import Repo

_MAX_LISTED_FILES = 3000
_CLASHES = (HTTPStatus.CONFLICT, HTTPStatus.UNPROCESSABLE_ENTITY)


def make_commit(repo: Repo, parent: str, message: str, files: Mapping[str, tuple[bytes, bool] | None]) -> str:
    """A file is its bytes and whether it is executable, or None to remove it. No branch moves."""
    tree = repo.tree(parent)
    if files:
        entries = [_entry(repo, path, file) for path, file in files.items()]
        tree = _create(repo, "git/trees", base_tree=tree, tree=entries)["sha"]
    return _commit(repo, parent, tree, message)


def make_revert(repo: Repo, parent: str, to: str, message: str) -> str:
    """A new commit on `parent` with the tree of `to`."""
    return _commit(repo, parent, repo.tree(to), message)


def move_branch(repo: Repo, branch: str, commit: str) -> bool:
    """Fast-forward the branch. False if it has gained commits that `commit` lacks."""
    try:
        repo.api.write("PATCH", f"{repo.path}/git/refs/{_ref(branch)}", {"sha": commit, "force": False})
    except Refused as refusal:
        # A protected branch is refused with the same status, and GitHub does not document the words.
        tip = tip_of(repo, branch) if refusal.status in _CLASHES else None
        if tip == commit:
            return True
        if tip and not holds(repo, commit, tip):
            return False
        raise
    return True


def holds(repo: Repo, head: str, commit: str) -> bool:
    return not repo.api.get(f"{repo.path}/compare/{commit}...{head}", per_page=1)["behind_by"]


def tip_of(repo: Repo, branch: str) -> str | None:
    try:
        return str(repo.api.get(f"{repo.path}/git/ref/{_ref(branch)}")["object"]["sha"])
    except Refused as refusal:
        if refusal.not_found:
            return None
        raise


def open_pull(repo: Repo, branch: str, commit: Callable[[], str], base: str, title: str, body: str) -> int:
    """Safe to repeat. `commit` makes the branch's first commit, and is called only if there is no branch."""
    if number := _open_pull_of(repo, branch):
        return number
    # An earlier call whose reply was lost may land at any moment, so look again after a refusal.
    if tip_of(repo, branch) is None:
        first = commit()
        try:
            _create(repo, "git/refs", ref=f"refs/heads/{branch}", sha=first)
        except Refused:
            if tip_of(repo, branch) is None:
                raise
    try:
        return int(
            _create(repo, "pulls", head=_head(repo, branch), base=base, title=title, body=body)["number"]
        )
    except Refused:
        if number := _open_pull_of(repo, branch):
            return number
        raise


def changed_paths(repo: Repo, number: int) -> list[str]:
    """Removed files are among them, and so are both names of a renamed one."""
    path = f"{repo.path}/pulls/{number}/files"
    files = list(repo.api.each(path))
    if len(files) >= _MAX_LISTED_FILES:
        reason = f"GitHub lists only {_MAX_LISTED_FILES:,} of a pull request's files. Split the pull request."
        raise Refused(HTTPStatus.UNPROCESSABLE_ENTITY, reason, path)
    return sorted({file[key] for file in files for key in ("filename", "previous_filename") if file.get(key)})


def _entry(repo: Repo, path: str, file: tuple[bytes, bool] | None) -> dict[str, str | None]:
    entry: dict[str, str | None] = {
        "path": path,
        "type": "blob",
        "mode": "100755" if file and file[1] else "100644",
    }
    if file is None:
        return entry | {"sha": None}
    # Text travels inside the tree, which saves a call for each file.
    if b"\0" not in file[0]:
        with suppress(UnicodeDecodeError):
            return entry | {"content": file[0].decode()}
    blob = {"content": base64.b64encode(file[0]).decode(), "encoding": "base64"}
    # Not paced, or a commit of more such files than a minute allows would start over for ever.
    return entry | {"sha": repo.api.request("POST", f"{repo.path}/git/blobs", blob).json()["sha"]}


def _commit(repo: Repo, parent: str, tree: str, message: str) -> str:
    # With no author given, GitHub names the App and signs the commit.
    return str(_create(repo, "git/commits", message=message, tree=tree, parents=[parent])["sha"])


def _open_pull_of(repo: Repo, branch: str) -> int | None:
    for pull in repo.api.each(f"{repo.path}/pulls", head=_head(repo, branch), state="open"):
        # The filter names only the owner, who may have a fork with such a branch.
        if pull["head"]["ref"] == branch and (pull["head"]["repo"] or {}).get("id") == repo.home.id:
            return int(pull["number"])
    return None


def _create(repo: Repo, kind: str, **body: object) -> Any:
    return repo.api.write("POST", f"{repo.path}/{kind}", body).json()


def _head(repo: Repo, branch: str) -> str:
    return f"{repo.home.name.partition('/')[0]}:{branch}"


def _ref(branch: str) -> str:
    """One segment of a URL, so that no name can lead to another route."""
    return quote(f"heads/{branch}", safe="")
