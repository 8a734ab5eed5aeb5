"""Fetching a job's commits into a bare repository, which the sandbox can at most read."""

import base64
import os
import re
import subprocess
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from bot.rules.findings import CannotJudge
from bot.rules.job_problems import FETCH_FAILED
from bot.rules.model import digest
from bot.runner.git import SUBMODULE
from bot.runner.job.log import log

_PAUSES = (1, 3)
_TIMEOUT_SECONDS = 1200
_MAX_SUBMODULES = 100


class _GitFailed(Exception):
    pass


@dataclass(frozen=True)
class _Git:
    folder: Path
    variables: Mapping[str, str]

    def __call__(self, *arguments: str) -> str:
        try:
            done = subprocess.run(
                ["git", f"--git-dir={self.folder}", *arguments],
                env=self.variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise _GitFailed(str(error)) from None
        if done.returncode:
            raise _GitFailed(done.stderr.decode(errors="replace")[-2000:])
        return os.fsdecode(done.stdout)

    def fetch(self, url: str, *refspecs: str) -> None:
        self("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--", url, *refspecs)


@dataclass(frozen=True)
class Remote:
    url: str
    token: str = field(repr=False)
    git_dir: Path
    environment: Mapping[str, str] = field(repr=False)

    def fetch(self, *revisions: str) -> list[str]:
        """Fetch commit ids or full refs, with their history and every tag, and return the commits."""
        git = self._git(with_token=True)
        names = [f"refs/tddbot/{digest(revision)}" for revision in revisions]
        refspecs = [f"+{revision}:{name}" for revision, name in zip(revisions, names, strict=True)]
        pauses = iter(_PAUSES)
        while True:
            try:
                git("init", "--bare", "--template=")
                # Builds often read their version from tags.
                git.fetch(self.url, *refspecs, "+refs/tags/*:refs/tags/*")
                break
            except _GitFailed as error:
                if (pause := next(pauses, None)) is None:
                    message = "The pull request's commits could not be fetched."
                    raise CannotJudge(FETCH_FAILED.finding(message, detail=str(error))) from None
                time.sleep(pause)
        # Checkouts happen outside the sandbox, so .gitattributes must not start a filter such as Git LFS.
        (self.git_dir / "info").mkdir(exist_ok=True)
        (self.git_dir / "info/attributes").write_text("* -filter\n")
        return git("rev-parse", *names).split()

    def fetch_submodules(self, commits: list[str], *, with_token: bool) -> None:
        """One that cannot be fetched stays an empty folder: the tests may not need it."""
        git = self._git(with_token)
        pending = [(self.url, commit) for commit in commits]
        seen: set[str] = set()
        while pending:
            parent_url, parent = pending.pop()
            for path, written, commit in _submodules(git, parent):
                if commit in seen or len(seen) >= _MAX_SUBMODULES:
                    continue
                seen.add(commit)
                try:
                    address = _address(written, parent_url)
                    git.fetch(address, f"{commit}:refs/tddbot/submodules/{commit}")
                    pending.append((address, commit))
                except (_GitFailed, ValueError) as error:
                    log(f"The submodule {path} stays empty: {error}")

    def _git(self, with_token: bool) -> _Git:
        token = self.token if with_token else None
        return _Git(self.git_dir, _git_variables(self.environment, urljoin(self.url, "/"), token))


def _git_variables(variables: Mapping[str, str], server: str, token: str | None) -> dict[str, str]:
    """The token travels in git's environment, so it is in no file and no command line."""
    kept = {name: value for name, value in variables.items() if name[:4] != "GIT_" or name[:8] == "GIT_SSL_"}
    kept |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": f"https:{urlsplit(server).scheme}"}
    settings = {"credential.helper": "", "core.askPass": ""}
    if token:
        login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        settings[f"http.{server}.extraHeader"] = f"Authorization: Basic {login}"
    for index, (key, value) in enumerate(settings.items()):
        kept |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return {**kept, "GIT_CONFIG_COUNT": str(len(settings))}


def _submodules(git: _Git, commit: str) -> Iterator[tuple[str, str, str]]:
    """The path, URL and commit of each."""
    try:
        listing = git("config", "--null", "--no-includes", f"--blob={commit}:.gitmodules", "--list")
    except _GitFailed:
        return
    settings = dict(entry.partition("\n")[::2] for entry in listing.split("\0"))
    urls = {
        path: settings.get(f"{key.removesuffix('.path')}.url", "")
        for key, path in settings.items()
        if key.endswith(".path")
    }
    for entry in git("ls-tree", "-r", "-z", commit).split("\0"):
        about, _, path = entry.partition("\t")
        if about.startswith(SUBMODULE) and urls.get(path):
            yield path, urls[path], about.split()[2]


def _address(written: str, parent_url: str) -> str:
    """Over HTTPS, since a job has no SSH key."""
    if written.startswith(("./", "../")):
        return urljoin(f"{parent_url}/", written)
    return re.sub(r"^(?:ssh://)?git@([\w.-]+)[:/]", r"https://\1/", written)
