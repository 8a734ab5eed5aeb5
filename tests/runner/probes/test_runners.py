"""A right and a wrong probe on each of the other runners, at the place that the brief offers."""

import pytest

from bot.runner.host import Installed, LocalHost
from bot.runner.probes.places import places
from bot.runner.probes.run import run_bundle
from tests.programs import needs
from tests.runner.probes.desk import NO_INSTALL, bundle_of, probe_job
from tests.runner.probes.scenes import change_of


def javascript(command, start, check):
    test = f'{start}const {{ tax }} = require("../tax.js");\ntest("tax", () => {check});\n'
    base = {"package.json": f'{{"scripts": {{"test": "{command}"}}}}', "test/tax.test.js": test}
    return base, {"tax.js": "exports.tax = (cents) => cents / 10;\n"}, test, NO_INSTALL


NODE = javascript(
    "node --test",
    'const test = require("node:test"), assert = require("assert");\n',
    "assert.equal(tax(250), 25)",
)
JEST = javascript("jest", "", "expect(tax(250)).toBe(25)")
VITEST = javascript("vitest --globals", "", "expect(tax(250)).toBe(25)")
GO = (
    {"go.mod": "module shop\ngo 1.21\n", "shop_test.go": "package shop\n"},
    {"shop.go": "package shop\nfunc Tax(cents int) int { return cents / 10 }\n"},
    'package shop_test\nimport ("testing"; "shop")\n'
    "func TestHeldOut(t *testing.T) {\n\tif shop.Tax(250) != 25 {\n\t\tt.Fail()\n\t}\n}\n",
    # The sandbox's cache is empty, and the standard library builds sooner if it is not optimised.
    NO_INSTALL
    + '[project.a]\nroot = "."\nadapter = "go"\nenv.GOFLAGS = "\'-gcflags=all=-N -l -dwarf=false\'"',
)
MANIFEST = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n'
CARGO = (
    {"Cargo.toml": MANIFEST, "src/lib.rs": "#[test]\nfn old() {}\n"},
    {"src/lib.rs": "pub fn tax(cents: u32) -> u32 {\n    cents / 10\n}\n"},
    "#[test]\nfn tenth() {\n    assert_eq!(shop::tax(250), 25);\n}\n",
    "",
)
EXEC = (
    {"checks/old.sh": "true\n"},
    {"tax.sh": "echo $(($1 / 10))\n"},
    '#!/bin/sh\ntest "$(sh tax.sh 250)" = 25\n',
    NO_INSTALL + '[project.a]\nroot = "."\nadapter = "exec"\ntest_paths = ["checks/*.sh"]',
)


def right_and_wrong(change, text):
    (place,) = places(change)
    return {place.path_for("0000000a"): text, place.path_for("0000000b"): text.replace("250", "990")}


@needs("bwrap")
@pytest.mark.parametrize(
    ("base", "head", "text", "toml"),
    [
        pytest.param(*NODE, marks=needs("node"), id="node"),
        pytest.param(*JEST, marks=needs("jest"), id="jest"),
        pytest.param(*VITEST, marks=needs("vitest"), id="vitest"),
        pytest.param(*GO, marks=needs("go"), id="go"),
        pytest.param(*CARGO, marks=needs("cargo"), id="cargo"),
        pytest.param(*EXEC, id="exec"),
    ],
)
def test_a_job_tells_a_right_probe_from_a_wrong_one(tmp_path, base, head, text, toml):
    probes = right_and_wrong(change_of(tmp_path, base, head, toml), text)

    job = probe_job(tmp_path, base, head, bundle_of(probes), toml)

    assert (job.statuses, job.outcome.can_fail) == (["passed", "failed failed"], True)


def test_a_bundle_runs_with_no_sandbox(tmp_path):
    base, head, text, toml = EXEC
    change = change_of(tmp_path, base, head, toml)
    bundle = bundle_of(right_and_wrong(change, text), admitted=False)

    found = run_bundle(change, LocalHost(Installed(tmp_path / "clone", [])), bundle)

    assert [(run.base, run.head) for run in found.runs] == [
        (("failed", "failed"), ("passed", "passed")),
        (("failed", "failed"), ("failed", "failed")),
    ]


@needs("node")
@pytest.mark.parametrize("text", ['require("node:test")("a", () => { A; });', "A;"], ids=["test", "script"])
def test_a_probe_with_no_expected_value_still_has_a_control(tmp_path, text):
    change = change_of(tmp_path, *NODE[:2])
    check = 'assert.ok(require("../tax.js").tax(10))'
    bundle = bundle_of({"test/a.test.js": 'const assert = require("assert");\n' + text.replace("A", check)})

    found = run_bundle(change, LocalHost(Installed(tmp_path / "clone", [])), bundle)

    assert (found.runs[0].head, found.can_fail) == (("passed",), True)


def test_a_probe_fails_on_a_base_that_has_no_test_runner(tmp_path):
    toml = '[project.a]\nroot = "."\nadapter = "pytest"\ntest_command = "sh runner.sh"'
    head = {"runner.sh": 'PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 exec python -m pytest "$@"'}
    change = change_of(tmp_path, {"runner.sh": "no-such-runner"}, head, toml)
    bundle = bundle_of({"test_a.py": "def test_a():\n    assert 1 + 1 == 2\n"}, admitted=False)

    (run,) = run_bundle(change, LocalHost(Installed(tmp_path / "clone", [])), bundle).runs

    assert (run.base, run.head) == (("failed", "failed"), ("passed", "passed"))
