"""Which commands a checkout gets. test_install.py runs them."""

import shlex

import pytest

from bot.rules.config import parse_config
from bot.rules.findings import CannotJudge
from bot.runner.job.install.plan import installs_alike, plan
from bot.runner.job.install.steps import Root
from tests.runner.job.clones import ANY_PROJECT, write

PIP = ".venv/bin/python -m pip install"
BUILT = '[build-system]\nrequires = []\n[project]\nname = "shop"\n'
EXTRAS = f"{BUILT}[project.optional-dependencies]\n"
GROUPS = '[dependency-groups]\ndev = ["ruff"]\ntest = ["a", {include-group = "more"}]\nmore = ["b"]\n'
TOX = "[testenv]\ndeps =\n mock>=5\n py27: enum34\n -r{toxinidir}/a.txt\n pytest-cov # for CI\n"
CIRCLE = '[dependency-groups]\ntest = ["a", {include-group = "b"}]\nb = [{include-group = "test"}]\n'


def commands(folder, files, toml=""):
    checkout, config = write(folder / "checkout", files), parse_config(toml.encode())
    top = Root(checkout, checkout, folder / "tools")
    steps = plan(top, config.project.values() or [ANY_PROJECT], config.bot.install)
    return [f"{cwd.relative_to(checkout)}: {shlex.join(step.argv)}" for cwd, step in steps]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": BUILT}, f"{PIP} --editable . --"),
        ({"pyproject.toml": f"{EXTRAS}dev = []\ntests = []"}, f"{PIP} --editable '.[tests]' --"),
        ({"pyproject.toml": f"{EXTRAS}dev = []\ndocs = []"}, f"{PIP} --editable '.[dev]' --"),
        ({"setup.py": "setup(extras_require={'testing': []})"}, f"{PIP} --editable '.[testing]' --"),
        (
            {"setup.py": "", "setup.cfg": "[options.extras_require]\ntest = a"},
            f"{PIP} --editable '.[test]' --",
        ),
        ({"pyproject.toml": GROUPS}, f"{PIP} -- a b"),
        ({"pyproject.toml": CIRCLE}, f"{PIP} -- a"),
        ({"setup.py": "", "tox.ini": TOX}, f"{PIP} --editable . -- 'mock>=5' pytest-cov"),
        ({"setup.py": "", "tox.ini": "deps"}, f"{PIP} --editable . --"),
        ({"requirements-dev.txt": ""}, f"{PIP} --requirement requirements-dev.txt"),
        ({"requirements/tests.txt": ""}, f"{PIP} --requirement requirements/tests.txt"),
        (
            {"uv.lock": "", "pyproject.toml": f"{EXTRAS}test = []\n{GROUPS}"},
            "uv sync --extra=test --group=test",
        ),
        ({"uv.lock": "", "pyproject.toml": "[tool.uv.workspace]\nmembers = []"}, "uv sync --all-packages"),
        (
            {"pyproject.toml": "[tool.poetry.group.test]\noptional = true"},
            "poetry install --no-interaction --compile --with=test",
        ),
        ({"package.json": "{}"}, "npm install --no-audit --no-fund"),
        ({"package.json": "{}", "package-lock.json": ""}, "npm ci --no-audit --no-fund"),
        ({"package.json": "{}", "yarn.lock": ""}, "yarn install --non-interactive --frozen-lockfile"),
        ({"package.json": "{}", "yarn.lock": "__metadata:"}, "@yarnpkg/cli-dist@4"),
        ({"package.json": '{"packageManager": "pnpm@9.1.0+sha512.ab"}'}, "pnpm@9.1.0"),
        ({"package.json": "{}", "pnpm-lock.yaml": "lockfileVersion: '6.0'"}, "pnpm@8"),
    ],
)
def test_the_manifest_decides(tmp_path, files, expected):
    found = commands(tmp_path, files)

    assert any(command.endswith(f" {expected}") for command in found), found


def test_each_project_is_installed_at_its_root_and_a_workspace_once(tmp_path):
    files = {
        "package.json": '{"workspaces": ["web", "ui"]}',
        "web/package.json": "{}",
        "ui/package.json": "{}",
        "api/go.mod": "",
        "jobs/requirements.txt": "",
    }
    adapters = {"web": "vitest", "ui": "vitest", "api": "go", "jobs": "pytest", "gone": "pytest"}
    toml = "".join(
        f'[project.{name}]\nroot = "{name}"\nadapter = "{kind}"\n' for name, kind in adapters.items()
    )

    assert commands(tmp_path, files, toml) == [
        ".: npm install --no-audit --no-fund",
        "api: go mod download -modcacherw",
        "jobs: python3 -m venv .venv",
        f"jobs: {PIP} --requirement requirements.txt",
        "jobs: .venv/bin/python -c 'import pytest'",
    ]


def test_a_python_suite_with_no_manifest_gets_pytest_at_the_top_and_no_other_language(tmp_path):
    files = {"package.json": "{}", "api/pytest.ini": ""}

    assert commands(tmp_path, files, '[project.api]\nroot = "api"\nadapter = "pytest"') == [
        ".: python3 -m venv .venv",
        ".: .venv/bin/python -c 'import pytest'",
    ]


def test_a_configured_command_replaces_detection(tmp_path):
    files = {"package.json": "{}"}

    assert commands(tmp_path, files, '[bot]\ninstall = "make deps"') == [
        ".: bash -e -o pipefail -c 'make deps'"
    ]
    assert commands(tmp_path, files, '[bot]\ninstall = ""') == []


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"pyproject.toml": "[project"}, "pyproject.toml cannot be read"),
        ({"package.json": "{,}"}, "package.json cannot be read"),
        ({"pyproject.toml": "[dependency-groups]\ntest = 1"}, "pyproject.toml"),
    ],
)
def test_bad_input_is_named(tmp_path, files, message):
    with pytest.raises(CannotJudge, match=message):
        commands(tmp_path, files)


def test_a_project_root_that_links_out_of_the_checkout_is_refused(tmp_path):
    (write(tmp_path / "checkout", {}) / "api").symlink_to(tmp_path)

    with pytest.raises(CannotJudge, match="outside the repository"):
        commands(tmp_path, {}, '[project.api]\nroot = "api"\nadapter = "pytest"')


def test_a_manifest_that_links_out_of_the_checkout_is_not_read(tmp_path):
    write(tmp_path, {"private.toml": '[dependency-groups]\ntest = ["canary"]'})
    (write(tmp_path / "checkout", {}) / "pyproject.toml").symlink_to(tmp_path / "private.toml")

    assert commands(tmp_path, {}) == []


@pytest.mark.parametrize(
    ("changed", "install", "alike"),
    [
        ("src/shop.py", None, True),
        ("api/uv.lock", None, False),
        ("requirements/tests.txt", None, False),
        ("src/speedups.c", None, False),
        ("script/setup", "./script/setup --quick", False),
        ("src/shop.py", "./script/setup --quick", True),
        ("uv.lock", "", True),
    ],
)
def test_the_sides_share_unless_what_the_install_reads_differs(changed, install, alike):
    config = parse_config(None if install is None else f'[bot]\ninstall = "{install}"'.encode())

    assert installs_alike({changed: "old"}, {changed: "new"}, config) == alike
    assert installs_alike({}, {changed: "new"}, config) == alike
