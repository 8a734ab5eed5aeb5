"""The vitest adapter, with the real vitest."""

import pytest

from bot.runner.syntax import parse
from tests.programs import needs
from tests.runner.adapters.benches import Bench, outcomes

pytestmark = needs("vitest")

PACKAGE = {"package.json": '{"scripts": {"test": "vitest --globals --reporter dot -u unit"}}'}
TESTS = """
    describe("outer", () => {
      it("passes", () => {});
      it("differs", () => expect(1).toBe(2));
      it("calls what is not there", () => Math.nothing());
      it("has no snapshot", () => expect(1).toMatchSnapshot());
      it.for([{ n: 1 }, { n: 2 }])("row $n", ({ n }) => expect(n).toBe(1));
      it.fails("is expected to fail", () => expect(1).toBe(2));
      it("skips itself", ({ skip }) => skip());
      it.todo("is to do");
    });
    describe("hook", () => {
      beforeAll(() => JSON.parse("{"));
      it("inner", () => {});
    });
"""
LEAKS = 'it("leaks", async () => { Promise.reject(new Error()); await new Promise(setImmediate); });'


def test_reports_every_kind_of_test_and_selects(tmp_path):
    files = {"unit/a.test.ts": TESTS, "unit/b.test.ts": 'import "./gone";', "unit/c.test.ts": LEAKS}
    bench = Bench(tmp_path, "vitest", PACKAGE | files | {"other/d.test.ts": TESTS})

    whole, part = bench.run(), bench.run("unit/a.test.ts::outer::row $n", "other/d.test.ts::outer::passes")

    rows = {
        "unit/a.test.ts::outer::row $n[row 1]": "passed",
        "unit/a.test.ts::outer::row $n[row 2]": "assertion",
    }
    assert outcomes(whole) == rows | {
        "unit/a.test.ts::outer::passes": "passed",
        "unit/a.test.ts::outer::differs": "assertion",
        "unit/a.test.ts::outer::calls what is not there": "missing",
        "unit/a.test.ts::outer::has no snapshot": "assertion",
        "unit/a.test.ts::outer::is expected to fail": "skipped",
        "unit/a.test.ts::outer::skips itself": "skipped",
        "unit/a.test.ts::outer::is to do": "skipped",
        "unit/a.test.ts::hook::inner": "setup",
        "unit/b.test.ts": "missing",
        "unit/c.test.ts::leaks": "passed",
        "unit/c.test.ts": "error",
    }
    assert [whole.failure(test).line for test in whole.results if "differs" in test.names] == [3]
    assert outcomes(part) == rows
    assert whole.complete and part.complete


def test_a_test_that_ends_its_worker_is_named(tmp_path):
    files = {"unit/a.test.ts": 'it("passes", () => {});\nit("ends", () => process.reallyExit(0));'}

    run = Bench(tmp_path, "vitest", PACKAGE | files).run()

    assert (run.complete, str(run.last_started)) == (False, "unit/a.test.ts::ends")


@pytest.mark.parametrize("pool", ["threads", "vmThreads"])
def test_probes_are_seen_in_threads(tmp_path, pool):
    probe = parse("a.ts", b"").language.probe(7)
    files = {"a.test.ts": f'it("reaches", () => {probe});'}

    run = Bench(tmp_path, "vitest", files, test_command=f"npx vitest --globals --pool {pool}").run()

    assert {probe: set(map(str, tests)) for probe, tests in run.reached.items()} == {7: {"a.test.ts"}}
