"""A generated project of any size, whose tests compute, and the kinds of change that are timed on it."""

import timeit
from functools import cache
from pathlib import Path
from textwrap import dedent

from measure import TDDBOT, environment_with, timed

PER_FILE = 20
PYTEST = "pytest==9.2.0"
_IDENTITY = ("-c", "user.name=tddbot", "-c", "user.email=tddbot@localhost")


def scorer(name, step):
    return dedent(f"""

        def {name}(values):
            total = 0
            for value in values:
                if value % {step} == 0:
                    total += value * {step + 1}
            return total
    """)


def fee(name, rate):
    """Ten lines, with something of each kind to mutate."""
    return dedent(f"""

        def {name}(cents, is_member):
            if cents <= 0:
                return 0
            charge = cents * {rate} // 100
            if is_member and cents > 5000:
                charge -= 25
            if charge < 30:
                charge = 30
            charge += 5
            return charge
    """)


def fee_test(module, name, rate):
    namespace = {}
    exec(fee(name, rate), namespace)
    rows = [(0, False), (1, False), (5000, True), (5001, True), (9000, False), (1500, False)]
    checks = "".join(f"    assert {module}.{name}{row} == {namespace[name](*row)}\n" for row in rows)
    return f"\n\ndef test_{name}():\n{checks}"


@cache
def _seconds_per_value():
    return min(timeit.repeat("f(range(100_000))", scorer("f", 11), number=1, repeat=9)) / 100_000


class Sample:
    def __init__(self, folder, tests, seconds, *requirements):
        self.folder, self._files = Path(folder), max(1, tests // PER_FILE)
        self.cache = self.folder.with_suffix(".cache")
        self.folder.mkdir()
        self.bin = environment_with(PYTEST, *requirements)
        self.env = {"PATH": f"{self.bin}:/usr/bin:/bin", "PYTHONDONTWRITEBYTECODE": ""}
        size = max(50, int(seconds / tests / _seconds_per_value()))
        self.write("parts/__init__.py", "")
        self.write(".gitignore", "__pycache__\n.pytest_cache\n")
        self.write("requirements.txt", f"{PYTEST}\n")
        self.write("pytest.ini", "[pytest]\npythonpath = .\ntestpaths = tests\n")
        self.write(
            "tests/conftest.py",
            "import pytest\n\n\n@pytest.fixture(autouse=True)\ndef unit():\n    return 1\n",
        )
        for file in range(self._files):
            module = self.module(file)
            self.write(f"tests/test_{module}.py", f"from parts import {module}\n")
            self.write(f"parts/{module}.py", '"""Scores."""\n')
            for step in range(2, PER_FILE + 2):
                name, total = f"score_{file}_{step}", sum(range(0, size, step)) * (step + 1)
                self.add(f"parts/{module}.py", scorer(name, step))
                check = f"assert {module}.{name}(range({size})) == {total}"
                self.add(f"tests/test_{module}.py", f"\n\ndef test_{name}():\n    {check}\n")
        self.git("init", "--quiet", "--initial-branch=main")
        self.commit()

    def module(self, number):
        return f"part{number % self._files:04}"

    def write(self, path, text):
        (self.folder / path).parent.mkdir(exist_ok=True)
        (self.folder / path).write_text(text)

    def add(self, path, text):
        self.write(path, (self.folder / path).read_text() + text)

    def replace(self, path, old, new):
        self.write(path, (self.folder / path).read_text().replace(old, new, 1))

    def git(self, *arguments):
        return timed("git", *_IDENTITY, *arguments, cwd=self.folder).output.strip()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message=Change")
        return self.git("rev-parse", "HEAD")

    def branch(self, change, *arguments):
        """The commit that a change makes on main."""
        self.git("switch", "--quiet", "--detach", "main")
        change(self, *arguments)
        return self.commit()

    def bare(self):
        return timed(self.bin / "python", "-m", "pytest", "-q", cwd=self.folder, env=self.env)

    def check(self, head, *options, exits=(0,)):
        env = self.env | {"XDG_CACHE_HOME": str(self.cache)}
        return timed(TDDBOT, "check", "--head", head, *options, cwd=self.folder, env=env, exits=exits)


def add_test(sample, number):
    module = sample.module(number)
    sample.add(f"tests/test_{module}.py", fee_test(module, f"fee_{number}", number + 2))


def add_code(sample, number):
    sample.add(f"parts/{sample.module(number)}.py", fee(f"fee_{number}", number + 2))


def feature(sample, functions=3):
    for number in range(functions):
        add_test(sample, number)
        add_code(sample, number)


def fix(sample):
    module = sample.module(0)
    sample.replace(f"parts/{module}.py", "if value % 2 == 0:", "if value >= 0 and value % 2 == 0:")
    sample.add(
        f"tests/test_{module}.py", f"\n\ndef test_debts():\n    assert {module}.score_0_2([-4, 2]) == 6\n"
    )


def refactor(sample, number=0):
    loop = "total = 0\n    for value in values:\n        if value % 2 == 0:\n            total += value * 3\n"
    summed = "total = sum(value * 3 for value in values if value % 2 == 0)\n"
    sample.replace(f"parts/{sample.module(number)}.py", loop, summed)


def shared_helper(sample):
    fix(sample)
    sample.replace("tests/conftest.py", "return 1", "return 2")


def runner_config(sample):
    fix(sample)
    sample.add("pytest.ini", "addopts = --strict-markers\n")
