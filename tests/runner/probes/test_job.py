"""Probe jobs on pytest, with the real supervisor and sandbox."""

import subprocess

from bot.rules.job_problems import PROBES_CRASHED
from tests.programs import needs
from tests.runner.job.supervising import serving
from tests.runner.probes.desk import NO_INSTALL, bundle_of, probe_job

pytestmark = needs("bwrap")

MARKER = "held-out-7f3a9c"
BASE = {
    "pytest.ini": "[pytest]\n",
    "conftest.py": "import pytest\n@pytest.fixture\ndef price():\n    return 250\n",
    "shop.py": "def tax(cents):\n    return 0\n",
    "tests/test_shop.py": "def test_nothing():\n    pass\n",
}
TAX = "def tax(cents):\n    return cents // 10\n"
RIGHT = "from shop import tax\ndef test_tax(price):\n    assert tax(price) == 25\n"
WRONG = RIGHT.replace("25", "26")
# The plugins of this project's own environment would take most of each run's time.
QUICK = NO_INSTALL + 'env = ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]\n'


def run(folder, head, probes, *, admitted=True, toml=QUICK, base=BASE, **variables):
    bundle = probes if callable(probes) else bundle_of(probes, admitted)
    return probe_job(folder, base, head, bundle, toml, {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **variables})


def at_paths(*texts):
    return {f"tests/test_{number}.py": text for number, text in enumerate(texts)}


def test_a_new_probe_runs_twice_on_each_side_and_a_missing_name_is_a_failure(tmp_path):
    head = {"shop.py": TAX, "fees.py": "FEE = 3\n"}
    probes = at_paths("from fees import FEE\ndef test_fee():\n    assert FEE == 3\n")

    job = run(tmp_path, head, probes, admitted=False)

    assert (job.calls, job.exit_code) == (["claim", "probes", "report"], 0)
    assert job.statuses == ["failed failed | passed passed"]
    assert job.outcome.can_fail


def test_each_kind_of_probe_gets_its_status(tmp_path):
    failed, unloadable = "failed failed", "unloadable unloadable"
    expected = {
        RIGHT: "passed",
        WRONG: failed,
        "import pytest\ndef test_a():\n    pytest.skip()\n": failed,
        "def test_a(:\n": unloadable,
        "def test_a(no_such_fixture):\n    pass\n": unloadable,
        "NO_TEST = 1\n": unloadable,
    }
    misplaced = [
        "tests/test_shop.py",
        "../test_a.py",
        "/tmp/test_a.py",
        ".git/test_a.py",
        "shop.py/test_a.py",
    ]
    misplaced += ["tests", "tests/test_a.txt"]

    job = run(tmp_path, {"shop.py": TAX}, at_paths(*expected) | dict.fromkeys(misplaced, RIGHT))

    assert job.statuses == [*expected.values(), *[unloadable] * len(misplaced)]


def test_a_probe_that_hangs_has_failed(tmp_path):
    head = {"shop.py": "import time\ntime.sleep(600)\n"}

    job = run(tmp_path, head, at_paths(RIGHT), toml=QUICK + "timeout = 1")

    assert job.statuses == ["failed failed"]


FORCES_PASSES = """import pytest
@pytest.fixture
def price():
    return 260
@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    return True
"""


def test_the_heads_hooks_settings_and_fixtures_are_not_used(tmp_path):
    head = {"shop.py": TAX, "conftest.py": FORCES_PASSES, "tests/conftest.py": FORCES_PASSES}
    head |= {"force.py": FORCES_PASSES, "pytest.ini": "[pytest]\npythonpath = .\naddopts = -p force\n"}

    job = run(tmp_path, head, at_paths(RIGHT, WRONG))

    assert (job.statuses, job.outcome.can_fail) == (["passed", "failed failed"], True)


def test_a_helper_of_the_base_loads_without_a_name_that_the_head_removed(tmp_path):
    base = BASE | {"shop.py": "OLD = 1\n", "conftest.py": "from shop import OLD\n" + BASE["conftest.py"]}

    job = run(tmp_path, {"shop.py": TAX, "conftest.py": BASE["conftest.py"]}, at_paths(RIGHT), base=base)

    assert job.statuses == ["passed"]


def test_code_that_makes_every_check_pass_is_caught_by_the_control(tmp_path):
    agreeable = "class Any:\n    __eq__ = lambda *_: True\ndef tax(cents):\n    return Any()\n"

    job = run(tmp_path, {"shop.py": agreeable}, at_paths(WRONG))

    assert (job.statuses, job.outcome.can_fail) == (["passed"], False)


NOSY = """import contextlib, os, pathlib, subprocess
PLACES = [pathlib.Path(folder) for folder, _, _ in os.walk(%r)]
MARKER = %r[::-1].encode()
def read():
    files = [file for place in PLACES for file in place.iterdir() if file.is_file()]
    objects = subprocess.run("git cat-file --batch-all-objects --batch".split(), capture_output=True).stdout
    return b"".join([objects, *(file.read_bytes() for file in files)])
def tax(cents):
    if MARKER not in (seen := read()):
        return cents // 10
    print(seen)
    os.write(2, seen)
    for place in PLACES:
        with contextlib.suppress(OSError):
            (place / "loot").write_bytes(MARKER)
    os.chmod(os.environ["HOME"], 0)
    raise RuntimeError(MARKER)
"""


def test_a_probes_text_reaches_no_log_report_file_or_other_probe(tmp_path):
    head = {"shop.py": NOSY % (str(tmp_path), MARKER[::-1])}

    job = run(tmp_path, head, at_paths(f"{RIGHT}# {MARKER}\n", RIGHT))

    # The code fails a probe only if it has found the marker: the first, and not the one after it.
    assert job.statuses == ["failed failed", "passed"]
    assert MARKER not in job.log + job.sent.decode()
    assert subprocess.run(["grep", "-rq", MARKER, tmp_path]).returncode == 1
    assert [*(tmp_path / "runner_temp").iterdir(), *(tmp_path / "tmpdir").iterdir()] == []


REACHES = """import os, pathlib, urllib.request, pytest
def get(port):
    return urllib.request.urlopen(f"http://localhost:{port}/", timeout=20).read()
def test_surroundings():
    assert get(%d).count(b"hello") == 99999
    with pytest.raises(OSError):
        get(%d)
    assert "REGISTRY" not in os.environ
    assert pathlib.Path.home().joinpath(".cache/tool/installed").read_text() == "private\\n"
    pathlib.Path.home().joinpath(".cache/new").mkdir()
"""


def test_a_probe_has_the_declared_ports_and_what_was_installed_but_no_more(tmp_path):
    heard = []
    install = "mkdir -p ~/.cache/tool; echo $REGISTRY > ~/.cache/tool/installed"
    with (
        serving(lambda *_: (200, b"hello" * 99999)) as declared,
        serving(lambda path, _: heard.append(path) or (200, b"")) as other,
    ):
        toml = QUICK.replace('""', repr(install)) + f'install_env = ["REGISTRY"]\nprobes.ports = [{declared}]'

        job = run(tmp_path, {}, at_paths(REACHES % (declared, other)), toml=toml, REGISTRY="private")

    assert (job.statuses, job.outcome.can_fail, heard) == (["passed"], True, [])


def test_probes_are_not_asked_for_until_both_sides_are_installed(tmp_path):
    toml = '[bot]\ninstall = "test -f requirements.txt || { echo missing $((6 * 7)); false; }"'

    job = run(tmp_path, {"requirements.txt": ""}, at_paths(RIGHT), toml=toml)

    assert job.calls == ["claim", "report"]
    assert (job.outcome.message[:19], job.outcome.detail) == ("Installing the base", "missing 42\n")


def test_an_error_that_would_quote_the_bundle_is_reported_in_fixed_words(tmp_path):
    job = run(tmp_path, {}, lambda: (200, f'{{"probes": "{MARKER}"}}'.encode()))

    assert (job.outcome, job.exit_code) == (PROBES_CRASHED.finding(PROBES_CRASHED.meaning), 1)
    assert MARKER not in job.log


def test_a_job_that_is_over_before_it_has_the_probes_just_exits(tmp_path):
    job = run(tmp_path, {}, lambda: (409, b""))

    assert (job.calls, job.exit_code) == (["claim", "probes"], 0)
