"""Recording and playing calls in JavaScript, which has no profiler hook: the source reports its own."""

import json
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ast_grep_py import SgNode

from bot.runner.adapters.base import Test
from bot.runner.adapters.javascript.detection import TEST_FILE
from bot.runner.adapters.javascript.naming import Naming
from bot.runner.calls.claims import is_public, owner_of
from bot.runner.calls.signature import label_of
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import Splice, find, span, wrap

MAX_FILES = 20
_RECORDER = "Object(globalThis).process?.__tddbot_calls__?."
_SPECIFIER = re.compile(r"""(?:from|require\()\s*["'](\.[^"']*?)(?:\.[cm]?[jt]sx?)?["']""")


def reporting(
    naming: Naming, known: Collection[str], wanted: list[Mapping[str, Any]], tests: Collection[Test]
) -> dict[str, bytes]:
    """The wanted functions, and the classes whose objects the tests may hand to them."""
    labels, paths = {one["label"] for one in wanted}, {one["path"]: None for one in wanted}
    importers = [naming.module(path) for path in (*paths, *sorted({test.file for test in tests}))]
    nearby = [path for module in importers if module for path in _imported(module, known)]
    overlay = {}
    for path in [*paths, *dict.fromkeys(nearby[:MAX_FILES])]:
        if module := naming.module(path):
            functions = (unit for unit in module.units if unit.kind == "function")
            if splices := [one for unit in functions for one in _report(unit, label_of(unit) in labels)]:
                overlay[path] = module.edited(splices)
    return overlay


def _imported(module: Module, known: Collection[str]) -> Iterator[str]:
    for specifier in _SPECIFIER.findall(module.text):
        stem = posixpath.normpath(posixpath.join(posixpath.dirname(module.path), specifier))
        paths = (stem + ending + suffix for ending in ("", "/index") for suffix in module.language.suffixes)
        yield from (path for path in paths if path in known and not TEST_FILE.fullmatch(path))


def _report(unit: Unit, is_wanted: bool) -> list[Splice]:
    body, owner = unit.body, owner_of(unit)
    function = body.parent() if body else None
    if body is None or function is None or not (is_wanted or owner):
        return []
    accessor = re.match(r"(?:\w+\s+)*?([gs]et)\s", unit.text.partition("(")[0])
    facts = {
        "target": label_of(unit) if is_wanted else None,
        "owner": owner and label_of(owner),
        "step": [accessor[1] if accessor else "method", unit.name] if is_public(unit) else None,
        "isBare": bool(owner) and (*unit.scope, "constructor") not in unit.module.by_names,
    }
    given = f"{json.dumps(facts)}, {_arguments(function)}"
    start, end = span(body)
    if unit.name == "constructor":
        opening = f" const __tddbot = {_RECORDER}building({given});"
        return [Splice(start + 1, start + 1, opening), Splice(end - 1, end - 1, "; __tddbot?.(this); ")]
    opening = f"{{ const __tddbot = {_RECORDER}enter({given}{', this' * bool(owner)}); try {{ "
    closing = " } finally { __tddbot?.(); } }"
    is_block = body.kind() == "statement_block"
    return wrap(body, opening, closing) if is_block else wrap(body, f"{opening}return (", f"){closing}")


def _arguments(function: SgNode) -> str:
    """An arrow function has no `arguments`, so they are put together again from its parameters."""
    if function.kind() != "arrow_function":
        return "Array.from(arguments)"
    listed = function.field("parameters")
    nodes = listed.named_children() if listed else function.field_children("parameter")
    patterns = (node.field("pattern") or node for node in nodes if node.kind() != "comment")
    return f"[{', '.join(map(_rebuilt, patterns))}]"


def _rebuilt(pattern: SgNode) -> str:
    if pattern.kind() == "object_pattern":
        names = find(pattern, {"shorthand_property_identifier_pattern"})
        return f"{{{', '.join(name.text() for name in names)}}}"
    is_plain = re.fullmatch(r"(\.\.\.)?[\w$]+|\[[\w$,.\s]*\]", pattern.text())
    return pattern.text() if is_plain else "undefined"
