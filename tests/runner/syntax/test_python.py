import ast
import random
from pathlib import Path

import pytest

from bot.runner.experiments.mutations import mutations, wrong_result
from bot.runner.syntax import parse
from bot.runner.syntax.language import Strength

# This project's own source stands for code as people write it.
SAMPLES = random.Random(1).sample(sorted(Path(__file__).parents[3].glob("bot/**/*.py")), 12)


def unit(text):
    return parse("a.py", text.encode()).units[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "def f(a, b=1):\n    return g(a, 'x')",
            'def f(a: int, b: int = 1) -> str:\n    """Words."""\n    return (g(\n a,  # why\n "x",\n))',
        ),
        ("N = 1000", "N: int = 1_000"),
        ("S = 'ab'", "S = ('a' 'b')"),
    ],
)
def test_layout_leaves_no_mark(before, after):
    assert unit(before).fingerprint() == unit(after).fingerprint()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("N = (a + b) * c", "N = a + b * c"),
        ("N = a[1:]", "N = a[:1]"),
        ("N = '1'", "N = 1"),
        ("N = b'a'", "N = 'a'"),
        ("N = (a,)", "N = (a)"),
        ("def f():\n    if a:\n        b()\n        c()", "def f():\n    if a:\n        b()\n    c()"),
    ],
)
def test_meaning_does(before, after):
    assert unit(before).fingerprint() != unit(after).fingerprint()


@pytest.mark.parametrize(
    ("check", "strength"),
    [
        ("assert f(1) == 2", Strength.EXACT),
        ("self.assertEqual(f(1), 2)", Strength.EXACT),
        ("assert len(f(1)) == 2", Strength.PARTIAL),
        ("assert f(1) == 2 or f(1) == 3", Strength.LOOSE),
        ("self.assertIn(f(1), (2, 3))", Strength.LOOSE),
        ("assert (f(1) == 2, 'why')", Strength.NONE),
        ("try:\n        assert f(1) == 2\n    except Exception:\n        pass", Strength.NONE),
    ],
)
def test_how_much_a_check_pins(check, strength):
    assert [found.strength for found in unit(f"def test_f():\n    {check}\n").checks] == [strength]


@pytest.mark.parametrize("path", SAMPLES, ids=range(len(SAMPLES)))
def test_probes_mutants_and_pruning_leave_code_that_parses_on_the_same_lines(path):
    module, chance = parse("a.py", path.read_bytes()), random.Random(path.name)
    language = module.language
    functions = [one for one in module.units if one.kind == "function"]
    statements = [statement for one in functions for statement in language.statements(one)]
    faults = [fault for one in functions for fault in (wrong_result(one), *mutations(one)) if fault]
    versions = [
        module.edited(splice for one in statements for splice in language.before(one, language.probe(1))),
        language.without(module, [one for one in module.units if chance.random() < 0.4]).encode(),
        *(fault.overlay["a.py"] for fault in chance.sample(faults, min(len(faults), 25))),
    ]

    for version in versions:
        ast.parse(version)
        assert version.count(b"\n") == module.text.count("\n")
