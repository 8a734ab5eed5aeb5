"""The install step, with the real package managers. Dependencies are local wherever they can be."""

import io
import json
import zipfile

import pytest

from bot.rules.findings import CannotJudge
from tests.programs import needs
from tests.runner.job.clones import host_for, output
from tests.standin.access import token_of
from tests.standin.web import Response, WebServer

pytestmark = needs("bwrap")

FLIT = '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n'
PROJECT = '[project]\nname = "shop"\nversion = "1"\ndescription = ""\nrequires-python = ">=3.11"\n'
SHOP = {"src/shop/__init__.py": "", "tests/test_shop.py": "import shop, six\ndef test_imports(): assert six"}
ONE_TEST = {"test_it.py": "def test_it(): assert True"}
PYTEST = ".venv/bin/python -m pytest -q -p no:cacheprovider"


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": f'{FLIT}{PROJECT}[project.optional-dependencies]\ntest = ["six"]'},
        {
            "pyproject.toml": f'{FLIT}{PROJECT}[dependency-groups]\ntest = ["six"]',
            "uv.lock": 'version = 1\nrequires-python = ">=3.11"\n',
        },
        {
            "pyproject.toml": f"{PROJECT}[tool.poetry.group.test]\noptional = true\n"
            '[tool.poetry.group.test.dependencies]\nsix = "*"'
        },
    ],
    ids=["pip", "uv", "poetry"],
)
def test_a_python_project_is_installed_editable_and_compiled_with_pytest(tmp_path, files):
    host = host_for(tmp_path, SHOP | files)

    installed = host.installed("head")

    assert "1 passed" in output(host, PYTEST)
    where = output(host, ".venv/bin/python -c 'import shop; print(shop.__file__)'")
    assert where == str(installed.folder / "src/shop/__init__.py")
    assert list(installed.folder.glob(".venv/lib/*/site-packages/__pycache__/six.*.pyc"))
    assert any(path.startswith(".venv") for path in installed.untracked)


def test_an_application_that_cannot_be_built_still_gets_its_dependencies(tmp_path):
    files = {
        "web/__init__.py": "",
        "worker/__init__.py": "",
        "pyproject.toml": f'{PROJECT}dependencies = ["six"]',
    }
    host = host_for(tmp_path, files | ONE_TEST)

    assert "1 passed" in output(host, f".venv/bin/python -c 'import six'; {PYTEST}")


def node_project(**fields):
    return {
        "package.json": json.dumps({"name": "shop", "dependencies": {"tax": "file:./tax"}, **fields}),
        "tax/package.json": '{"name": "tax", "version": "1.0.0"}',
        "tax/index.js": "exports.rate = 20",
    }


@needs("node", "npm")
@pytest.mark.parametrize(
    ("fields", "lock", "mark"),
    [
        ({}, "package-lock.json", ".package-lock.json"),
        ({"packageManager": "pnpm@10.18.0"}, "pnpm-lock.yaml", ".modules.yaml"),
        ({"packageManager": "yarn@1.22.22"}, "yarn.lock", ".yarn-integrity"),
        ({"packageManager": "yarn@4.9.2"}, "yarn.lock", ".yarn-state.yml"),
    ],
    ids=["npm", "pnpm", "yarn 1", "yarn 4"],
)
def test_node_modules_are_installed_in_place_with_or_without_a_lock_file(tmp_path, fields, lock, mark):
    unlocked = host_for(tmp_path / "unlocked", node_project(**fields)).installed("head").folder
    host = host_for(tmp_path / "locked", node_project(**fields) | {lock: (unlocked / lock).read_text()})

    assert output(host, "node -p 'require(\"tax\").rate'") == "20"
    assert (host.installed("head").folder / "node_modules" / mark).exists()


@needs("node", "npm")
def test_a_package_manager_that_only_the_lock_file_names_is_installed(tmp_path):
    host = host_for(tmp_path, {"package.json": "{}", "yarn.lock": "# yarn lockfile v1\n"})

    assert output(host, "yarn --version").startswith("1.")


@needs("go")
def test_go_builds_with_caches_in_the_sandboxs_home(tmp_path):
    files = {
        "go.mod": "module shop\ngo 1.21\nrequire tax v0.0.0\nreplace tax => ./tax\n",
        "shop.go": 'package shop\nimport "tax"\nconst Rate = tax.Rate\n',
        "tax/go.mod": "module tax\ngo 1.21\n",
        "tax/tax.go": "package tax\nconst Rate = 20\n",
    }
    host = host_for(tmp_path, files)

    caches = output(host, "go build ./... && go env GOMODCACHE GOCACHE").split()

    assert [cache.startswith(host.environment["HOME"]) for cache in caches] == [True, True]


@needs("cargo")
def test_cargo_can_build_its_tests(tmp_path):
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
    files = {
        "Cargo.toml": package.format("shop") + '[dependencies]\ntax = { path = "tax" }\n',
        "src/lib.rs": "#[test]\nfn rate() { assert_eq!(tax::RATE, 20); }\n",
        "tax/Cargo.toml": package.format("tax"),
        "tax/src/lib.rs": "pub const RATE: u8 = 20;\n",
    }
    host = host_for(tmp_path, files)

    assert "1 passed" in output(host, "cargo test --lib --offline --target-dir /tmp/target")
    assert "Cargo.lock" in host.installed("head").untracked


@needs("rustup")
def test_the_install_step_can_add_a_rust_toolchain(tmp_path):
    toml = """[bot]\ninstall = 'rustup toolchain link pinned "$(rustc --print sysroot)"'"""
    host = host_for(tmp_path, ONE_TEST, toml=toml)

    assert output(host, "rustc +pinned --version").startswith("rustc 1.")


COUNTED = "[bot]\ninstall = 'mkdir .venv; cp requirements.txt .venv/installed; echo run >>~/runs'"


def test_the_base_shares_the_heads_installation(tmp_path):
    host = host_for(tmp_path, {"requirements.txt": "tax==1"}, {"shop.py": ""}, toml=COUNTED)

    assert host.installed("base") == host.installed("head")
    assert output(host, "cat ~/runs; ls shop.py").split() == ["run", "shop.py"]


def test_after_a_bump_the_base_gets_its_own_when_first_asked_for(tmp_path):
    host = host_for(tmp_path, {"requirements.txt": "tax==1"}, {"requirements.txt": "tax==2"}, toml=COUNTED)

    assert output(host, "cat ~/runs .venv/installed").split() == ["run", "tax==2"]
    assert output(host, "cat ~/runs .venv/installed", host.installed("base").folder).split() == [
        "run",
        "run",
        "tax==1",
    ]


def test_the_base_never_gets_what_was_built_from_the_heads_source(tmp_path):
    toml = "[bot]\ninstall = 'cp -r src dist'"
    host = host_for(tmp_path, {"src/shop.js": "old"}, {"src/shop.js": "new"}, toml=toml)

    assert output(host, "cat dist/shop.js", host.installed("base").folder) == "old"


def wheel(version):
    facts = {"METADATA": f"Metadata-Version: 2.1\nName: tax\nVersion: {version}", "RECORD": ""}
    facts["WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("tax.py", f"VERSION = {version}")
        for name, text in facts.items():
            archive.writestr(f"tax-{version}.dist-info/{name}", text)
    return buffer.getvalue()


@pytest.fixture
def private_index():
    wheels = {f"/tax/tax-{version}-py3-none-any.whl": wheel(version) for version in (1, 2)}

    def respond(request):
        if token_of(request) != "canary-secret":
            return Response(401)
        listing = "".join(f'<a href="{path}">tax</a>' for path in wheels).encode()
        return Response(200, wheels.get(request.path, listing), {"Content-Type": "text/html"})

    index = WebServer(respond)
    yield index.origin.replace("//", "//shop:canary-secret@")
    index.close()


def test_a_private_package_is_bumped_with_a_password_that_tests_never_see(tmp_path, private_index):
    toml = """[bot]
        install = 'python3 -m pip install --target .venv --requirement requirements.txt'
        install_env = ["PIP_INDEX_URL"]
    """
    sides = ({"requirements.txt": "tax==1"}, {"requirements.txt": "tax==2"})
    host = host_for(tmp_path, *sides, toml=toml, variables={"PIP_INDEX_URL": private_index})

    assert output(host, "cat .venv/tax.py", host.installed("base").folder) == "VERSION = 1"
    assert output(host, "cat .venv/tax.py") == "VERSION = 2"
    assert output(host, "env | grep canary || grep -r canary . ~ || echo nowhere") == "nowhere"


@pytest.mark.parametrize(
    ("settings", "message", "detail"),
    [
        ("install = 'seq 9999; echo no $KEY; exit 7'", "exited with 7", "9999\nno ***"),
        ("install = 'echo waiting; sleep 600'\ntimeout = 1", "did not end in time", ""),
        ("install = 'yes'", "more output than the limit", "y"),
    ],
)
def test_a_failed_install_says_why_with_the_end_of_its_output(tmp_path, settings, message, detail):
    toml = f'[bot]\ninstall_env = ["KEY"]\n{settings}'
    host = host_for(tmp_path, ONE_TEST, toml=toml, variables={"KEY": "canary-secret"})

    with pytest.raises(CannotJudge, match=message) as failure:
        host.installed("head")

    assert failure.value.finding.code == "install_failed"
    assert failure.value.finding.detail.strip().endswith(detail)
    assert len(failure.value.finding.detail) <= 4000


def test_git_settings_written_by_the_install_step_never_run_outside(tmp_path):
    canary = tmp_path / "canary"
    toml = f"""[bot]\ninstall = 'git config core.fsmonitor "touch {canary}"; touch built'"""

    assert list(host_for(tmp_path, ONE_TEST, toml=toml).installed("head").untracked) == ["built"]
    assert not canary.exists()
