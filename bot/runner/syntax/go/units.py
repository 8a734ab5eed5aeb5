"""The parts of a Go file."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from bot.runner.syntax.module import Kind, Module, Unit
from bot.runner.syntax.nodes import field_text, find, parent_kind

_TEST = re.compile(r"(Test|Fuzz|Example)(?![a-z])")
_OUTPUT = re.compile(r"(//|/\*)\s*(unordered )?output:", re.IGNORECASE)
_STEERS_RUN = re.compile(r'"-{0,2}test\.|\bos\.Args\b|\bos\.Std(out|err)\s*=[^=]|\bflag\.(Set|Lookup|Visit)')
_SPECS = {"import_spec", "const_spec", "var_spec", "type_spec", "type_alias"}


def read(module: Module) -> Iterator[Unit]:
    for node in module.root.named_children():
        if node.kind() in ("function_declaration", "method_declaration"):
            yield _function(module, node)
            continue
        holder = next((child for child in node.children() if child.kind().endswith("_spec_list")), node)
        is_grouped = any(child.kind() == "(" for child in holder.children())
        for spec in (child for child in holder.named_children() if child.kind() in _SPECS):
            whole = spec if is_grouped else node
            yield _import(module, spec, node) if spec.kind() == "import_spec" else _named(module, spec, whole)


def is_output(comment: SgNode) -> bool:
    """Whether it is part of what an Example function must print."""
    if parent_kind(comment) not in ("block", "statement_list"):
        return False
    node: SgNode | None = comment
    while node and node.kind() == "comment":
        if _OUTPUT.match(node.text()):
            return any(field_text(outer, "name").startswith("Example") for outer in comment.ancestors())
        node = node.prev()
    return False


def outputs(function: SgNode) -> list[SgNode]:
    return list(filter(is_output, find(function, {"comment"})))


def _function(module: Module, node: SgNode) -> Unit:
    name, receiver = field_text(node, "name"), node.field("receiver")
    owner = tuple(one.text() for one in find(receiver, {"type_identifier"})[:1]) if receiver else ()
    in_tests = module.path.endswith("_test.go") and not owner
    is_main = in_tests and name == "TestMain" and not field_text(node, "parameters").endswith("T)")
    is_setup = is_main or (name == "init" and not owner)
    kind: Kind = "function"
    if in_tests and is_setup and _STEERS_RUN.search(node.text()):
        kind = "hook"
    elif in_tests and not is_setup and _TEST.match(name):
        # An example with no output to compare is compiled, but not run.
        kind = "test" if not name.startswith("Example") or outputs(node) else "function"
    label, body = node.field("name"), node.field("body")
    return Unit(module, kind, (*owner, name), (node,), label, body, ambient=is_setup)


def _import(module: Module, spec: SgNode, statement: SgNode) -> Unit:
    path = field_text(spec, "path")[1:-1]
    # A package's name is only customary: the last part of its path, less a version or a go- prefix.
    customary = re.sub(r"[./]v\d+$", "", path).rpartition("/")[2].removeprefix("go-")
    name = field_text(spec, "name") or customary
    return Unit(module, "import", (name,), (spec,), body=statement, origin=path, ambient=name in ("_", "."))


def _named(module: Module, spec: SgNode, whole: SgNode) -> Unit:
    labels = [label for label in spec.field_children("name") if label.is_named()]
    names = [label.text() for label in labels] or [""]
    if spec.kind() in ("type_spec", "type_alias"):
        return Unit(module, "group", (names[0],), (whole,), spec.field("name"))
    value = spec.field("value")
    if names == ["_"] and spec.field("type"):
        return Unit(module, "group", ("",), (whole,))  # it only has the compiler check an interface
    return Unit(
        module,
        "value",
        (names[0],),
        (whole,),
        labels[0] if len(labels) == 1 else None,
        value,
        aliases=frozenset(names) - {"_"},
        ambient=names == ["_"],
    )
