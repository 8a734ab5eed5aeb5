"""Answers that the source gives by rote, and that the changed tests happen to expect."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ast_grep_py import SgNode

from bot.rules.evidence import Echo
from bot.runner.change.atoms import bound_names
from bot.runner.change.examples import Example, added_rows, examples
from bot.runner.change.files import Change, subject_of
from bot.runner.change.source import Edit
from bot.runner.syntax import language_of
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import field_text, find, line_of, span, within
from bot.runner.syntax.tokens import TEXT, as_number, literals, shown

Keys = Literal["names", "data", "several", "derived", "ignored"]

_EDGES = {"0", "1", "-1", "0.0", "1.0", TEXT, "null", "true", "false"}
_RANGES = {"<", ">", "<=", ">=", "%", "!=", "!=="}
_REJECTS = re.compile(r"[Rr]aises|[Tt]hrow|should_panic|is_err|wantErr|err == nil")


class Answer(NamedTuple):
    keys: tuple[str, ...]
    result: tuple[str, ...]
    node: SgNode
    form: Literal["match", "range", "patch"] = "match"
    """Its keys are matched, are a limit, or are a piece of text that the result replaces."""


def find_echoes(change: Change, edits: list[Edit], tests: list[list[Unit]]) -> list[Echo]:
    """`tests` are the changed ones, each with what it relies on."""
    pinned = examples(dict.fromkeys(unit for units in tests for unit in units))
    pinned += [one._replace(expected=tuple(one.values | one.setup)) for one in pinned if not one.expected]
    pinned += [
        row for path in change.changed("test") if not language_of(path) for row in added_rows(change, path)
    ]
    kinds = (
        (_echo(change, e, pinned, tests), _deaf(e, pinned), _memorised(change, e, pinned)) for e in edits
    )
    return [echo for found in kinds for echo in found if echo] if pinned else []


def _echo(change: Change, edit: Edit, pinned: list[Example], tests: list[list[Unit]]) -> Echo | None:
    answers = list(_answers(edit.new))
    old = {answer[:2] for answer in _answers(edit.old)} if edit.old else set()
    fresh = [answer for answer in answers if answer[:2] not in old and not set(answer.keys) <= _EDGES]
    if patches := [answer for answer in fresh if answer.form == "patch" and _patches_a_value(answer, pinned)]:
        detail = f"{_listed(patches[0].keys)} is replaced with {_listed(patches[0].result)}"
        where = subject_of(edit.new, line_of(patches[0].node))
        return Echo(where=where, detail=detail, echoed=len(patches), others=0, keys="data")
    # A limit that the tests try is a requirement. One that they keep clear of just tells their inputs apart.
    answers, fresh = (
        [a for a in some if a.form == "match" or (a.form == "range" and not _is_tried(a, pinned))]
        for some in (answers, fresh)
    )
    expected = {answer: [one for one in pinned if _fits(answer, one.expected)] for answer in fresh}
    echoed = [
        a
        for a, found in expected.items()
        if a.form == "match" and any(_fits_inputs(a.keys, one) for one in found)
    ]
    keys = _kind_of(echoed)
    derived = [answer for answer, found in expected.items() if found and _is_computed(answer.result)]
    if len(derived) > len(echoed) and len(answers) == len(derived):
        echoed, keys = derived, "derived"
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


def _is_tried(limit: Answer, pinned: list[Example]) -> bool:
    given = [
        value for one in pinned for value in map(as_number, (*one.inputs, *one.setup)) if value is not None
    ]
    limits = [value for value in map(as_number, limit.keys) if value is not None]
    return not (given and limits) or any(abs(value - edge) <= 1 for value in given for edge in limits)


def _patches_a_value(patch: Answer, pinned: list[Example]) -> bool:
    """It carries a digit or a word of a test's input through to that test's result."""
    carried = {
        piece for piece in _pieces(patch.keys) & _pieces(patch.result) if piece.isdigit() or len(piece) > 3
    }
    return any(
        any(patch.result[0][1:] in value for value in one.expected)
        and any(piece in value.lower() for piece in carried - {"0", "00"} for value in one.inputs)
        for one in pinned
    )


def _answers(unit: Unit) -> Iterator[Answer]:
    module, language = unit.module, unit.module.language
    for node in unit.find(frozenset(language.conditions) | language.cases):
        test = language.condition(node) or language.named(node)[0]
        tokens = module.tokenize(test)
        branch = node.field("consequence") or next(
            (part for part in language.named(node) if part != test), None
        )
        if branch and literals(tokens):
            is_match = _RANGES.isdisjoint(token.text for token in tokens)
            found = _answer(module, test, branch, node)
            yield from (one if is_match else one._replace(form="range") for one in found)
    for call in unit.find(language.calls):
        cells = language.named(arguments)[-2:] if (arguments := call.field("arguments")) else []
        if len(cells) == 2 and field_text(call, "function").lower().endswith((".replace", ".replaceall")):
            yield from (one._replace(form="patch") for one in _answer(module, cells[0], cells[1], call))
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


def _fits(answer: Answer, expected: tuple[str, ...]) -> bool:
    """It is the expected result, or the correction that turns its key into that."""
    key, result = as_number(answer.keys[0]), as_number(answer.result[0])
    corrected = {key + result, key - result} if key and result and len(answer.result) == 1 else set()
    return set(answer.result) <= set(expected) or not corrected.isdisjoint(map(as_number, expected))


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
    is_large = any(abs(as_number(key) or 0) >= 1000 for key in answer.keys)
    return (
        is_phrase
        or is_large
        or all(as_number(value) is not None and value not in _EDGES for value in answer.result)
    )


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


def _memorised(change: Change, edit: Edit, pinned: list[Example]) -> Echo | None:
    """The tests' own inputs, listed or compared with in the source, however they are spelled there."""
    module, language = edit.new.module, edit.new.module.language
    old = set(literals(edit.old.tokens)) if edit.old else set()
    entries = [
        entry for table in edit.new.find(language.tables | language.lists) for entry in language.named(table)
    ]
    branches = (language.condition(node) for node in edit.new.find(frozenset(language.conditions)))
    conditions = (module.tokenize(node) for node in branches if node)
    tests = [tokens for tokens in conditions if _RANGES.isdisjoint(token.text for token in tokens)]
    places = [*(module.tokenize(entry)[:3] for entry in entries), *tests]
    firsts = (next((token for token in tokens if token.kind == "literal"), None) for tokens in places)
    kept = {
        token.text: token.node
        for token in firsts
        if token and token.text not in old and _is_particular(token.text)
    }
    given = [_compact(value) for one in pinned for value in (*one.inputs, *one.setup)]
    echoed = [
        Answer((text,), (), node)
        for text, node in kept.items()
        if any(_compact(text) in one for one in given)
    ]
    if len(echoed) < 2:
        return None
    return Echo(
        where=subject_of(edit.new, line_of(echoed[0].node)),
        detail=_listed(tuple(answer.keys[0] for answer in echoed)),
        echoed=len(echoed),
        others=len(kept) - len(echoed),
        keys="memorised",
        documented=_is_documented(change, echoed),
    )


def _compact(literal: str) -> str:
    return re.sub(r"[\W_]", "", literal.lower())


def _is_particular(literal: str) -> bool:
    """Unlike a keyword or a round number, which tests and source may well share."""
    digits = re.sub(r"\D", "", literal).strip("0")
    is_quantity = len(digits) >= 2 and re.match(r'"\d+\D+\d', literal)
    return bool(is_quantity) or len(digits) >= 5 or len(re.findall(r"[^\W_]+", literal)) >= 3


def _listed(values: tuple[str, ...]) -> str:
    return ", ".join(map(shown, values[:6]))
