"""Test runners. A new one is one module and one row here, or an entry point in `tddbot.adapters`."""

from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import cast

from bot.rules.config import CONFIG_PATH, suggest
from bot.rules.findings import UsageError
from bot.rules.problems import CONFIG_INVALID
from bot.runner.adapters.base import Adapter

ENTRY_POINTS = "tddbot.adapters"

# Detection tries them in this order, and takes the first for each language.
BUILT_IN = {
    "pytest": "bot.runner.adapters.pytest:Pytest",
    "vitest": "bot.runner.adapters.vitest:Vitest",
    "jest": "bot.runner.adapters.jest:Jest",
    "node": "bot.runner.adapters.node:Node",
    "junit": "bot.runner.adapters.junit:JUnit",
    "gradle": "bot.runner.adapters.gradle:Gradle",
    "exec": "bot.runner.adapters.exec:Exec",
    "go": "bot.runner.adapters.go:GoTest",
    "cargo": "bot.runner.adapters.cargo:Cargo",
}


def adapter_named(name: str) -> type[Adapter]:
    if name in BUILT_IN:
        return cast(type[Adapter], resolve_name(BUILT_IN[name]))
    plugins = entry_points(group=ENTRY_POINTS)
    if name in plugins.names:
        return cast(type[Adapter], plugins[name].load())
    fix = suggest(name, [*BUILT_IN, *sorted(plugins.names)])
    message = f"{CONFIG_PATH}: there is no adapter named {name[:60]!r}."
    raise UsageError(CONFIG_INVALID.finding(message, fix=fix, path=CONFIG_PATH))
