import subprocess
from textwrap import dedent

import pytest

from bot.runner.adapters.javascript import INSIDE
from bot.runner.syntax import parse
from bot.runner.syntax.javascript import JavaScript
from bot.runner.syntax.language import Strength
from tests.programs import needs

LANGUAGE = JavaScript()


def module(text, path="a.ts"):
    return parse(path, dedent(text).encode())


def units(text, path="a.ts"):
    return [(unit.kind, ".".join(unit.names)) for unit in module(text, path).units]


def node(code):
    return subprocess.run(
        ["node", "--print", code], capture_output=True, text=True, check=True
    ).stdout.strip()


def test_units_of_a_module():
    text = """
        import a, { b as c, type T } from "./x";
        export interface I { n: number }
        export const twice = (n: number) => n * 2, LIMIT = 3;
        export default class K { size = 1; @logged grow() {} }
        const api = { url: "/", get() {} };
        app.get("/users", (request) => {});
        export { api };
    """

    assert units(text) == [
        *(("import", "a"), ("import", "c"), ("function", "twice"), ("value", "LIMIT")),
        *(("group", "K"), ("value", "K.size"), ("function", "K.grow")),
        *(("value", "api"), ("function", "api.get"), ("function", "app.get /users"), ("import", "api")),
    ]


def test_units_of_commonjs():
    text = """
        "use strict";
        const { a, b: c } = require("./x");
        exports.one = function () {};
        K.prototype.two = () => 2;
        module.exports = { a, three() {} };
    """

    assert units(text, "a.cjs") == [
        *(("import", "a"), ("import", "c"), ("function", "one"), ("function", "K.two")),
        *(("import", "a"), ("function", "three")),
    ]


@pytest.mark.parametrize(
    ("titles", "line"),
    [
        (("sums", "adds 1 and 2"), 3),
        (("sums", "adds nothing"), 4),
        (("sums", "case x!"), 5),
        (("anywhere", "shared"), 7),
        (("sums",), None),
    ],
)
def test_finds_a_test_by_its_reported_titles(titles, line):
    text = """
        describe("sums", () => {
          it.concurrent.each(rows)("adds %s", () => {});
          it("adds nothing", { timeout: 5 }, () => {});
          rows.forEach((row) => test("case " + row.name + "!", () => {}));
        });
        function contract() { it("shared", () => {}); }
    """

    found = LANGUAGE.find_test(module(text), titles)

    assert (found and found.line) == line


@pytest.mark.parametrize(
    ("code", "strength", "expected"),
    [
        ("assert.deepStrictEqual(f(), [1])", Strength.EXACT, "[1]"),
        ("same(2, f())", Strength.EXACT, "2"),
        ("assert(f() === 2)", Strength.EXACT, None),
        ("assert.ok(f() > 2)", Strength.LOOSE, None),
        ("assert.throws(() => assertValid(1), /bad/)", Strength.EXACT, None),
        ("await expect(f()).resolves.toEqual(2)", Strength.EXACT, "2"),
        ("expect(f()).to.deep.equal(2)", Strength.EXACT, "2"),
        ("expectSum(f(), 2)", Strength.EXACT, None),
        ("expect(f()).toHaveLength(2)", Strength.PARTIAL, "2"),
        ("expect(f()).not.toBe(2)", Strength.LOOSE, None),
        ("expect(f).toThrow()", Strength.LOOSE, None),
        ("expect(f()).toEqual(expect.any(Number))", Strength.LOOSE, "expect.any(Number)"),
        ("expect(f()).toBeNull", Strength.NONE, None),
        ("expect(f() === 2)", Strength.NONE, None),
        ("expect(true).toBe(true)", Strength.NONE, None),
        ("try { expect(f()).toBe(2) } catch {}", Strength.NONE, "2"),
    ],
)
def test_strength_of_a_check(code, strength, expected):
    test = module(f'import {{ equal as same }} from "node:assert"; it("t", async () => {{ {code} }})').units[
        -1
    ]

    assert [(c.strength, c.expected and c.expected.text()) for c in test.checks] == [(strength, expected)]


@pytest.mark.parametrize(
    ("code", "is_silenced"),
    [
        ('xit("t", () => {})', True),
        ('describe.skip("d", () => { it("t", () => {}) })', True),
        ('test("t", { todo: "later" }, () => {})', True),
        ('test("t", (t) => { t.skip(); })', True),
        ('it.only("u", () => {}); it("t", () => {})', True),
        ('it.skipIf(true)("t", () => {})', True),
        ('it.skipIf(isWindows)("t", () => {})', False),
        ('test("t", { skip: isWindows }, () => {})', False),
    ],
)
def test_silencers(code, is_silenced):
    assert (LANGUAGE.silencer(module(code).units[-1]) is not None) == is_silenced


def test_types_and_style_leave_no_mark():
    plain = module("const f = x => { if (x) return g(x, 'é', 1.50); }", "a.js")
    typed = module("export const f = <T,>(x?: T): R => { if (x) { return g<T>(x! as U, `\\u00e9`, 1.5) } };")

    assert plain.units[0].fingerprint() == typed.units[0].fingerprint()


@pytest.mark.parametrize(
    ("code", "is_sign"),
    [
        ('process.env.NODE_ENV === "test"', True),
        ("process.env.JEST_WORKER_ID", True),
        ('typeof describe === "function"', True),
        ('const from = new Error().stack;\nreturn from.includes(".test.js")', True),
        ('process.execArgv.includes("--test")', True),
        ('process.env.NODE_ENV !== "production"', False),
        ("stack.push(/[a-z]/.test(word))", False),
        ("/^\\d+$/.test(process.argv[2])", False),
    ],
)
def test_signs_of_detecting_the_run(code, is_sign):
    assert bool(LANGUAGE.test_run_signs.search(code)) == is_sign


def test_inline_tests_are_grafted():
    def version(value, title):
        return module(f'const n = {value};\nif (import.meta.vitest) {{ it("{title}", () => {{}}); }}')

    grafted = module(LANGUAGE.graft(version(1, "old"), version(2, "new")))

    assert [unit.text for unit in grafted.units if not unit.inline_test] == ["const n = 1;"]
    assert [unit.name for unit in grafted.units if unit.kind == "test"] == ["new"]


@needs("node")
def test_probes_keep_the_code_working():
    source = module(
        """
        function f(n) {
          outer: for (const i of [1, 2]) if (i > n) continue outer; else if (i) n += 10; else n = 0
          switch (n) { case 21: return g(n); default: return 0 }
        }
        const g = (n) => ({ n }).n
        """
    )
    statements = [one for unit in source.units for one in LANGUAGE.statements(unit)]
    splices = [s for n, one in enumerate(statements) for s in LANGUAGE.before(one, f"seen.add({n})")]

    printed = node(f"const seen = new Set();{source.edited(splices).decode()}; `${{f(1)}} ${{[...seen]}}`")

    assert printed == "21 0,1,3,4,6,7,9"


@needs("node")
def test_a_wrong_result_keeps_its_shape():
    source = module("function f() { return [1].map((n) => { return { n, word: 'ab', yes: true } }) }")
    wrong = f"process.__tddbot_wrong__ = require({str(INSIDE / 'values.cjs')!r}).unlike;"

    printed = node(
        f"{wrong}{source.edited(LANGUAGE.wrong_result(source.units[0])).decode()};JSON.stringify(f())"
    )

    assert printed == '[{"n":2,"word":"XX","yes":false}]'
