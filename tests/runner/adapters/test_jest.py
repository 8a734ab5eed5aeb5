"""The jest adapter, with the real jest."""

from tests.programs import needs
from tests.runner.adapters.benches import Bench, outcomes

pytestmark = needs("jest")

PACKAGE = {"package.json": '{"scripts": {"test": "jest --watch -u --reporters default unit"}}'}
TESTS = """
    describe("outer", () => {
      it("passes", () => expect(process.argv).toHaveLength(2));
      it("differs", () => expect(1).toBe(2));
      it("calls what is not there", () => Math.nothing());
      it("throws", () => { throw null; });
      it("has no snapshot", () => expect(1).toMatchSnapshot());
      it.each([1, 2])("row %i", (n) => expect(n).toBe(1));
      it.failing("is expected to fail", () => expect(1).toBe(2));
      xit("is skipped", () => {});
      it.todo("is to do");
    });
"""


def test_reports_every_kind_of_test_and_selects(tmp_path):
    files = {"unit/a.test.js": TESTS, "unit/b.test.js": 'require("./gone");', "other/c.test.js": TESTS}
    bench = Bench(tmp_path, "jest", PACKAGE | files)

    whole, part = bench.run(), bench.run("unit/a.test.js::outer::row %i", "other/c.test.js::outer::passes")

    rows = {
        "unit/a.test.js::outer::row %i[row 1]": "passed",
        "unit/a.test.js::outer::row %i[row 2]": "assertion",
    }
    assert outcomes(whole) == rows | {
        "unit/a.test.js::outer::passes": "passed",
        "unit/a.test.js::outer::differs": "assertion",
        "unit/a.test.js::outer::calls what is not there": "missing",
        "unit/a.test.js::outer::throws": "error",
        "unit/a.test.js::outer::has no snapshot": "assertion",
        "unit/a.test.js::outer::is expected to fail": "skipped",
        "unit/a.test.js::outer::is skipped": "skipped",
        "unit/a.test.js::outer::is to do": "skipped",
        "unit/b.test.js": "missing",
    }
    assert [whole.failure(test).line for test in whole.results if "differs" in test.names] == [3]
    assert outcomes(part) == rows
    assert whole.complete and part.complete


def test_a_test_that_ends_the_run_is_named(tmp_path):
    files = {"unit/a.test.js": 'it("passes", () => {});\nit("ends", () => process.exit(0));'}

    run = Bench(tmp_path, "jest", PACKAGE | files).run()

    assert (run.complete, str(run.last_started)) == (False, "unit/a.test.js::ends")
