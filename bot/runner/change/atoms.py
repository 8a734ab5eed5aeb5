"""What code does, as a bag of its values, operations and decisions. Moving code leaves the bag alone."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ast_grep_py import SgNode

from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import Span, field_text, find, parent_kind, span
from bot.runner.syntax.tokens import TEXT, Token

DECISION = "<if>"

# An operator and its opposite are one atom, since a refactor may swap the branches.
_SYMBOLS = {
    **dict.fromkeys(("if", "elif", "?", "and", "or", "&&", "||", "??", "?.", "case"), DECISION),
    **dict.fromkeys(("==", "!=", "===", "!==", "is"), "=="),
    **dict.fromkeys(("<", ">="), "<"),
    **dict.fromkeys((">", "<="), ">"),
    **dict.fromkeys(("for", "while", "loop"), "<loop>"),
    **dict.fromkeys(("raise", "throw", "assert"), "<raise>"),
    **dict.fromkeys(("except", "catch"), "<catch>"),
    **{
        sign + tail: sign
        for sign in ("+", "-", "*", "/", "//", "%", "**", "|", "^", "<<", ">>")
        for tail in ("", "=")
    },
    **{
        word: f"<{word}>"
        for word in ("break", "finally", "await", "yield", "del", "delete", "defer", "with", ":")
    },
}
_PLACEHOLDER = re.compile(r"%[-#0-9.]*[sdrfv]|\{[\w!:]*\}")
_LOGGING = re.compile(
    r"(\w+\.)*_?(log|logger|logging|slog|console)\.(debug|info|warn|error|exception|trace)", re.I
)


class Atom(NamedTuple):
    name: str
    node: SgNode

    @property
    def is_value(self) -> bool:
        """Zero, one and punctuation are the stuff of any code."""
        return bool(re.match(rf"-?\d|{TEXT}\w", self.name)) and self.name not in ("0", "1", "-1")


def bound_names(unit: Unit) -> set[str]:
    """Its parameters and variables, and the members that it assigns."""
    language = unit.module.language
    names = set()
    for binder in unit.find(frozenset(language.binders)):
        field = language.binders[binder.kind()]
        targets = binder.field_children(field) if field else [binder]
        names |= {
            word.text()
            for target in targets
            for word in find(target, language.words)
            if not _is_default(word)
        }
    return names


def _is_default(word: SgNode) -> bool:
    """As in `def f(size=LIMIT)`, where LIMIT is used rather than bound."""
    holder = next((node for node in word.ancestors()[:4] if "default_parameter" in node.kind()), None)
    return holder is not None and holder.child(0) != word


def logging_spans(unit: Unit) -> list[Span]:
    calls = unit.find(unit.module.language.calls)
    logging = [call for call in calls if _LOGGING.match(field_text(call, "function"))]
    return [span(node) for node in (*logging, *_wording(unit), *unit.module.language.asides(unit))]


def _wording(unit: Unit) -> list[SgNode]:
    """The sentences in the errors that it raises. One word may be a code, on which callers rely."""
    language = unit.module.language
    statements = language.statements(unit) if unit.kind == "function" else []
    raising = (
        one for one in statements if language.raises.match(one.text()) and not one.text().startswith("return")
    )
    texts = (node for one in raising for node in find(one, language.literals))
    return [node for node in texts if " " in (language.literal(node) or "").strip()]


def atoms(unit: Unit, renames: Mapping[str, str], inlined: Collection[str]) -> list[Atom]:
    """`inlined` are names that only one side defines: what they stand for is counted where it is defined."""
    local, quiet = bound_names(unit), logging_spans(unit)
    tokens = [t for t in unit.tokens if not (quiet and any(a <= span(t.node)[0] < b for a, b in quiet))]
    found: list[Atom] = []
    for token in tokens:
        word = renames.get(token.text, token.text)
        if (
            token.kind == "word"
            and word not in inlined
            and token.node.kind() not in unit.module.language.types
        ):
            if _is_member(token, unit) or not (token.text in local or _is_qualifier(token, unit)):
                found.append(Atom(word, token.node))
        elif token.kind == "open" and token.text in unit.module.language.calls:
            callee = re.split(r"\W", field_text(token.node, "function"))[-1]
            arguments = token.node.field("arguments")
            if arguments and callee not in inlined:
                count = len(unit.module.language.named(arguments))
                found += [Atom(f"{renames.get(callee, callee)}()", token.node)] * (count + 1)
        else:
            found += (
                Atom(name, token.node)
                for name in _plain_atoms(token._replace(text=renamed(token.text, renames)))
            )
    return found


def renamed(text: str, renames: Mapping[str, str]) -> str:
    """A message may name the function that it comes from."""
    return re.sub(r"\w+", lambda word: renames.get(word[0], word[0]), text) if renames else text


def _is_member(token: Token, unit: Unit) -> bool:
    parent = token.node.parent()
    field = unit.module.language.members.get(parent.kind()) if parent else None
    return bool(parent and field and parent.field(field) == token.node)


def _is_qualifier(token: Token, unit: Unit) -> bool:
    """As `sys` is in `sys.exit`, which is the same call however it is imported."""
    is_imported = any(other.kind == "import" for other in unit.module.by_word.get(token.text, ()))
    return is_imported and parent_kind(token.node) in unit.module.language.members


def _plain_atoms(token: Token) -> Iterator[str]:
    if token.kind == "literal" and token.text.startswith(TEXT):
        # By its words, so that another way of formatting a string is not something new.
        yield from (TEXT + part for part in re.findall(r"\w+|[^\w\s]", _PLACEHOLDER.sub("", token.text[1:])))
    elif token.kind == "literal":
        yield token.text
    elif token.kind == "symbol" and token.text in _SYMBOLS and "splat" not in parent_kind(token.node):
        yield _SYMBOLS[token.text]


def tally(found: list[Atom]) -> Counter[str]:
    return Counter(atom.name for atom in found)
