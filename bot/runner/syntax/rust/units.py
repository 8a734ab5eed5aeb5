"""The parts of a Rust file, and which of them exist only for tests."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from ast_grep_py import SgNode

from bot.runner.syntax.module import Kind, Module, Unit
from bot.runner.syntax.nodes import field_text, find, span
from bot.runner.syntax.rust import doctests

COMMENTS = frozenset({"line_comment", "block_comment"})

_TEST = re.compile(r"#\[\s*(\w+::)*(test|rstest|test_case|test_matrix|quickcheck|proptest|\w+_test)\b")
_TEST_ONLY = re.compile(r"#\[\s*cfg\s*\(\s*(all\s*\(([^()]|\([^()]*\))*?)?(?<![\w\"-])(doc)?test\s*[,)]")
_TEST_FILE = re.compile(r"(\w+_)?tests?")
_HOLDERS = {"mod_item", "impl_item", "trait_item"}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("function_item", "macro_definition"), "function"),
    **dict.fromkeys(("const_item", "static_item"), "value"),
    **dict.fromkeys(("macro_invocation", "expression_statement"), "statement"),
}


def read(module: Module) -> Iterator[Unit]:
    return _block(module, module.root, (), False)


def is_test_file(path: str) -> bool:
    """An integration test, or a module that is named for holding tests."""
    file = PurePosixPath(path)
    return file.suffix == ".rs" and ("tests" in file.parts or bool(_TEST_FILE.fullmatch(file.stem)))


def attributes(unit: Unit) -> list[SgNode]:
    return [node for node in unit.nodes if node.kind() == "attribute_item"]


def _block(module: Module, block: SgNode, scope: tuple[str, ...], for_tests: bool) -> Iterator[Unit]:
    children = block.named_children()
    yield from doctests.read(module, [node for node in children if node.kind() in COMMENTS], scope, True)
    comments: list[SgNode] = []
    marks: list[SgNode] = []
    for node in children:
        if node.kind() in COMMENTS:
            comments.append(node)
        elif node.kind() == "attribute_item":
            marks.append(node)
        elif node.kind() == "inner_attribute_item":
            for_tests |= bool(_TEST_ONLY.match(node.text().replace("!", "", 1)))
        elif node.kind() != "empty_statement":
            units = list(_item(module, (*marks, node), scope, for_tests))
            yield from doctests.read(module, comments, units[0].names, False) if units else ()
            yield from units
            comments, marks = [], []


def _item(
    module: Module, nodes: tuple[SgNode, ...], scope: tuple[str, ...], for_tests: bool
) -> Iterator[Unit]:
    *marks, node = nodes
    is_test = node.kind() == "function_item" and any(_TEST.match(mark.text()) for mark in marks)
    for_tests = for_tests or is_test or any(_TEST_ONLY.match(mark.text()) for mark in marks)
    in_test_file = is_test_file(module.path)
    inline = for_tests and not in_test_file
    if node.kind() == "use_declaration":
        yield from _imports(module, node, scope, inline)
        return
    kind = "test" if is_test else _KINDS.get(node.kind(), "group")
    label, body = node.field("name"), node.field("body") or node.field("value")
    name = label.text() if label else ""
    aliases: frozenset[str] = frozenset()
    if node.kind() == "impl_item":
        name, trait = (
            re.sub(r"<.*|\s", "", field_text(node, part), flags=re.S) for part in ("type", "trait")
        )
        name, aliases = f"{name} as {trait}" if trait else name, frozenset({name})
    if kind == "statement" and (for_tests or in_test_file):
        # A macro that is called here makes tests, the first of them usually named by its first word.
        words = [word.text() for word in find(node, {"identifier"})][1:]
        kind, name = "test", next((w for w in words if f"fn {w}(" in node.text()), next(iter(words), ""))
    holes = frozenset({span(body)} if body and node.kind() in _HOLDERS else ())
    yield Unit(module, kind, (*scope, name), nodes, label, body, holes, aliases, inline_test=inline)
    if body and holes:
        yield from _block(module, body, (*scope, name), for_tests)


def _imports(module: Module, statement: SgNode, scope: tuple[str, ...], inline: bool) -> Iterator[Unit]:
    for leaf, origin in _leaves(statement.field("argument"), ""):
        parts = re.findall(r"\w+|\*", f"{origin}{leaf.text()}".removesuffix("::self"))
        yield Unit(
            module,
            "import",
            (*scope, parts[-1]),
            (leaf,),
            body=statement,
            origin=origin,
            ambient=parts[-1] == "*",
            inline_test=inline,
        )


def _leaves(tree: SgNode | None, origin: str) -> Iterator[tuple[SgNode, str]]:
    if tree and tree.kind() == "scoped_use_list":
        yield from _leaves(tree.field("list"), f"{origin}{field_text(tree, 'path')}::")
    elif tree and tree.kind() == "use_list":
        yield from (leaf for child in tree.named_children() for leaf in _leaves(child, origin))
    elif tree and tree.kind() not in COMMENTS:
        yield tree, origin
