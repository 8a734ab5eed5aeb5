"""What the compared calls must have done in an edit before their agreement proves anything."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import count, pairwise

from ast_grep_py import SgNode

from bot.runner.calls.hints import literals_of
from bot.runner.calls.signature import parameters
from bot.runner.change.atoms import logging_spans
from bot.runner.change.source import Edit, is_guarded
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import Span, Splice, parent_kind, span, within, wrap
from bot.runner.syntax.tokens import TEXT, Token, as_number

_ORDERINGS = {"<": -1, ">": 1, "<=": 1, ">=": -1}
"""Each with the side of equality on which the comparison comes out the other way."""
_LOGICAL = {"and", "or", "&&", "||", "??"}
_ARITHMETIC = {"+", "-", "*", "/", "//", "%", "**", "<<", ">>", "|", "&", "^"}
_OPERATIONS = ("binary_operator", "binary_expression", "boolean_operator", "comparison_operator")
_PATTERN_USE = re.compile(r"\bre\.|regex|RegExp|\.(match|test)\(|\(/", re.IGNORECASE)
_CACHE = re.compile(r"@[\w.]*(cache|memoi[sz]e)(\(.*\))?$", re.DOTALL)


@dataclass
class Goals:
    marks: set[tuple[int, bool]] = field(default_factory=set)
    """A statement that ran, or a condition with its outcome."""
    gaps: set[tuple[int, int]] = field(default_factory=set)
    """A comparison whose sides were equal (0), or apart by at most one in a direction."""
    values: set[int] = field(default_factory=set)
    """A new number or operation, which altered some result when it was nudged."""
    texts: set[str] = field(default_factory=set)
    """A new string, which some input or result held."""
    entry: int | None = None
    is_out_of_reach: bool = False
    """Part of the edit is of a kind that no number of calls can vouch for."""


class Instruments:
    """Probes for both sides of the edits. No two have the same number."""

    def __init__(self, edits: Iterable[Edit], all_old: list[Unit]) -> None:
        self._numbers = count()
        self._old_literals = literals_of(all_old)
        self._wraps: dict[Unit, list[list[Splice]]] = defaultdict(list)
        self.goals = {edit: self._goals(edit) for edit in edits}

    @property
    def splices(self) -> dict[Unit, list[Splice]]:
        """Where several begin or end at one place, the outer one opens first and closes last."""
        found = {}
        for unit, wraps in self._wraps.items():
            nested = sorted(wraps, key=lambda pair: (pair[0].start, -pair[1].start))
            found[unit] = [*(closing for _, closing in nested[::-1]), *(opening for opening, _ in nested)]
        return found

    def _goals(self, edit: Edit) -> Goals:
        new, old, goals = edit.new, edit.old, Goals()
        if new.kind != "function" or not edit.statements or (old and old.kind != "function"):
            return Goals(is_out_of_reach=True)
        goals.entry = self._ran(new, edit.statements[0])
        before, after = _Statements(old), _Statements(new)
        goals.is_out_of_reach = after.frame(old is not None) != before.frame(True) and (
            old is not None or bool(after.frame(False))
        )
        # One name in place of another may matter only for a type of input that no test has shown.
        goals.is_out_of_reach |= edit.novelty == "tweaked" and old is not None and _swaps_names(old, new)
        matcher = SequenceMatcher(None, before.keys, after.keys, autojunk=False)
        for kind, old_from, old_to, new_from, new_to in matcher.get_opcodes():
            if kind != "equal":
                for statement, tokens in before.rows[old_from:old_to] if old else ():
                    self._cover(goals, old or new, statement, tokens)
                for statement, tokens in after.rows[new_from:new_to]:
                    self._cover(goals, new, statement, tokens)
                    self._hold(goals, edit, statement, tokens)
        return goals

    def _ran(self, unit: Unit, statement: SgNode) -> int:
        number = next(self._numbers)
        self._wraps[unit].append(unit.module.language.before(statement, f"__tddbot_ran__({number})"))
        return number

    def _probe(self, unit: Unit, name: str, node: SgNode) -> int:
        number = next(self._numbers)
        self._wraps[unit].append(wrap(node, f" __tddbot_{name}__({number}, (", "))"))
        return number

    def _cover(self, goals: Goals, unit: Unit, statement: SgNode, tokens: list[Token]) -> None:
        language = unit.module.language
        if is_guarded(statement, unit):
            goals.is_out_of_reach = True
        elif not any(start == span(statement)[0] for start, _ in logging_spans(unit)):
            goals.marks.add((self._ran(unit, statement), True))
        tested: set[Span] = set()
        for node in (token.node for token in tokens if token.kind == "open"):
            tested |= {span(one) for one in _tested(node, unit, span(node) in tested)}
        for token in tokens:
            if token.kind in ("open", "word") and span(token.node) in tested:
                tested.remove(span(token.node))
                number = self._probe(unit, "nothing" if _is_defaulted(token.node) else "truth", token.node)
                goals.marks |= {(number, True), (number, False)}
            if token.kind == "open" and token.text in _OPERATIONS:
                self._cover_ordering(goals, unit, token.node)
        goals.is_out_of_reach |= language.name != "python" and any(t.text == "?." for t in tokens)

    def _cover_ordering(self, goals: Goals, unit: Unit, node: SgNode) -> None:
        signs, operands = _signs(node), unit.module.language.named(node)
        if _ORDERINGS.keys().isdisjoint(signs):
            return
        next(self._numbers)  # a probe is compared with the one whose number comes just before its own
        numbers = [self._probe(unit, "side", operand) for operand in operands]
        for sign, (_, number) in zip(signs, pairwise(numbers), strict=False):
            goals.gaps |= {(number, 0)} if sign in _ORDERINGS else set()
            if sign in _ORDERINGS and any(self._is_new_number(unit, operand) for operand in operands):
                goals.gaps.add((number, _ORDERINGS[sign]))

    def _is_new_number(self, unit: Unit, node: SgNode) -> bool:
        return node.text()[0].isdigit() and unit.module.language.literal(node) not in self._old_literals

    def _hold(self, goals: Goals, edit: Edit, statement: SgNode, tokens: list[Token]) -> None:
        """What is new outside a condition must be seen to matter."""
        unit, language = edit.new, edit.new.module.language
        if language.raises.match(statement.text()):
            return
        quiet = logging_spans(unit)
        conditions = [c for t in tokens if t.kind == "open" and (c := language.condition(t.node))]
        before = (
            Counter(token.text for token in edit.old.tokens)
            if edit.old
            else Counter(self._old_literals.keys())
        )
        gained = Counter(token.text for token in unit.tokens) - before
        for token in tokens:
            at = span(token.node)
            if token.text not in gained or any(within(at, silent) for silent in quiet):
                continue
            is_tested = any(within(at, span(condition)) for condition in conditions)
            parent = token.node.parent() or token.node
            if token.text.startswith(TEXT) or parent.kind() == "regex" or token.node.kind() == "regex":
                goals.texts.add(token.text[1:])
                goals.is_out_of_reach |= bool(_PATTERN_USE.search(statement.text()))
            elif is_tested or not _ORDERINGS.keys().isdisjoint(_signs(parent)):
                continue
            elif token.kind == "literal" and as_number(token.text) is not None and not _is_key(token.node):
                goals.values.add(self._probe(unit, "value", token.node))
            elif token.kind == "symbol" and token.text in _ARITHMETIC and parent.kind() in _OPERATIONS:
                goals.values.add(self._probe(unit, "value", parent))


class _Statements:
    """A function's statements, each with the tokens that are in none of the statements inside it."""

    def __init__(self, unit: Unit | None) -> None:
        self._unit = unit
        self._outside: list[Token] = []
        self.rows: list[tuple[SgNode, list[Token]]] = (
            [(statement, []) for statement in unit.module.language.statements(unit)] if unit else []
        )
        spans = [span(statement) for statement, _ in self.rows]
        for token in unit.tokens if unit else ():
            at = span(token.node)
            holding = [index for index, outer in enumerate(spans) if within(at, outer)]
            (self.rows[holding[-1]][1] if holding else self._outside).append(token)
        self.keys = [
            tuple(t.text for t in tokens if t.kind not in ("open", "close")) for _, tokens in self.rows
        ]

    def frame(self, with_signature: bool) -> Counter[str]:
        """The names and values around the statements: decorators, defaults, and the errors caught."""
        unit = self._unit
        if unit is None or unit.body is None:
            return Counter()
        own = {"self", "cls", *(parameter.name for parameter in parameters(unit))}
        decorators = unit.find(frozenset({"decorator"}))
        caches = [span(node) for node in decorators if _CACHE.match(node.text())]
        counted = [span(unit.body), *map(span, decorators)] if not with_signature else [unit.span]
        found = Counter(
            token.text
            for token in self._outside
            if token.kind in ("word", "literal")
            and token.text not in own
            and any(within(span(token.node), outer) for outer in counted)
            and not any(within(span(token.node), cache) for cache in caches)
        )
        return found + Counter({"<parameter>": len(own) * with_signature})


def _swaps_names(old: Unit, new: Unit) -> bool:
    """Rather than only renaming them, or putting them in another order."""
    before, after = ([token.text for token in unit.tokens if token.kind == "word"] for unit in (old, new))
    is_renamed = len(set(zip(before, after, strict=False))) == len(set(before)) == len(set(after))
    return not is_renamed and Counter(before) != Counter(after)


def _signs(node: SgNode) -> list[str]:
    return [child.text() for child in node.children() if not child.is_named()]


def _tested(node: SgNode, unit: Unit, is_tested: bool) -> Iterator[SgNode]:
    """The parts of a node whose truth decides what happens next."""
    language = unit.module.language
    parts = [language.condition(node) or node.field("condition")]
    if node.kind() in _OPERATIONS and not _LOGICAL.isdisjoint(_signs(node)):
        parts += [node.field("left"), node.field("right") if is_tested else None]
    elif is_tested and _signs(node) in (["not"], ["!"]):
        parts += language.named(node)
    for part in parts:
        while part and part.kind() in language.transparent:
            part = language.named(part)[0]
        if part and part.kind() not in ("empty_statement", "expression_statement"):
            yield part


def _is_defaulted(node: SgNode) -> bool:
    parent = node.parent()
    return parent is not None and "??" in _signs(parent)


def _is_key(node: SgNode) -> bool:
    parent = node.parent()
    in_pattern = any("pattern" in outer.kind() for outer in node.ancestors()[:4])
    return in_pattern or (parent_kind(node) == "pair" and parent is not None and parent.child(0) == node)
