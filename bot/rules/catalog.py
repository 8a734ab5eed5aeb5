"""Every kind of finding, gathered from where each is declared."""

import importlib
import pkgutil
from functools import cache
from typing import get_args

import bot.rules
from bot.rules.findings import Code, Proof

_INTRODUCTION = """# Findings

<!-- Made by script/findings. -->

A `fail` is for the author to fix. An `ask` stops the change until the author adds the missing proof or a
maintainer [accepts it](pull-requests.md#who-can-clear-a-finding). A `note` stops nothing. Any severity but
those under "No verdict" can be [set in `tdd.toml`](configuration.md#bot).
"""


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


def reference() -> str:
    """The text of docs/findings.md."""
    every = [code for found in codes().values() for code in found]
    sections = {
        proof.capitalize(): [code for code in every if code.proof == proof] for proof in get_args(Proof)
    }
    sections["Beside the proofs"] = [code for code in adjustable() if code.proof is None]
    sections["No verdict"] = [code for code in every if code not in adjustable()]
    lines = [_INTRODUCTION]
    for title, found in sections.items():
        lines += [f"## {title}\n", "| Code | Severity | Meaning | Fix |", "|---|---|---|---|"]
        lines += [f"| `{code.name}` | {code.severity} | {code.meaning} | {code.fix} |" for code in found]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference(), end="")
