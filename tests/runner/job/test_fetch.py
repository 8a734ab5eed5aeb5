"""Fetching from the GitHub stand-in, and checking out what was fetched."""

import os

import pytest

from bot.rules.findings import CannotJudge
from bot.runner.git import Repository
from bot.runner.job import fetch
from bot.runner.job.fetch import Remote
from bot.runner.job.host import SandboxHost
from bot.runner.job.sandbox import Sandbox
from bot.runner.job.variables import Variables
from tests.programs import needs
from tests.runner.job.clones import order_for, write
from tests.standin.access import Grant


def remote_of(repo, folder, token=None):
    token = token or repo.github.tokens.issue(Grant("github-actions[bot]", {"contents": "read"}))
    return Remote(repo.clone_url, token, folder / "git", os.environ)


def with_submodule(repo, path, other):
    """Commit a submodule at the tip of another repository."""
    parent = repo.push({".gitmodules": f'[submodule "it"]\npath = {path}\nurl = ../{other.name}.git\n'})
    entries = f"{repo.git.text('ls-tree', parent)}\n160000 commit {other.branches['main']}\t{path}\n"
    tree = repo.git.text("mktree", stdin=entries.encode())
    person = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
    commit = repo.git.text(*person, "commit-tree", tree, "-p", parent, "-m", "Add a submodule")
    repo.move_branch("main", commit)
    return commit


def test_commits_branches_and_tags_arrive_and_the_token_is_in_no_file(github, tmp_path):
    repo = github.create_repo("acme/shop", {"shop.py": ""}, installed=False)
    repo.git.run("tag", "v1", "main")
    pr = repo.open_pull({"shop.py": "# New"}, fork=True, by="stranger")
    remote = remote_of(repo, tmp_path)

    assert remote.fetch(pr.head, "refs/heads/main") == [pr.head, repo.branches["main"]]

    assert Repository(remote.git_dir, write(tmp_path / "scratch", {})).text("tag") == "v1"
    stored = b"".join(path.read_bytes() for path in remote.git_dir.rglob("*") if path.is_file())
    assert remote.token.encode() not in stored
    assert b"Authorization" not in stored


def test_a_fetch_that_is_refused_says_why(github, tmp_path, monkeypatch):
    monkeypatch.setattr(fetch, "_PAUSES", (0,))
    repo = github.create_repo("acme/shop", {"shop.py": ""}, installed=False)

    with pytest.raises(CannotJudge) as failure:
        remote_of(repo, tmp_path, "expired").fetch(repo.branches["main"])

    assert failure.value.finding.code == "fetch_failed"
    assert "fatal" in failure.value.finding.detail


def test_a_repository_cannot_start_the_runners_git_filters(github, tmp_path, monkeypatch):
    write(tmp_path, {"gitconfig": f'[filter "lfs"]\nsmudge = touch {tmp_path}/canary\nrequired = true\n'})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    repo = github.create_repo(
        "acme/shop", {".gitattributes": "* filter=lfs", "big": "pointer"}, installed=False
    )
    remote = remote_of(repo, tmp_path)
    [commit] = remote.fetch("refs/heads/main")

    Repository(remote.git_dir, write(tmp_path / "scratch", {})).checkout(commit, tmp_path / "checkout")

    assert (tmp_path / "checkout/big").read_text() == "pointer"
    assert not (tmp_path / "canary").exists()


@needs("bwrap")
@pytest.mark.parametrize("with_token", [True, False])
def test_private_submodules_are_checked_out_only_with_the_token(github, tmp_path, with_token):
    rates, tax, shop = (
        github.create_repo(f"acme/{name}", {name: ""}, installed=False) for name in ("rates", "tax", "shop")
    )
    with_submodule(tax, "inner", rates)
    commit = with_submodule(shop, "vendor", tax)
    remote = remote_of(shop, tmp_path)
    remote.fetch(commit)
    remote.fetch_submodules([commit], with_token=with_token)
    repository = Repository(remote.git_dir, write(tmp_path / "scratch", {}))
    sandbox = Sandbox.open(os.environ, tmp_path)

    installed = SandboxHost(
        sandbox, repository, order_for(commit, commit), Variables(), "shop", []
    ).installed("base")

    assert (installed.folder.name, installed.untracked) == ("shop", ["vendor/"])
    assert (installed.folder / "vendor/inner/rates").exists() == with_token
