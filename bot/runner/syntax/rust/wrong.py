"""Code that turns a function's result into a wrong one, written from the type that it declares."""

import re

from ast_grep_py import SgNode

from bot.runner.syntax.nodes import field_text

_PLAIN = {
    r"[iu](\d+|size)": "v.wrapping_add(1 + v / 4)",
    r"f32|f64": "v * 1.25 + 1.0",
    r"bool": "!v",
    r"char": "if v == 'X' { 'Y' } else { 'X' }",
    r"String": '(if v.starts_with("X") { "Y" } else { "X" }).repeat(v.len().max(1))',
    r"&('\w+ )?str": 'if v == "X" { "Y" } else { "X" }',
}


def altered(declared: SgNode) -> str | None:
    """An expression of `v`. None for a type that is the project's own, since it may be anything."""
    parts = (declared.field("type_arguments") or declared).named_children()
    if declared.kind() == "tuple_type":
        others = [altered(part) for part in parts]
        cells = (f"{{ let v = v.{index}; {other or 'v'} }}" for index, other in enumerate(others))
        return f"({', '.join(cells)},)" if any(others) else None
    if declared.kind() == "generic_type" and parts and (inner := altered(parts[0])):
        outer = field_text(declared, "type").rpartition("::")[2]
        mapped = {"Option": "v.map(%s)", "Result": "v.map(%s)", "Vec": "v.into_iter().map(%s).collect()"}
        return mapped[outer] % f"|v| -> {parts[0].text()} {{ {inner} }}" if outer in mapped else None
    return next((code for pattern, code in _PLAIN.items() if re.fullmatch(pattern, declared.text())), None)
