"""`node --test`, and what the JavaScript adapters share."""

import json

import pytest

from bot.rules.findings import CannotJudge
from bot.runner.adapters.javascript.detection import runner_of
from bot.runner.adapters.node import Node
from bot.runner.syntax import parse
from tests.cli.project import Project
from tests.programs import needs
from tests.runner.adapters.benches import Bench, outcomes

pytestmark = needs("node")

HEAD = 'const { before, describe, it, test } = require("node:test"), assert = require("node:assert");\n'
PASSES = HEAD + 'test("passes", () => {});\n'


def package(script=None, **more):
    return json.dumps({"scripts": {"test": script} if script else {}, **more})


def test_reports_every_kind_of_test(tmp_path):
    tests = """
        describe("outer", () => {
          it("passes", () => {});
          it("passes", () => assert.equal(1, 2));
          it("calls what is not there", () => assert.nothing());
          it("throws", () => JSON.parse("{"));
          it("is to do", { todo: true }, () => assert.fail());
          for (const n of [1, 2]) it(`row ${n}`, () => assert.equal(n, 1));
        });
        describe.skip("skipped", () => { it("inner", () => {}); });
        describe("hook", () => { before(() => JSON.parse("{")); it("inner", () => {}); });
        test("parent", async (t) => { await t.test("child", (t) => t.skip()); });
        require("./shared.js")();
    """
    files = {
        "a.test.js": HEAD + tests,
        "shared.js": HEAD + 'module.exports = () => test("shared", () => {});',
        "b.test.mjs": 'import { gone } from "node:fs";',
        "c.test.js": 'require("node:assert").ok(1);\nconst assert = require("assert");\nassert(Date.now());',
        "test/helper.js": "exports.one = 1;",
    }

    run = Bench(tmp_path, "node", files).run()

    assert run.complete
    assert outcomes(run) == {
        "a.test.js::outer::passes": "passed",
        "a.test.js::outer::passes (#2)": "assertion",
        "a.test.js::outer::calls what is not there": "missing",
        "a.test.js::outer::throws": "error",
        "a.test.js::outer::is to do": "skipped",
        "a.test.js::outer::row ${n}[row 1]": "passed",
        "a.test.js::outer::row ${n}[row 2]": "assertion",
        "a.test.js::skipped::inner": "skipped",
        "a.test.js::hook::inner": "setup",
        "a.test.js::parent[child]": "skipped",
        "a.test.js::parent": "passed",
        "a.test.js::shared": "passed",
        "b.test.mjs": "missing",
        "c.test.js::whole file": "passed",
    }


def test_a_selection_runs_nothing_else(tmp_path):
    mark = 'require("fs").writeFileSync("ran", "")'
    files = {
        "a.test.js": HEAD + f'describe("d", () => {{ it("a (b)", () => {{}}); it("c", () => {mark}); }});',
        "b.test.js": mark,
        "c.spec.js": PASSES,
    }
    bench = Bench(tmp_path, "node", files)

    for tests in (["a.test.js::d::a (b)", "c.spec.js::passes"], ["a.test.js::d::a (b)"]):
        run = bench.run(*tests)

        assert (outcomes(run), run.complete) == ({"a.test.js::d::a (b)": "passed"}, True)
        assert not (bench.tree.folder / "ran").exists()


@pytest.mark.parametrize("code", ["process.exit(0)", "process.reallyExit(1)", "{ for (;;); }"])
def test_a_test_that_ends_the_run_is_named(tmp_path, code):
    files = {"a.test.js": PASSES + f'test("ends", () => {code});\ntest("later", () => {{}});'}

    run = Bench(tmp_path, "node", files).run(timeout=5 if "for" in code else 60)

    assert (run.complete, str(run.last_started)) == (False, "a.test.js::ends")


def test_a_file_that_exits_before_its_tests_is_incomplete(tmp_path):
    assert not Bench(tmp_path, "node", {"a.test.js": "process.exit(0);\n" + PASSES}).run().complete


@needs("tsx")
def test_follows_the_projects_script(tmp_path):
    scripts = {
        "test": "eslint . && npm run unit -- checks/*.ts && exit 1",
        "unit": "MODE='a b' NODE_OPTIONS=--no-warnings c8 -r text tsx --test --test-reporter dot",
    }
    test = 'import { test } from "node:test";\ntest(process.env.MODE as string, () => {});'
    files = {"package.json": json.dumps({"scripts": scripts}), "checks/one.ts": test, "b.test.js": PASSES}
    bench = Bench(tmp_path, "node", files)

    assert outcomes(bench.run()) == {"checks/one.ts::${process.env.MODEasstring}[a b]": "passed"}
    assert bench.run("checks/one.ts").results == bench.run().results


def test_built_tests_go_by_their_source(tmp_path):
    script = {"pretest": "npm run build", "build": "sh build", "test": "node --test dist/*.test.js"}
    files = {
        "package.json": json.dumps({"scripts": script}),
        "build": "mkdir -p dist && cp src/a.test.ts dist/a.test.js",
        "src/a.test.ts": PASSES,
    }
    bench = Bench(tmp_path, "node", files, lambda project: project.write({"dist/old.test.js": PASSES}))

    assert (
        outcomes(bench.run()) == outcomes(bench.run("src/a.test.ts")) == {"src/a.test.ts::passes": "passed"}
    )


def test_a_declared_command_may_hide_the_runner(tmp_path):
    files = {"run": "node --test a.js", "a.js": PASSES}

    assert outcomes(Bench(tmp_path, "node", files, test_command="sh run").run()) == {"a.js::passes": "passed"}


def test_a_missing_program_cannot_be_judged(tmp_path):
    with pytest.raises(CannotJudge, match="not installed"):
        Bench(tmp_path, "node", {"a.test.js": PASSES}, test_command="./absent").run()


def test_probes_are_seen_in_a_program_that_a_test_starts(tmp_path):
    test = HEAD + 'test("runs", () => { require("child_process").execSync("node cli.js"); });'
    bench = Bench(tmp_path, "node", {"a.test.js": test, "cli.js": ""})

    run = bench.run(overlay={"cli.js": parse("cli.js", b"").language.probe(7).encode()})

    assert {probe: set(map(str, tests)) for probe, tests in run.reached.items()} == {7: {"a.test.js"}}


@pytest.mark.parametrize(
    "name", ["node", pytest.param("jest", marks=needs("jest")), pytest.param("vitest", marks=needs("vitest"))]
)
def test_a_disguise_hides_the_runner(tmp_path, name):
    imports = {"node": HEAD, "jest": "", "vitest": 'import { test } from "vitest";'}[name]
    test = """
        const signs = Object.keys(process.env).filter((name) => /^(NODE_TEST|JEST|VITEST)/.test(name));
        const mode = process.env.NODE_ENV === "test";
        test("sees", () => { throw new Error(signs.length || mode ? "some" : "none"); });
    """
    bench = Bench(tmp_path, name, {"package.json": "{}", "a.test.js": imports + test})

    runs = [bench.run(disguised=disguised) for disguised in (False, True)]

    assert [run.failure(test).message for run in runs for test in run.results] == [
        "Error: some",
        "Error: none",
    ]


def test_a_workspace_is_tested_with_the_scratch_trees_members(tmp_path):
    uses = HEAD + 'test("adds", () => assert.equal(require("@shop/sum")(2, require("three")), 5));'
    files = {
        ".gitignore": "node_modules\n",
        "package.json": package("npm test --workspaces", workspaces=["packages/*"]),
        "packages/sum/package.json": package("node --test", name="@shop/sum"),
        "packages/sum/index.js": "module.exports = (a, b) => a - b;\n",
        "packages/sum/sum.test.js": PASSES,
        "packages/app/package.json": package("node --test"),
        "packages/app/app.test.js": PASSES,
    }
    project = Project(tmp_path, files)
    project.write({"node_modules/three/index.js": "module.exports = 3;"})
    (tmp_path / "node_modules/@shop").mkdir()
    (tmp_path / "node_modules/@shop/sum").symlink_to("../../packages/sum")
    project.commit(
        {"packages/sum/index.js": "module.exports = (a, b) => a + b;\n", "packages/app/sum.test.js": uses}
    )

    checked = project.check()

    assert (checked.verdict, checked.proofs["red"]) == ("pass", "held")


@pytest.mark.parametrize(
    ("files", "runner"),
    [
        ({"package.json": package("node --import tsx --test src/*.ts")}, "node"),
        ({"package.json": package("node --experimental-vm-modules node_modules/jest/bin/jest.js")}, "jest"),
        (
            {"package.json": package("cross-env TZ=UTC npx vitest run", devDependencies={"jest": "1"})},
            "vitest",
        ),
        ({"package.json": package("react-scripts test")}, "jest"),
        ({"package.json": package("exit 0"), "vitest.config.mts": ""}, "vitest"),
        ({"package.json": package(devDependencies={"jest": "1"}), "a.spec.js": ""}, "jest"),
        ({"test/a.js": HEAD}, "node"),
        ({"package.json": package("mocha", devDependencies={"jest": "1"}), "test/a.js": ""}, None),
        ({"tests/sample/package.json": "{}", "tests/sample/a.test.js": HEAD}, None),
        ({"package.json": "[", "app.js": ""}, None),
    ],
)
def test_detection(files, runner):
    assert runner_of({path: text.encode() for path, text in files.items()}) == runner


def test_only_the_test_command_in_a_manifest_is_a_setting():
    def settings(*arguments, **more):
        return Node.settings("package.json", package(*arguments, **more).encode())

    assert settings("node --test") == settings("eslint . && node --test", version="2")
    assert settings("node --test") != settings("node --test --test-only")
