"""A function's parameters, and a first value for each from its default, its annotation or its use."""

import ast
import re
from contextlib import suppress
from typing import Any, NamedTuple

from ast_grep_py import SgNode

from bot.runner.calls.values import Node, Value, mapping, named, script
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import span

MAX_DEPTH = 3
CONSTRUCTORS = ("__init__", "constructor")
_PARAMETER = re.compile(r"(\w+|\{.*\})(\?)?\s*(?::\s*((?:[^=]|=>)+?))?\s*(?:=(?!>)\s*(.+))?", re.DOTALL)
_WORDS = {"true": True, "false": False}
_SAMPLES: dict[str, Value] = {
    **dict.fromkeys(("int", "number"), 3),
    **dict.fromkeys(("str", "string"), "Hello big world"),
    **dict.fromkeys(("bool", "boolean"), True),
    "float": 2.5,
    "bytes": Node("bytes", "abc"),
    "decimal": Node("decimal", "12.50"),
    "date": Node("date", "2024-03-15"),
    "datetime": Node("datetime", "2024-03-15 10:30:00"),
    "timedelta": Node("timedelta", "3600"),
}
_COLLECTIONS = {
    **dict.fromkeys(("list", "sequence", "iterable", "collection", "array", "readonlyarray"), "list"),
    **{kind: kind for kind in ("set", "frozenset", "iterator", "tuple")},
}
_USES = {
    "str": r"@\.(lower|upper|[lr]?strip|split|replace|startswith|endswith|title|trim|to\w+Case|\w+sWith)"
    r"""|@\s*[!=]==?\s*["']""",
    "list[int]": r"\b(sum|max|min)\(@\)|Math\.\w+\(\.\.\.@\)",
    "int": r"@\s*(//?|\*|-|[<>]=?|[!=]==?|%|\+)\s*-?\d|\d\s*(//?|\*|-|[<>]=?)\s*@(?![.\[(])"
    r"|@\s*(//?|-)\s|\s(//?|-)\s*@(?![.\[(])"
    r"|\b(range|abs|round|divmod|floor|ceil)\(@[,)]",
}


class Parameter(NamedTuple):
    name: str
    annotation: str = ""
    default: str | None = None
    is_keyword: bool = False
    """It can only be given by name."""


def parameters(unit: Unit) -> list[Parameter]:
    """Those of a class are its constructor's, or else its declared fields."""
    if unit.kind == "group":
        members = [member for member in unit.module.units if member.names[:-1] == unit.names]
        if constructor := next((member for member in members if member.name in CONSTRUCTORS), None):
            return parameters(constructor)
        texts = [m.text for m in members if m.kind == "value" and "ClassVar" not in m.text]
        return [field for field in _read(texts) if field.annotation]
    language, listed = unit.module.language, _parameter_list(unit)
    if listed is None:
        return []
    nodes = [listed] if listed.kind() in language.words else language.named(listed)
    found = _read([node.text() for node in nodes])
    return found[1:] if found and found[0].name in ("self", "cls", "this") else found


def _parameter_list(unit: Unit) -> SgNode | None:
    holders = unit.body.ancestors()[:1] if unit.body else []
    fields = (holder.field(name) for holder in holders for name in ("parameters", "parameter"))
    return next((field for field in fields if field and span(field)[0] >= unit.span[0]), None)


def _read(texts: list[str]) -> list[Parameter]:
    found, is_keyword = [], False
    for text in texts:
        is_keyword |= text.startswith("*")
        bare = re.sub(r"^((public|private|protected|readonly)\s+)+", "", text.strip())
        if parts := _PARAMETER.fullmatch(bare):
            default = parts[4] or ("undefined" if parts[2] else None)
            found.append(Parameter(parts[1], parts[3] or "", default, is_keyword))
    return found


def literal_value(code: str) -> Value:
    """None unless it is a plain literal."""
    with suppress(ValueError, SyntaxError, TypeError):
        return _WORDS[code] if code in _WORDS else _as_value(ast.literal_eval(code))
    return None


def _as_value(literal: Any) -> Value:
    if isinstance(literal, list | tuple):
        return Node(type(literal).__name__, "", tuple(map(_as_value, literal)))
    if isinstance(literal, dict):
        return mapping({name: _as_value(value) for name, value in literal.items()})
    return literal if isinstance(literal, str | int | float) else None


def label_of(unit: Unit) -> str:
    return f"{unit.module.path}:{'.'.join(unit.names)}"


def sample(parameter: Parameter, unit: Unit, depth: int = 0) -> Value:
    """None if nothing says what it takes."""
    if parameter.name.startswith("{"):
        fields = _read(parameter.name[1:-1].split(","))
        found = {field.name: sample(field, unit, depth) for field in fields}
        return mapping({name: value for name, value in found.items() if value is not None})
    constants = unit.module.by_word.get(parameter.default or "", [])
    default = literal_value(
        constants[0].body.text() if constants and constants[0].body else parameter.default or ""
    )
    annotated = _of_type(parameter.annotation, unit, depth)
    if default is not None and (annotated is None or type(default) is type(annotated) is not Node):
        return default
    if parameter.annotation:
        return annotated
    code, name = unit.module.language.code(unit), rf"(?<![\w.]){re.escape(parameter.name)}\b"
    used = next((kind for kind, use in _USES.items() if re.search(use.replace("@", name), code)), "")
    return _of_type(used, unit, depth)


def first_call(kind: str, label: str, unit: Unit, has_keywords: bool = True, depth: int = 0) -> Node | None:
    """A step that calls it with a value for each parameter that needs one."""
    needed = [parameter for parameter in parameters(unit) if parameter.default is None]
    values = [sample(parameter, unit, depth) for parameter in needed]
    given = (
        named(p.name, v) if p.is_keyword and has_keywords else v for p, v in zip(needed, values, strict=True)
    )
    return None if None in values else Node(kind, label, tuple(given))


def _of_type(annotation: str, unit: Unit, depth: int) -> Value:
    text = re.sub(r"\s*\|\s*(None|null|undefined)\b|\b(None|null)\s*\||^readonly\s", "", annotation).strip()
    if choice := re.match(r"""(?:\w*\.?Literal\[)("[^"]*"|'[^']*')|("[^"]*"|'[^']*')\s*\|""", text):
        options = re.findall(r"""["']([^"']*)["']""", text)
        return Node("option", (choice[1] or choice[2])[1:-1], tuple(options))
    text = re.sub(r"^(\w+)\[\]$", r"list[\1]", text.strip("\"'"))
    parts = re.fullmatch(r"(?:\w+\.)*(\w+)(?:[\[<](.*)[\]>])?(?:\s*\|.*)?", text, re.DOTALL)
    if parts is None or depth > MAX_DEPTH:
        return None
    name, inner = parts[1].lower(), [_of_type(part, unit, depth + 1) for part in _split(parts[2] or "")]
    if parts[1] in unit.module.by_word and (made := _instance(parts[1], unit, depth)):
        return made
    if not inner or inner[0] is None:
        return _SAMPLES.get(name)
    if name in ("optional", "union"):
        return inner[0]
    if name in ("dict", "mapping", "record") and len(inner) == 2 and inner[1] is not None:
        return mapping(dict(zip(_several(inner[0]), _several(inner[1]), strict=True)))
    if name == "tuple" and "..." not in text:
        return None if None in inner else Node("tuple", "", tuple(inner))
    return Node(_COLLECTIONS[name], "", _several(inner[0])) if name in _COLLECTIONS else None


def _instance(name: str, unit: Unit, depth: int) -> Value:
    owner = unit.module.by_word[name][0]
    if owner.kind != "group":
        return None
    if re.search(r"Enum\b", owner.text):
        members = [label_of(m) for m in unit.module.units if m.kind == "value" and m.scope == owner.names]
        return Node("choice", members[0], tuple(members)) if members else None
    call = first_call("call", label_of(owner), owner, depth=depth + 1)
    return script(call) if call else None


def _several(value: Value) -> tuple[Value, ...]:
    if isinstance(value, str):
        return "pear", "Apple", "fig", "kiwi"
    return (value, value + 4, value - 2, value + 1) if type(value) in (int, float) else (value,) * 4  # type: ignore[operator]


def _split(arguments: str) -> list[str]:
    parts, depth = [""], 0
    for character in arguments:
        depth += (character in "[<(") - (character in "]>)")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]
