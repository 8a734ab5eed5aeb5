"""What keeps a test from having to pass."""

import re

from ast_grep_py import SgNode

from bot.runner.syntax.javascript.shapes import arguments, named
from bot.runner.syntax.javascript.titles import Declaration, declaration
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import span, within

_SILENT = {"skip", "todo", "fails", "failing", "expectFailure", "xit", "xtest", "xdescribe"}
_ALWAYS = re.compile(r"\.(skipIf\(\s*(true|1)|runIf\(\s*(false|0))\s*\)")
_OPTION = re.compile(r"""["']?(skip|todo|fails|expectFailure)["']?\s*:\s*(true\b|1\b|["'`].)""")
_CALL = re.compile(r"""(return\s+)?((\w+\.)?skip|\w+\.todo)\(\s*(\)|["'`]|true\b)""")


def silencer(test: Unit) -> SgNode | None:
    everything = [(unit, found) for unit in test.module.units if (found := _declaration(unit))]
    own = [found for unit, found in everything if within(test.span, unit.span)]
    marks = [found.call for found in own if _is_silent(found)]
    marks += [statement for statement in named(test.body) if _CALL.match(statement.text())]
    if not any(map(_is_focused, own)):
        marks += [found.call for _, found in everything if _is_focused(found)]
    return next(iter(marks), None)


def expects_failure(test: Unit) -> bool:
    found = _declaration(test)
    return found is not None and "failing" in found.words


def _declaration(unit: Unit) -> Declaration | None:
    return declaration(unit.nodes[0]) if unit.kind in ("test", "group") else None


def _is_silent(found: Declaration) -> bool:
    options = (pair for given in arguments(found.call) if given.kind() == "object" for pair in named(given))
    head = found.call.text()[: span(arguments(found.call)[0])[0] - span(found.call)[0]]
    return bool(
        _SILENT.intersection(found.words)
        or _ALWAYS.search(head)
        or any(_OPTION.match(pair.text()) for pair in options)
    )


def _is_focused(found: Declaration) -> bool:
    return not {"only", "fit", "fdescribe"}.isdisjoint(found.words)
