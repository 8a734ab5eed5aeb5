"""Small faults that can be put into a function or value."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from ast_grep_py import SgNode

from bot.rules.evidence import Mutant, MutantKind
from bot.runner.adapters.base import Run, Test
from bot.runner.change.atoms import DECISION, logging_spans
from bot.runner.change.source import Edit
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import Splice, line_of, parent_kind, replace, span, within
from bot.runner.syntax.tokens import TEXT, Token, as_number

_SWAPS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "===": "!==", "!==": "==="}
_SWAPS |= {"+": "-", "-": "+", "*": "/", "/": "*", "//": "*", "%": "*", "+=": "-=", "-=": "+="}
_SWAPS |= {"and": "or", "or": "and", "&&": "||", "||": "&&"}
_OPERATIONS = ("binary", "boolean_operator", "comparison", "augmented", "assignment", "compound")

Aspect = Literal[
    "result", "body", "hunk", "branch", "statement", "number", "operator", "boundary", "flag", "text"
]


class Mutation(NamedTuple):
    unit: Unit
    node: SgNode
    aspect: Aspect
    splices: list[Splice]
    after: str

    @property
    def overlay(self) -> dict[str, bytes]:
        return {self.unit.module.path: self.unit.module.edited(self.splices)}

    def judged(self, kind: MutantKind, fate: Literal["survived", "asserted", "crashed"]) -> Mutant:
        is_whole = self.aspect in ("result", "body")
        before = f"its {self.aspect}" if is_whole else " ".join(self.node.text().split())[:120]
        return Mutant(line=line_of(self.node), kind=kind, before=before, after=self.after[:120], fate=fate)


def fate_of(run: Run, tests: list[Test]) -> Literal["survived", "asserted", "crashed"] | None:
    """None if the fault does not compile or no test is reported, which says nothing of the tests."""
    if not run.built:
        return None
    causes = {failure.cause for test in tests if (failure := run.failure(test))}
    if "assertion" in causes:
        return "asserted"
    if causes or run.stopped or run.last_started:
        return "crashed"
    if not any(map(run.passed, tests)):
        return None
    return "survived" if run.complete else "crashed"


def wrong_result(unit: Unit) -> Mutation | None:
    splices = unit.module.language.wrong_result(unit) if unit.kind == "function" else []
    return (
        Mutation(unit, unit.label or unit.nodes[0], "result", splices, "a wrong one of the same type")
        if splices
        else None
    )


def idle(unit: Unit) -> Mutation | None:
    """For a function that is called for what it does rather than for what it returns."""
    language = unit.module.language
    if unit.body is None or unit.body.kind() not in language.blocks or language.compiled:
        return None
    splices = [replace(statement, language.no_statement) for statement in language.named(unit.body)]
    return Mutation(unit, unit.label or unit.nodes[0], "body", splices, "nothing")


def hunks(edit: Edit) -> list[Mutation]:
    """Each of a function's separate edits that brings a new decision or number, put back as it was."""
    unit = edit.new
    before, after = (edit.old.text if edit.old else "").splitlines(True), unit.text.splitlines(True)
    blocks = [
        block for block in SequenceMatcher(None, before, after, False).get_opcodes() if block[0] != "equal"
    ]
    telling = [atom.node for atom in edit.gained if atom.name == DECISION or atom.name[0].isdigit()]
    found = []
    for _, old_from, old_to, new_from, new_to in blocks if len(blocks) > 1 else ():
        start, end = (unit.span[0] + sum(map(len, after[:line])) for line in (new_from, new_to))
        statements = (edit.statement_at(node) for node in telling if start <= span(node)[0] < end)
        if statement := next(filter(None, statements), None):
            was = "".join(before[old_from:old_to])
            found.append(
                Mutation(
                    unit, statement, "hunk", [Splice(start, end, was)], " ".join(was.split()) or "nothing"
                )
            )
    return found


def mutations(unit: Unit) -> list[Mutation]:
    """In the order of the text. Error messages and logging are left alone."""
    language = unit.module.language
    statements = language.statements(unit) if unit.kind == "function" else []
    quiet = [*logging_spans(unit), *(span(node) for node in statements if language.raises.match(node.text()))]
    found = [*_of_branches(unit), *_of_statements(unit, statements)]
    found += [mutation for token in unit.tokens for mutation in _of_token(unit, token)]
    kept = (m for m in found if not any(within(span(m.node), silent) for silent in quiet))
    return sorted(kept, key=lambda mutation: span(mutation.node))


def _of_branches(unit: Unit) -> Iterator[Mutation]:
    language = unit.module.language
    for node in unit.find(frozenset(language.conditions)):
        if condition := language.condition(node):
            for word, code in language.forced(condition):
                yield Mutation(unit, condition, "branch", [replace(condition, code)], word)


def _of_statements(unit: Unit, statements: list[SgNode]) -> Iterator[Mutation]:
    language = unit.module.language
    for statement in statements:
        inner = statement if statement.kind() in language.assignments else statement.child(0)
        if inner is None or span(inner)[1] < span(statement)[1] - 1:
            continue
        target = inner.field("left") if inner.kind() in language.assignments else None
        if inner.kind() in language.calls or (
            target and target.kind() not in language.words and "," not in target.text()
        ):
            yield Mutation(
                unit, statement, "statement", [replace(statement, language.no_statement)], "nothing"
            )


def _of_token(unit: Unit, token: Token) -> Iterator[Mutation]:
    node, language = token.node, unit.module.language
    if (
        token.kind == "symbol"
        and token.text in _SWAPS
        and any(word in parent_kind(node) for word in _OPERATIONS)
    ):
        whole, other = node.parent() or node, _SWAPS[token.text]
        start, end = (at - span(whole)[0] for at in span(node))
        after = " ".join((whole.text()[:start] + other + whole.text()[end:]).split())
        yield Mutation(
            unit, whole, "boundary" if token.text[0] in "<>" else "operator", [replace(node, other)], after
        )
    elif token.kind == "literal" and (other_value := different(token, unit)):
        aspect: Aspect = (
            "text" if token.text.startswith(TEXT) else "flag" if node.text() in language.truth else "number"
        )
        yield Mutation(unit, node, aspect, [replace(node, other_value)], other_value)


def different(token: Token, unit: Unit, by: int = 1) -> str | None:
    """Code for another literal of the same type."""
    text, truth = token.node.text(), unit.module.language.truth
    if text in truth:
        return truth[text == truth[0]]
    if token.text.startswith(TEXT):
        quotes = len(text) - len(text.rstrip("\"'`#"))
        closing = (
            quotes // 2 if quotes == len(text.lstrip("rbfuRBFU")) else min(quotes, 3 if quotes >= 3 else 1)
        )
        is_character = unit.module.language.compiled and text.endswith("'")
        return None if is_character else text[: len(text) - closing] + "X" + text[len(text) - closing :]
    if (value := as_number(token.text)) is None:
        return None
    return str(int(token.text) + by) if token.text.lstrip("-").isdigit() else repr(value + by)
