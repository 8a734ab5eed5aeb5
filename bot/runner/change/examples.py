"""The literal inputs and results that a test pins, and how two versions of a test compare."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ast_grep_py import SgNode

from bot.rules.evidence import Revision
from bot.runner.change.files import Change
from bot.runner.syntax.language import Check, Strength, number
from bot.runner.syntax.module import Module, Unit
from bot.runner.syntax.nodes import Span, field_text, span, within
from bot.runner.syntax.tokens import TEXT, as_number, fingerprint, literals

MAX_ROWS = 1000
MIN_TABLE = 3
_MOCKING = re.compile("mock|patch|stub|fake|spy|suppress|Error|Exception", re.IGNORECASE)


class Example(NamedTuple):
    inputs: tuple[str, ...]
    expected: tuple[str, ...]
    setup: frozenset[str]
    """The literals of the statements that lead up to it."""
    text: str
    worked_out: frozenset[str] = frozenset()
    """Those of them that only go to make some expected value."""

    @property
    def values(self) -> frozenset[str]:
        return frozenset((*self.inputs, *self.expected))


def examples(units: Iterable[Unit]) -> list[Example]:
    """One for each check, and one for each row of a table."""
    found = []
    for unit in units:
        module, checked = unit.module, [span(check.node) for check in unit.checks]
        rows = _rows(unit, checked)
        taken = [*checked, *map(span, rows), *(span(c.expected) for c in unit.checks if c.expected)]
        loose = [
            t for t in unit.tokens if t.kind == "literal" and not any(within(span(t.node), s) for s in taken)
        ]
        setup = frozenset(literals(loose))
        answers = _answers(unit)
        worked_out = setup - set(
            literals(t for t in loose if not any(within(span(t.node), s) for s in answers))
        )
        found += [
            _example(module, check.node, check.expected, setup)._replace(worked_out=worked_out)
            for check in unit.checks
        ]
        found += [_example(module, row, _last_cell(module, row), frozenset()) for row in rows]
    return found


def _answers(unit: Unit) -> list[Span]:
    """The expected values, and each assignment to a name that is used in nothing else."""
    spans = [span(check.expected) for check in unit.checks if check.expected]
    for assignment in reversed(unit.find(unit.module.language.assignments)):
        name, own = field_text(assignment, "left"), span(assignment)
        uses = [span(t.node) for t in unit.tokens if t.text == name and not within(span(t.node), own)]
        if uses and all(any(within(use, answer) for answer in spans) for use in uses):
            spans.append(own)
    return spans


def _rows(unit: Unit, checked: list[Span]) -> list[SgNode]:
    language = unit.module.language
    rows: list[SgNode] = []
    for node in unit.find(language.lists | language.tables | language.calls):
        outer = next((a for a in node.ancestors() if a.kind() not in language.transparent), None)
        is_entry = outer is not None and outer.kind() in language.lists
        if is_entry and not any(within(span(node), taken) for taken in (*checked, *map(span, rows[-1:]))):
            rows.append(node)
    return [row for row in rows if len(literals(unit.module.tokenize(row))) > 1]


def _last_cell(module: Module, row: SgNode) -> SgNode:
    if wanted := module.language.wanted_cell(row):
        return wanted
    cells = module.language.named(row.field("arguments") or row)
    return next((cell for cell in reversed(cells) if not cell.text().startswith(("id=", "marks="))), row)


def _example(module: Module, node: SgNode, expected: SgNode | None, setup: frozenset[str]) -> Example:
    tokens = [token for token in module.tokenize(node) if token.kind == "literal"]
    result = module.tokenize(expected) if expected else []
    inputs = literals(
        token for token in tokens if not (expected and within(span(token.node), span(expected)))
    )
    return Example(inputs, literals(result), setup, " ".join(node.text().split())[:200])


def compare(
    old: Sequence[Unit],
    new: Sequence[Unit],
    renames: Mapping[str, str],
    lost_by_source: Collection[str],
) -> Revision:
    """Each side is a test with what it relies on."""
    before, after = examples(old), examples(new)
    # An input may have been moved out of the test, into a constant.
    named = frozenset(value for unit in new if unit.kind == "value" for value in literals(unit.tokens))
    hoisted = named - {value for unit in old if unit.kind == "value" for value in literals(unit.tokens)}
    before = [one._replace(setup=one.setup - hoisted) for one in before]
    lost = [one for one in before if not any(_is_same(one, other) for other in after)]
    # A helper's check, which has no literal of its own, would be the same as any other.
    telling = [one for one in before if one.values | one.setup]
    gained = [one for one in after if one not in before and not any(_is_same(o, one) for o in telling)]
    given_up = {value for one in lost for value in one.values | one.setup}
    given_up -= {value for one in after for value in one.values | one.setup}
    follows_source = bool(given_up) and all(_is_near(value, lost_by_source) for value in given_up)
    dropped = [one for one in lost if not any(_continues(one, other) for other in gained)]
    dropped = [
        one for one in dropped if not any(_is_near(value, lost_by_source) for value in one.values & given_up)
    ]
    return Revision(
        as_strict=_is_as_strict(_checks(old, renames), _checks(new, {})),
        same_expectations={one.expected for one in before} <= {one.expected for one in after},
        dropped_example=dropped[0].text if dropped else None,
        follows_source=follows_source,
        only_extended=_is_only_extended(old, new),
    )


def _is_only_extended(old: Sequence[Unit], new: Sequence[Unit]) -> bool:
    before, after = (
        Counter(t.text for unit in units for t in unit.tokens if t.kind in ("word", "literal"))
        for units in (old, new)
    )
    gained = after - before
    return bool(gained) and not before - after and not any(map(_MOCKING.search, gained))


def _changed_rows(change: Change, path: str) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """The lines that a file of examples lost and gained, each with its cells but for the commonest."""
    before, after = (
        (change.read(side, path) or b"").decode(errors="replace").splitlines() for side in ("base", "head")
    )
    cells = {line: set(re.findall(r"[\w.-]+", line)) for line in (*before[:MAX_ROWS], *after[:MAX_ROWS])}
    counts = Counter(cell for row in cells.values() for cell in row)
    common = {cell for cell, times in counts.items() if times > max(2, len(cells) / 2)}
    rows = {line: row - common for line, row in cells.items() if row - common}
    lost, gained = (
        {line: rows[line] for line in rows if line not in other} for other in ({*after}, {*before})
    )
    return lost, gained


def dropped_row(change: Change, path: str) -> str | None:
    """A line that is gone, and of which no new line keeps even half."""
    lost, gained = _changed_rows(change, path)
    kept = (
        line for line, old in lost.items() if any(2 * len(old & new) >= len(old) for new in gained.values())
    )
    return min(lost.keys() - kept, default=None)


def added_rows(change: Change, path: str) -> list[Example]:
    """Nothing says which cell is the result, so each stands as both."""
    rows = {
        line: tuple(number(cell) or TEXT + cell for cell in row)
        for line, row in _changed_rows(change, path)[1].items()
    }
    return [Example(cells, cells, frozenset(), line.strip()[:200]) for line, cells in rows.items()]


def is_contained(old: Sequence[Unit], others: Iterable[Sequence[Unit]]) -> bool:
    """Every example of a test is in some other test that checks as firmly, as after a merge or a split."""
    firmest = max((check.strength for unit in old for check in unit.checks), default=Strength.NONE)
    pools = [
        {token.text for unit in units for token in unit.tokens if token.kind == "literal"}
        for units in others
        if any(check.strength >= min(firmest, Strength.PARTIAL) for unit in units for check in unit.checks)
    ]
    wanted = [values for one in examples(old) if (values := one.values | one.setup)]
    return bool(wanted) and all(any(values <= pool for pool in pools) for values in wanted)


def shares_inputs(old: Unit, new: Unit) -> bool:
    """Both ask the same question, whatever answer they expect."""
    before, after = ([{*one.inputs, *one.setup} for one in examples([unit])] for unit in (old, new))
    asked = set[str]().union(*before)
    return bool(asked) and asked <= set[str]().union(*after)


def shares_table(old: Sequence[Unit], new: Sequence[Unit]) -> bool:
    """Most of the questions in one test's table are in the other's. Each comes with what it relies on."""
    before, after = ({one.inputs for one in examples(units) if one.inputs} for units in (old, new))
    return len(before) >= MIN_TABLE and 2 * len(before & after) > len(before)


def keeps_table(old: Sequence[Unit], new: Sequence[Unit]) -> bool:
    """Every row of one test's table is in the other's, with the same answer."""
    before, after = ({one[:2] for one in examples(units) if one.values} for units in (old, new))
    return len(before) >= MIN_TABLE and before <= after


def _is_same(old: Example, new: Example) -> bool:
    return old[:2] == new[:2] and old.setup <= new.setup


def _continues(old: Example, new: Example) -> bool:
    """The same question with another answer, or the same answer to another question."""
    has_inputs = {*old.inputs, *(old.setup - old.worked_out)} <= {*new.inputs, *new.setup}
    return has_inputs or old.expected == new.expected


def _is_near(literal: str, others: Collection[str]) -> bool:
    """The same text or a part of it, or a number on either side of the same boundary."""
    value = as_number(literal)
    if value is None:
        return any(len(other) > 1 and other[1:] in literal for other in others if as_number(other) is None)
    return any(
        abs(value - other) <= 1 for other in map(as_number, others) if other is not None and abs(other) > 1
    )


def _checks(units: Sequence[Unit], renames: Mapping[str, str]) -> list[tuple[str, Check]]:
    return [(fingerprint(unit.module.tokenize(c.node), renames), c) for unit in units for c in unit.checks]


def _is_as_strict(old: list[tuple[str, Check]], new: list[tuple[str, Check]]) -> bool:
    def only_in(checks: list[tuple[str, Check]], others: list[tuple[str, Check]]) -> list[tuple[int, float]]:
        shared = Counter((key, check.strength) for key, check in others)
        ranks = []
        for key, check in checks:
            shared[key, check.strength] -= 1
            if shared[key, check.strength] < 0 and check.strength:
                ranks.append((int(check.strength), -check.tolerance))
        return sorted(ranks, reverse=True)

    lost, gained = only_in(old, new), only_in(new, old)
    return len(gained) >= len(lost) and all(
        later >= earlier for earlier, later in zip(lost, gained, strict=False)
    )
