"""Every kind of finding, gathered from where each is declared."""

import importlib
import pkgutil
from functools import cache

import bot.rules
from bot.rules.findings import Code


@cache
def codes() -> dict[str, list[Code]]:
    """By the name of the module that declares them."""
    names = (module.name for module in pkgutil.walk_packages(bot.rules.__path__, "bot.rules."))
    found: dict[Code, str] = {}
    for name in sorted(names, key=lambda name: not name.endswith("problems")):
        for value in vars(importlib.import_module(name)).values():
            if isinstance(value, Code):
                found.setdefault(value, name)
    return {name: [code for code in found if found[code] == name] for name in dict.fromkeys(found.values())}


def adjustable() -> list[Code]:
    """Those whose severity `tdd.toml` can set: a judgement's findings, not the reasons for having none."""
    return [code for module, found in codes().items() if ".proofs." in module for code in found]
