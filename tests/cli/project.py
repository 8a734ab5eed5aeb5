"""A small clone to run `tddbot check` in, as its user would."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent
from typing import NamedTuple

from tests.runner.job.clones import git

_CACHE = TemporaryDirectory(prefix="tddbot-cache-")
PRICES = {
    "shop/__init__.py": "",
    "shop/prices.py": "def with_tax(cents):\n    return cents + cents // 10\n",
    "tests/test_prices.py": dedent("""\
        from shop import prices


        def test_tax():
            assert prices.with_tax(250) == 275
    """),
}
DISCOUNT_TEST = """
    from shop.discounts import halved


    def test_halved():
        assert halved(250) == 125
        assert halved(41) == 20
"""
DISCOUNT = {
    "shop/discounts.py": "def halved(cents):\n    return cents // 2\n",
    "tests/test_discounts.py": DISCOUNT_TEST,
}


class Checked(NamedTuple):
    exit_code: int
    envelope: dict

    @property
    def verdict(self):
        return self.envelope["result"]["verdict"]

    @property
    def findings(self):
        return {finding["code"]: finding for finding in reversed(self.envelope["result"]["findings"])}

    @property
    def stops(self):
        return {code for code, finding in self.findings.items() if finding["severity"] != "note"}

    @property
    def proofs(self):
        return {proof["proof"]: proof["status"] for proof in self.envelope["result"]["proofs"]}


class Project:
    """`main` holds the files given, and `pr` is checked out."""

    def __init__(self, folder: Path, files):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        git(folder, "init", "--quiet", "--initial-branch=main")
        self.commit(files)
        git(folder, "switch", "--quiet", "--create", "pr")

    def write(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(
                    content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
                )
        return self

    def commit(self, files):
        self.write(files).git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=Change")
        return self

    def git(self, *arguments):
        return git(self.folder, *arguments)

    def run(self, *arguments, inside=".", **variables):
        return tddbot(self.folder / inside, *arguments, **variables)

    def check(self, *arguments, inside=".", **variables):
        done = self.run("--json", *arguments, inside=inside, **variables)
        assert "Traceback" not in done.stderr, done.stderr
        return Checked(done.returncode, json.loads(done.stdout))


def tddbot(folder, *arguments, **variables):
    programs = Path(sys.executable).parent
    env = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "NODE_EXTRA"))
    }
    env |= {
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PATH": f"{programs}{os.pathsep}{env['PATH']}",
        "XDG_CACHE_HOME": _CACHE.name,
        "GOCACHE": env.get("GOCACHE") or str(Path("~/.cache/go-build").expanduser()),
        **variables,
    }
    return subprocess.run(
        [programs / "tddbot", "check", *arguments], cwd=folder, env=env, capture_output=True, text=True
    )
