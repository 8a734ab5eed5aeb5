"""Every kind of finding, gathered from where each is declared."""

import importlib
import pkgutil
from functools import cache
from typing import get_args

from bot.rules.findings import Code, Proof

_INTRODUCTION = """# Findings

<!-- Made by script/findings. -->

A `fail` is for the author to fix. An `ask` stops the change until the author adds the missing proof or a
maintainer [accepts it](pull-requests.md#who-can-clear-a-finding). A `note` stops nothing. The
severities down to "Beside the proofs" can be [set in `tdd.toml`](configuration.md#bot).
"""
_DECLARING = ("problems", "codes")
_FEATURES = {"Plans": "bot.rules.plan.", "Probes": "bot.rules.probes."}
_FEATURES |= {"Agents": "bot.rules.agent.", "Roadmaps": "bot.rules.roadmap."}


@cache
def codes(package: str = "bot.rules") -> dict[str, list[Code]]:
    """By the name of the module that declares them."""
    modules = pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
    found: dict[Code, str] = {}
    for name in sorted((module.name for module in modules), key=lambda name: not name.endswith(_DECLARING)):
        for value in vars(importlib.import_module(name)).values():
            if isinstance(value, Code):
                found.setdefault(value, name)
    return {name: [code for code in found if found[code] == name] for name in dict.fromkeys(found.values())}


def adjustable() -> list[Code]:
    """Those whose severity `tdd.toml` can set. A job asks too, and lacks what the other rules import."""
    return [code for found in codes("bot.rules.referee.proofs").values() for code in found]


def reference() -> str:
    """The text of docs/findings.md."""
    every = [code for found in codes().values() for code in found]
    sections = {
        proof.capitalize(): [code for code in every if code.proof == proof] for proof in get_args(Proof)
    }
    sections["Beside the proofs"] = [code for code in adjustable() if code.proof is None]
    for title, package in _FEATURES.items():
        sections[title] = [code for name in codes() if name.startswith(package) for code in codes()[name]]
    sections["No verdict"] = [code for code in every if not any(code in some for some in sections.values())]
    lines = [_INTRODUCTION]
    for title, found in sections.items():
        lines += [f"## {title}\n", "| Code | Severity | Meaning | Fix |", "|---|---|---|---|"]
        lines += [f"| `{code.name}` | {code.severity} | {code.meaning} | {code.fix} |" for code in found]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference(), end="")
