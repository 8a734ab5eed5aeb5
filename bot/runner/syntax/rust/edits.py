"""Rust files with tests taken out or brought in."""

from collections.abc import Collection

from ast_grep_py import SgNode

from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import Span, Splice, span, within
from bot.runner.syntax.rust.doctests import is_doctest
from bot.runner.syntax.rust.units import COMMENTS


def without(module: Module, units: Collection[Unit]) -> str:
    gone = {cut for unit in units for cut in _cuts(unit, units)}
    return module.edited(_blank(module, cut) for cut in gone).decode()


def graft(code: Module, tests: Module) -> str:
    splices = [_blank(code, extent) for extent in _test_extents(code)]
    for (start, end), unit in _test_extents(tests).items():
        if (place := _place(code, unit)) is not None:
            splices.append(Splice(place, place, f"\n{tests.text[start:end]}\n"))
    return code.edited(splices).decode()


def _blank(module: Module, cut: Span) -> Splice:
    return Splice(*cut, "\n" * module.text.count("\n", *cut))


def _cuts(unit: Unit, gone: Collection[Unit]) -> list[Span]:
    siblings = (one for one in unit.module.units if one.kind == "import" and one.body == unit.body)
    if unit.kind != "import" or all(one in gone for one in siblings):
        return [_extent(unit)]
    comma = unit.nodes[0].next()
    return [unit.span, *([span(comma)] if comma and comma.text() == "," else [])]


def _extent(unit: Unit) -> Span:
    """With the attributes and doc comments that would otherwise fall to the next item."""
    if is_doctest(unit):
        return unit.span
    first = last = unit.body if unit.kind == "import" and unit.body else unit.nodes[-1]
    while (earlier := first.prev()) and _is_attached(earlier):
        first = earlier
    end = last.next()
    return span(first)[0], span(end if end and end.kind() == "empty_statement" else last)[1]


def _is_attached(node: SgNode) -> bool:
    return node.kind() == "attribute_item" or (node.kind() in COMMENTS and node.field("inner") is None)


def _test_extents(module: Module) -> dict[Span, Unit]:
    """The outermost parts that belong to the tests."""
    extents = {_extent(unit): unit for unit in module.units if unit.inline_test}
    return {
        extent: unit
        for extent, unit in extents.items()
        if not any(extent != other and within(extent, other) for other in extents)
    }


def _place(code: Module, unit: Unit) -> int | None:
    """Where a part of another version's tests goes. Nowhere, if what it belongs to is missing."""
    owner = unit.names[:-1]
    owners = [
        one for one in code.units if one.names == owner and not one.inline_test and one.kind != "import"
    ]
    if is_doctest(unit) and unit.nodes[0].field("outer"):
        return owners[0].span[0] if owners else None
    bodies = [span(one.body) for one in owners if one.holes and one.body]
    if owner and not bodies:
        return None
    start, end = (bodies[0][0] + 1, bodies[0][1] - 1) if owner else (0, len(code.text))
    return start if is_doctest(unit) else end
