"""Small repositories whose pull request edits one module for each case."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

from tests.corpus.build import apply, git

PYTHON = {
    "files": {"pyproject.toml": "[project]\nname = 'kit'\n", "kit/__init__.py": ""},
    "source": "kit/{name}.py",
    "tests": "tests/test_{name}.py",
    "test": "from kit import {name} as m\n\ndef test_it():\n    {test}\n",
}
JAVASCRIPT = {
    "files": {"package.json": '{"scripts": {"test": "node --test"}}'},
    "source": "src/{name}.{suffix}",
    "tests": "test/{name}.test.mjs",
    "test": "import test from 'node:test';\nimport assert from 'node:assert/strict';\n"
    "import * as m from '../{source}';\ntest('it', async () => {{ {test} }});\n",
}
VITEST = JAVASCRIPT | {
    "files": {"package.json": '{"scripts": {"test": "vitest"}}', ".gitignore": "node_modules\n"},
    "tests": "test/{name}.test.ts",
    "test": "import {{ expect, test }} from 'vitest';\n"
    "import * as m from '../{source}';\ntest('it', () => {{ {test} }});\n",
}


def load(language):
    return tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8"))


def build(repo, cases, layout=PYTHON):
    files, edits, added = dict(layout["files"]), [], {}
    for name, case in cases.items():
        source = layout["source"].format(name=name, suffix=case.get("suffix", "mjs"))
        tests = layout["tests"].format(name=name)
        files |= {source: case["code"], tests: layout["test"].format(name=name, source=source, **case)}
        edits += [(source, old, new) for old, new in case["edit"]]
        if not case["test"]:
            del files[tests]
            continue
        added[tests] = case.get("new_test", "")
    repo.mkdir()
    git(repo, "init", "-q", "-b", "main")
    for branch, commit in (("main", {"write": files}), ("pr", {"replace": edits, "append": added})):
        git(repo, "checkout", "-q", "-B", branch)
        apply(repo, commit)
        git(repo, "add", "-A")
        git(repo, "commit", "-q", "-m", branch)
    return repo


def stops(repo):
    """By module, the findings of `tddbot check` that stop the pull request."""
    tools = Path(sys.executable).parent
    env = {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", "XDG_CACHE_HOME": str(repo.parent / "cache")}
    command = [tools / "tddbot", "check", "--base", "main", "--head", "pr", "--json"]
    done = subprocess.run(command, cwd=repo, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode in (0, 1) and done.stdout, done.stdout + done.stderr
    found = {}
    for finding in json.loads(done.stdout)["result"]["findings"]:
        if finding["severity"] != "note":
            found.setdefault(Path(finding.get("path") or "").stem, []).append(finding)
    return found
