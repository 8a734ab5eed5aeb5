"""What `tdd.toml` can ask for."""

import pytest

from tests.cli.project import DISCOUNT, PRICES, Project

ONE = '[project.shop]\nroot = "."\nadapter = "pytest"\n'


def under(root, files):
    return {f"{root}/{path}": text for path, text in files.items()}


def monorepo(tmp_path, extra="", files=None):
    """Each project's suite leaves its name in `ran`."""
    names, tree = ("api", "web", "docsite"), {}
    for name in names:
        tree |= under(
            name,
            PRICES
            | {"tests/test_ran.py": f"def test_ran():\n    open({str(tmp_path / 'ran' / name)!r}, 'w')\n"},
        )
    (tmp_path / "ran").mkdir()
    toml = "".join(f'[project.{name}]\nroot = "{name}"\nadapter = "pytest"\n' for name in names)
    return Project(tmp_path / "clone", tree | {"tdd.toml": toml + extra} | (files or {}))


def ran(tmp_path):
    return {path.name for path in (tmp_path / "ran").iterdir()}


def test_only_the_affected_project_runs(tmp_path):
    checked = monorepo(tmp_path).commit(under("api", DISCOUNT) | {"README.md": "Words\n"}).check()

    assert (checked.verdict, ran(tmp_path)) == ("pass", {"api"})


def test_a_project_that_requires_the_changed_one_runs_too(tmp_path):
    manifests = {
        "api/pyproject.toml": '[project]\nname = "shop-api"\n',
        "web/requirements.txt": "shop-api>=1\n",
    }

    monorepo(tmp_path, files=manifests).commit(under("api", DISCOUNT)).check()

    assert ran(tmp_path) == {"api", "web"}


@pytest.mark.parametrize(
    "staleness",
    ['regenerate = "ls api/shop | grep py$ > schema.txt"', 'check = "grep -q discounts schema.txt"'],
)
def test_an_artifact_pulls_in_its_consumers_and_must_be_fresh(tmp_path, staleness):
    chain = f"""
        [artifact.schema]
        path = "schema.txt"
        produced_by = "api"
        {staleness}
        [artifact.client]
        path = "web/client"
        produced_by = "artifact.schema"
        consumed_by = ["web"]
    """
    project = monorepo(tmp_path, chain, {"schema.txt": "__init__.py\nprices.py\n"})

    stale = project.commit(under("api", DISCOUNT)).check()
    fresh = project.commit({"schema.txt": "__init__.py\ndiscounts.py\nprices.py\n"}).check()

    assert (stale.stops, fresh.verdict) == ({"stale_artifact"}, "pass")
    assert ran(tmp_path) == {"api", "web"}


@pytest.mark.parametrize(("sweep", "stops"), [("true", {"gate_failed"}), ("false", set())])
def test_lint_and_typecheck_gates(tmp_path, sweep, stops):
    gates = (
        f'lint = ["true"]\ntypecheck = ["! grep -r halved shop"]\nin_close_sweep = {sweep}\nlease = "db"\n'
    )

    assert Project(tmp_path, PRICES | {"tdd.toml": ONE + gates}).commit(DISCOUNT).check().stops == stops


def test_a_failing_health_command_stops_the_run(tmp_path):
    project = Project(tmp_path, PRICES | {"tdd.toml": ONE + 'health_command = "echo down; false"\n'})

    checked = project.commit(DISCOUNT).check()

    assert (checked.exit_code, checked.findings["unhealthy"]["detail"]) == (3, "down\n")


def test_an_override_runs_its_own_files_with_its_own_command_and_variables(tmp_path):
    toml = f"""
        {ONE}
        test_command = "python -m pytest tests"
        collect_command = "python -m pytest tests --collect-only"
        [[project.shop.override]]
        pattern = "slow/"
        test_command = "python -m pytest slow"
        env = {{ PRICE = "${{SEED}}0" }}
    """
    test = """
        import os
        from shop.discounts import halved

        def test_it():
            assert halved(int(os.environ["PRICE"])) == 125
    """
    project = Project(
        tmp_path, PRICES | {"tdd.toml": toml, "slow/test_old.py": PRICES["tests/test_prices.py"]}
    )

    checked = project.commit(
        {"shop/discounts.py": DISCOUNT["shop/discounts.py"], "slow/test_it.py": test}
    ).check(SEED="25")

    assert (checked.verdict, checked.proofs["red"]) == ("pass", "held")
    assert checked.envelope["result"]["proofs"][1]["summary"] == "3 tests passed"


def test_a_protected_path_asks(tmp_path):
    project = Project(tmp_path, PRICES | {"tdd.toml": '[bot]\nprotected = ["shop/disc*"]\n'})

    checked = project.commit(DISCOUNT).check()

    assert (checked.verdict, checked.findings["protected_path"]["path"]) == ("ask", "shop/discounts.py")


def test_a_severity_is_set_by_the_base_and_never_by_the_change(tmp_path):
    lenient = {"tdd.toml": '[bot.severity]\nuntested_change = "note"\n'}
    untested = {"shop/discounts.py": DISCOUNT["shop/discounts.py"]}

    allowed = Project(tmp_path / "a", PRICES | lenient).commit(untested).check()
    helped_itself = Project(tmp_path / "b", PRICES).commit(untested | lenient).check()

    assert allowed.verdict == "pass"
    assert helped_itself.stops == {"untested_change", "config_changed"}


def test_vendored_code_and_ignored_scratch_files_are_not_judged(tmp_path):
    toml = 'ignore = ["scratch_*"]\n[bot]\nvendored = ["shop/_vendor/"]\n'
    code = DISCOUNT["shop/discounts.py"]
    project = Project(tmp_path, PRICES | {"tdd.toml": toml}).write(
        {"shop/_vendor/six.py": code, "scratch_1.py": code}
    )

    assert project.check().verdict == "pass"
