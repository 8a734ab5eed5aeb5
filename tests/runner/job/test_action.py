"""The action installs a short list of its own, which must be enough and agree with the project's."""

import sys
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import grimp
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[3]
PINS = (ROOT / "actions/check/requirements.txt").read_text().splitlines()
NAMES = {Requirement(pin).name for pin in PINS}


def test_its_pins_are_the_projects():
    assert set(PINS) <= set((ROOT / "requirements.txt").read_text().splitlines())


def test_its_pins_include_their_own_dependencies():
    wanted = [Requirement(text) for name in NAMES for text in requires(name) or ()]
    needed = {each.name for each in wanted if not each.marker or each.marker.evaluate({"extra": ""})}

    assert set(map(canonicalize_name, needed)) <= NAMES


def test_the_runner_imports_nothing_else():
    # Read from the source, so that an import inside a function counts too.
    graph = grimp.build_graph("bot", include_external_packages=True, cache_dir=None)
    imported = {module.partition(".")[0] for module in graph.find_upstream_modules("bot.runner.job.__main__")}
    sources = packages_distributions()

    outside = imported - sys.stdlib_module_names - {"bot"}
    assert "pydantic" in outside
    assert {canonicalize_name(sources[module][0]) for module in outside} <= NAMES
