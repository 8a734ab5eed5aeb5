"""What has happened on a branch since one of its commits."""

from itertools import islice
from urllib.parse import quote

from bot.github.client import Refused
from bot.github.repository import Repo

MAX_COMMITS = 2000
_MAX_LISTED_FILES = 300


def holds(repo: Repo, branch: str, commit: str) -> bool:
    try:
        return not repo.api.get(
            f"{repo.path}/compare/{commit}...{quote(f'refs/heads/{branch}')}", per_page=1
        )["behind_by"]
    except Refused as refusal:
        if refusal.not_found:
            return False
        raise


def first_parents(repo: Repo, since: str, tip: str) -> list[str] | None:
    """Oldest first, and without `since`. None if the tip does not come from it, or not within the limit."""
    listed = list(islice(repo.api.each(f"{repo.path}/compare/{since}...{tip}", "commits"), MAX_COMMITS))
    parents = {each["sha"]: [parent["sha"] for parent in each["parents"]] for each in listed}
    chain, commit = [], tip
    while parents.get(commit):
        chain.append(commit)
        commit = parents[commit][0]
    return chain[::-1] if chain and any(since in each for each in parents.values()) else None


def paths_changed(repo: Repo, since: str, tip: str) -> list[str] | None:
    """None if GitHub does not list them all."""
    files = repo.api.get(f"{repo.path}/compare/{since}...{tip}", per_page=1)["files"]
    paths = [file[key] for file in files for key in ("filename", "previous_filename") if file.get(key)]
    return paths if len(files) < _MAX_LISTED_FILES else None


def parent_of(repo: Repo, commit: str) -> str:
    return str(repo.api.get(f"{repo.path}/commits/{commit}", per_page=1)["parents"][0]["sha"])


def merged_as(repo: Repo, commit: str) -> int | None:
    """The pull request that brought a commit."""
    pulls = repo.api.each(f"{repo.path}/commits/{commit}/pulls")
    return next((each["number"] for each in pulls if each.get("merged_at")), None)
