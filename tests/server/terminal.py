"""Running `tddbot` in this process, in a clone of one of the stand-in's repositories."""

import os
import subprocess

from bot.cli.commands import app as tddbot
from tests.standin.access import PersonalGrant


class Terminal:
    def __init__(self, repo, folder, monkeypatch, capsys):
        self._repo, self._patch, self._capsys = repo, monkeypatch, capsys
        for name in [name for name in os.environ if name.startswith(("GH_", "GITHUB_", "TDDBOT_"))]:
            monkeypatch.delenv(name)
        subprocess.run(["git", "clone", "--quiet", repo.git.folder, folder], check=True)
        monkeypatch.chdir(folder)
        subprocess.run(["git", "remote", "set-url", "origin", repo.clone_url], check=True)
        self.sign_in("olivia")

    def sign_in(self, login):
        github, reads = self._repo.github, ("metadata", "contents", "checks", "pull_requests", "actions")
        grant = PersonalGrant(login, dict.fromkeys(reads, "read") | {"administration": "write"})
        self._patch.setenv("GH_HOST", github.origin.removeprefix("http://"))
        self._patch.setenv("GH_ENTERPRISE_TOKEN", github.tokens.issue(grant))

    def run(self, *argv, typed=None):
        """The exit code, and all that it printed. With `typed` answers, there is a terminal."""
        answers, code = iter(typed or ()), 0
        self._capsys.readouterr()
        self._patch.setattr("sys.stdin.isatty", lambda: typed is not None)
        self._patch.setattr("builtins.input", lambda question: print(question) or next(answers))
        try:
            tddbot(argv)
        except SystemExit as exited:
            code = exited.code
        return code, "".join(self._capsys.readouterr())
