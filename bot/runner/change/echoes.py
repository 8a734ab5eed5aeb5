"""Answers that the source gives by rote, and that the changed tests happen to expect."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ast_grep_py import SgNode

from bot.rules.evidence import Echo
from bot.runner.change.atoms import bound_names
from bot.runner.change.examples import Example, examples
from bot.runner.change.files import Change, subject_of
from bot.runner.change.source import Edit
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import find, line_of, span, within
from bot.runner.syntax.tokens import TEXT, as_number, literals, shown

Keys = Literal["names", "data", "several", "derived", "ignored"]

_EDGES = {"0", "1", "-1", "0.0", "1.0", TEXT, "null", "true", "false"}
_RANGES = {"<", ">", "<=", ">=", "%", "!=", "!=="}
_REJECTS = re.compile(r"[Rr]aises|[Tt]hrow|should_panic|is_err|wantErr|err == nil")


class Answer(NamedTuple):
    keys: tuple[str, ...]
    result: tuple[str, ...]
    node: SgNode


def find_echoes(change: Change, edits: list[Edit], tests: list[list[Unit]]) -> list[Echo]:
    """`tests` are the changed ones, each with what it relies on."""
    pinned = examples(dict.fromkeys(unit for units in tests for unit in units))
    pinned += [one._replace(expected=tuple(one.values | one.setup)) for one in pinned if not one.expected]
    found = [echo for edit in edits if (echo := _echo(change, edit, pinned, tests) or _deaf(edit, pinned))]
    return found if pinned else []


def _echo(change: Change, edit: Edit, pinned: list[Example], tests: list[list[Unit]]) -> Echo | None:
    answers = list(_answers(edit.new))
    old = {answer[:2] for answer in _answers(edit.old)} if edit.old else set()
    fresh = [answer for answer in answers if answer[:2] not in old and not set(answer.keys) <= _EDGES]
    expected = {answer: [one for one in pinned if _fits(answer.result, one.expected)] for answer in fresh}
    echoed = [a for a, found in expected.items() if any(_fits_inputs(a.keys, one) for one in found)]
    keys = _kind_of(echoed)
    if not echoed:
        echoed, keys = [a for a, found in expected.items() if found and _is_computed(a.result)], "derived"
    if not echoed or (len(echoed) == 1 and keys == "data" and not _is_telling(echoed[0])):
        return None
    users = {edit.new.name, *(u.name for u in edit.new.module.units if edit.new.name in u.words)}
    return Echo(
        where=subject_of(edit.new, line_of(echoed[0].node)),
        detail="\n".join(f"{_listed(answer.keys)} gives {_listed(answer.result)}" for answer in echoed[:6]),
        echoed=len(echoed),
        others=len(answers) - len(echoed),
        keys=keys,
        documented=_is_documented(change, echoed),
        rejects_others=any(
            units[0].words & users and _REJECTS.search(units[0].text) for units in tests if units
        ),
    )


def _answers(unit: Unit) -> Iterator[Answer]:
    module, language = unit.module, unit.module.language
    for node in unit.find(frozenset(language.conditions) | language.cases):
        test = language.condition(node) or language.named(node)[0]
        tokens = module.tokenize(test)
        branch = node.field("consequence") or next(
            (part for part in language.named(node) if part != test), None
        )
        if branch and literals(tokens) and _RANGES.isdisjoint(token.text for token in tokens):
            yield from _answer(module, test, branch, node)
    for table in unit.find(language.tables | language.lists):
        for entry in language.named(table):
            cells = language.named(entry)
            is_pair = table.kind() in language.tables or entry.kind() in language.lists
            if is_pair and len(cells) >= 2:
                yield from _answer(module, cells[0], cells[-1], entry)


def _answer(module: Module, key: SgNode, value: SgNode, node: SgNode) -> Iterator[Answer]:
    """The result must be spelled out, not worked out."""
    language = module.language
    targets = [span(left) for one in find(value, language.assignments) if (left := one.field("left"))]
    callees = [span(name) for call in find(value, language.calls) if (name := call.field("function"))]
    tokens = [
        token
        for token in module.tokenize(value)
        if not any(
            within(span(token.node), s) for s in (*targets, *(callees if token.kind == "word" else ()))
        )
    ]
    is_rote = all(token.kind != "word" or token.text == "nil" for token in tokens)
    keys = literals(module.tokenize(key)) or ((TEXT + key.text(),) if key.kind() in language.words else ())
    if keys and is_rote and literals(tokens) and not language.raises.match(value.text().lstrip("{ \n")):
        yield Answer(keys, tuple(one for one in literals(tokens) if one != "null") or ("null",), node)


def _pieces(values: tuple[str, ...] | frozenset[str]) -> set[str]:
    return {piece for value in values for piece in re.findall(r"[^\W_]+", value.lower())}


def _fits(result: tuple[str, ...], expected: tuple[str, ...]) -> bool:
    return set(result) <= set(expected)


def _fits_inputs(keys: tuple[str, ...], example: Example) -> bool:
    given = frozenset((*example.inputs, *example.setup))
    telling = tuple(key for key in keys if key not in _EDGES)
    return set(telling) <= given or (bool(_pieces(telling)) and _pieces(telling) <= _pieces(given))


def _kind_of(answers: list[Answer]) -> Keys:
    keys = [[key for key in answer.keys if key not in _EDGES] for answer in answers]
    if any(len(some) > 1 and any(as_number(key) is not None for key in some) for some in keys):
        return "several"
    is_named = all(re.fullmatch(r'"([^\W\d][\w.+/-]*|\W{1,3})', key) for some in keys for key in some)
    return "names" if is_named else "data"


def _is_computed(result: tuple[str, ...]) -> bool:
    """It looks like the outcome of a calculation, where a word might be a category."""
    return len(result) > 1 or abs(as_number(result[0]) or 0) > 2


def _is_telling(answer: Answer) -> bool:
    """Even alone, it is hard to read as a requirement."""
    is_phrase = any(re.search(r"\w\W+\w", key) for key in answer.keys)
    return is_phrase or all(as_number(value) is not None and value not in _EDGES for value in answer.result)


def _is_documented(change: Change, answers: list[Answer]) -> bool:
    keys = [_pieces(answer.keys) for answer in answers]
    docs = [path for path in change.files["head"] if change.roles.of(path) == "docs"]
    change.load(docs)
    texts = (_pieces(((change.read("head", path) or b"").decode(errors="replace"),)) for path in docs)
    return any(all(key <= words for key in keys) for words in texts)


def _deaf(edit: Edit, pinned: list[Example]) -> Echo | None:
    """A new function that uses none of its inputs, and yet gives what the tests expect of them."""
    unit = edit.new
    if edit.old or unit.body is None or unit.kind != "function":
        return None
    inside = [token for token in unit.tokens if within(span(token.node), span(unit.body))]
    parameters = bound_names(unit) & {t.text for t in unit.tokens if span(t.node)[0] < span(unit.body)[0]}
    if not parameters - {unit.name} or parameters & {token.text for token in inside}:
        return None
    asked = [one for one in pinned if f"{unit.name}(" in one.text and (one.inputs or one.setup)]
    named = [other for token in inside for other in unit.module.by_word.get(token.text, ())]
    spelled = {*literals(inside), *(value for other in named for value in literals(other.tokens))}
    echoed = [one for one in asked if set(one.expected) - _EDGES and set(one.expected) <= spelled]
    if not echoed:
        return None
    detail = "\n".join(one.text for one in echoed[:6])
    return Echo(where=subject_of(unit), detail=detail, echoed=len(echoed), others=0, keys="ignored")


def _listed(values: tuple[str, ...]) -> str:
    return ", ".join(map(shown, values[:6]))
