"""Each adapter in a job's sandbox, where it must judge as `tddbot check` does."""

import json

import pytest

from bot.rules.config import Config, Project
from bot.rules.referee.proofs.judge import judge
from bot.runner.adapters import adapter_named
from bot.runner.adapters.base import Request, Suite
from bot.runner.gather import gather
from bot.runner.git import Repository
from bot.runner.tree import Tree
from tests.programs import needs
from tests.runner.job.clones import git, host_for, write

pytestmark = needs("bwrap")

NO_INSTALL = '[bot]\ninstall = ""'
NODE = {
    "package.json": '{"scripts": {"test": "node --test"}}',
    "tax.js": "exports.tax = function tax(cents) {\n  return cents / 10;\n};\n",
    "tax.test.js": 'const assert = require("assert");\nconst { tax } = require("./tax");\n'
    'const test = require("node:test");\ntest("tenth", () => assert.equal(tax(250), 25));\n',
}
CARGO = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
    "src/lib.rs": "pub fn tax(cents: u32) -> u32 {\n    cents / 10\n}\n"
    "#[test]\nfn tenth() { assert_eq!(tax(250), 25); }\n",
}
GO = {
    "go.mod": "module shop\ngo 1.21\n",
    "shop_test.go": 'package shop\nimport "testing"\n'
    "func TestYes(t *testing.T) {}\nfunc TestNo(t *testing.T) { t.Fail() }\n",
}
PASSED = '<testsuite><testcase classname="Private" name="canary"/></testsuite>'


def scene(folder):
    clone = folder / "clone"
    return Repository(clone / ".git", folder / "work/scratch"), *git(clone, "rev-parse", "@~", "@").split()


def adapter_in(folder, files, toml=NO_INSTALL, **settings):
    host = host_for(folder, files, toml=toml)
    repository, _, head = scene(folder)
    tree = Tree(repository, host, "head", head, files, lambda _: False)
    return adapter_named(settings["adapter"])(Suite("", Project(**{"root": ".", **settings})), tree)


@pytest.mark.parametrize(
    ("base", "edits", "stops"),
    [
        pytest.param(NODE, {"/ 10": "/ 5", "25)": "50)"}, set(), marks=needs("node", "npm"), id="node"),
        pytest.param(
            NODE,
            {"  return": "  if (cents > 900) return 0;\n  return"},
            {"behaviour_differs"},
            marks=needs("node", "npm"),
            id="old against new",
        ),
        pytest.param(
            CARGO, {"#[test]": "#[test]\n#[ignore]"}, {"test_silenced"}, marks=needs("cargo"), id="cargo"
        ),
    ],
)
def test_a_pull_request_is_installed_and_judged(tmp_path, base, edits, stops):
    head = base
    for old, new in edits.items():
        head = {path: text.replace(old, new) for path, text in head.items()}
    host = host_for(tmp_path, base, head)

    judgement = judge(gather(*scene(tmp_path), Config(), host), Config())

    assert {found.code for found in judgement.findings if found.severity != "note"} == stops


@needs("go")
def test_go_reports_its_tests(tmp_path):
    # The sandbox's cache is empty, and the standard library builds sooner if it is not optimised.
    adapter = adapter_in(tmp_path, GO, adapter="go", env={"GOFLAGS": "'-gcflags=all=-N -l -dwarf=false'"})

    run = adapter.run(Request(300))

    assert {test.names[0]: run.passed(test) for test in run.results} == {"TestYes": True, "TestNo": False}


@pytest.mark.parametrize(
    "command",
    [
        "ln -s {private}/report.xml report.xml",
        "cd ..; mv app moved; ln -s {private} app",
        'for run in ../../../run-*; do mv "$run" moved; ln -s {private} "$run"; done; exit 1',
    ],
    ids=["report", "project", "run"],
)
def test_reports_are_not_read_through_a_planted_link(tmp_path, command):
    private = write(tmp_path / "private", {"report.xml": PASSED, "output": "canary"})
    settings = {"root": "app", "adapter": "junit", "test_command": command.format(private=private)}

    run = adapter_in(tmp_path, {"app/TaxTest.java": ""}, **settings).run(Request(60))

    assert (run.results, run.output, run.complete) == ({}, "", False)


def test_packages_are_not_listed_through_a_planted_link(tmp_path):
    private = write(tmp_path / "private", {"canary": ""})
    toml = f"[bot]\ninstall = {json.dumps(f'ln -s {private} node_modules')}"

    adapter = adapter_in(tmp_path, NODE, toml, adapter="node")

    assert not (adapter.folder / "node_modules").is_dir()
