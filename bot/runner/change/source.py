"""The functions and values that a change adds or edits, and what is new in each."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property

from ast_grep_py import SgNode

from bot.rules.evidence import Novelty
from bot.runner.change.atoms import Atom, atoms, bound_names, logging_spans, renamed, tally
from bot.runner.change.files import Change
from bot.runner.change.pairing import Pairing
from bot.runner.change.support import stem
from bot.runner.host import Side
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import Span, field_text, find, line_of, span, within
from bot.runner.syntax.tokens import Token, fingerprint, tokenize

_METADATA = {"__all__", "__version__", "__author__", "__slots__", "version", "VERSION", "Version"}
_DECLARING = {"var", "let", "const", "pub", "mut", "export", "static", "private", "readonly"}


@dataclass(eq=False)
class Edit:
    new: Unit
    old: Unit | None
    fresh: list[SgNode] = field(default_factory=list)
    """The statements that the base did not have. For a value, its definition."""
    shapes: set[str] = field(default_factory=set)
    """Those of the fresh statements, whatever their variables are called."""
    gained: list[Atom] = field(default_factory=list)
    novelty: Novelty = "none"

    @cached_property
    def statements(self) -> list[SgNode]:
        return self.new.module.language.statements(self.new) if self.new.kind == "function" else []

    def statement_at(self, node: SgNode) -> SgNode | None:
        """The innermost statement that holds a node."""
        holding = [statement for statement in self.statements if within(span(node), span(statement))]
        return holding[-1] if holding else None

    def is_fresh(self, node: SgNode) -> bool:
        statement = self.statement_at(node)
        if statement is None:
            return self.old is None or any(atom.node == node for atom in self.gained)
        return statement in self.fresh


class Source:
    def __init__(self, change: Change) -> None:
        old, new = _code(change, "base"), _code(change, "head")
        self.renames = _renames(Pairing(old, new, change.moves, {}), old, new)
        self.pairing = pairing = Pairing(old, new, change.moves, self.renames)
        self.added_names = {word for unit in pairing.added for word in unit.defines}
        changed = [unit for unit in new if unit in pairing.edited or unit not in pairing.old_of]
        self.edits = [Edit(unit, pairing.old_of.get(unit)) for unit in changed if _acts(unit)]
        self.gone = [unit for unit in pairing.removed if _acts(unit)]
        self._find_fresh()
        self._find_novelty()
        self.edits += self._rebound({stem(path) for path in change.changed("source")})

    def _rebound(self, modules: set[str]) -> list[Edit]:
        """Imports that give an old name to something else, which is no code of this change's own."""
        imports = ((new, old) for new, old in self.pairing.old_of.items() if new.kind == "import")
        edited = [
            (new, old) for new, old in imports if new in self.pairing.edited and new.origin == old.origin
        ]
        own = modules | self.added_names
        return [Edit(new, old, novelty="tweaked") for new, old in edited if new.words - old.words - own]

    @cached_property
    def names(self) -> set[str]:
        """What a test must mention to call changed code directly."""
        return {name for edit in self.edits for name in edit.new.names if name}

    def is_called(self, edit: Edit) -> bool:
        """By other code of the change, or in effect, if that code has come to use the same member."""
        members = set(re.findall(r"\b(?:self|this)\.(\w+)", edit.new.text))
        siblings = (other for other in self.edits if other is not edit and other.new.scope == edit.new.scope)
        if any(atom.name in members for other in siblings for atom in other.gained):
            return True
        names = {name for name in edit.new.names if name == edit.new.name or name in self.added_names}
        changed = (*self.pairing.added, *self.pairing.edited)
        return any(unit.words & names for unit in changed if unit is not edit.new)

    @cached_property
    def lost_literals(self) -> set[str]:
        def literals(unit: Unit | None) -> Counter[str]:
            return (
                Counter(token.text for token in unit.tokens if token.kind == "literal") if unit else Counter()
            )

        return {literal for edit in self.edits for literal in literals(edit.old) - literals(edit.new)}

    def _find_fresh(self) -> None:
        lost = Counter(key for unit in self.gone for key in self._keys(unit))
        candidates: list[tuple[Edit, SgNode, str]] = []
        for edit in self.edits:
            before, after = self._keys(edit.old), self._keys(edit.new)
            for kind, old_from, old_to, new_from, new_to in SequenceMatcher(
                None, before, after, False
            ).get_opcodes():
                if kind != "equal":
                    lost.update(before[old_from:old_to])
                    candidates += [(edit, edit.statements[n], after[n]) for n in range(new_from, new_to)]
        for edit, statement, key in candidates:
            if lost[key]:
                lost[key] -= 1
            elif not any(
                within(quiet, span(statement)) and quiet[0] == span(statement)[0]
                for quiet in logging_spans(edit.new)
            ):
                edit.fresh.append(statement)
                edit.shapes.add(key)

    def _keys(self, unit: Unit | None) -> list[str]:
        """One for each statement, without the statements inside it or the names of its variables."""
        if unit is None or unit.kind != "function":
            return []
        language = unit.module.language
        names = {**self.renames, **dict.fromkeys(bound_names(unit), "_")}
        statements = language.statements(unit)
        spans = [span(statement) for statement in statements]

        def inner(statement: SgNode, outer: Span) -> set[Span]:
            blocks = (span(block) for block in find(statement, language.blocks))
            return {hole for hole in (*blocks, *spans) if hole != outer and within(hole, outer)}

        pairs = zip(statements, spans, strict=True)
        return [fingerprint(tokenize([node], language, inner(node, outer)), names) for node, outer in pairs]

    def _find_novelty(self) -> None:
        named = (u for u in (*self.pairing.added, *self.pairing.removed) if u.kind != "import")
        inlined = {word for unit in named for word in unit.defines}
        before = {e: tally(atoms(e.old, self.renames, inlined)) if e.old else Counter() for e in self.edits}
        after = {edit: atoms(edit.new, {}, inlined) for edit in self.edits}
        all_before = sum(
            (*before.values(), *(tally(atoms(u, self.renames, inlined)) for u in self.gone)), Counter[str]()
        )
        all_after = sum(map(tally, after.values()), Counter[str]())
        for edit in self.edits:
            gained = (tally(after[edit]) - before[edit]) & (all_after - all_before)
            lost = (before[edit] - tally(after[edit])) & (all_before - all_after)
            edit.gained = [atom for atom in after[edit] if atom.name in gained and _is_new_here(edit, atom)]
            if edit.old and _is_tweak(edit.old, edit.new, self.renames):
                edit.novelty = "tweaked"
            elif gained:
                # To call the same thing in another way is to give up nothing.
                gave_up = any(
                    not name.endswith("()") for name in (lost if edit.old else all_before - all_after)
                )
                edit.novelty = "rewritten" if gave_up else "added"
            elif lost:
                edit.novelty = "removed"


def _code(change: Change, side: Side) -> list[Unit]:
    """Only what some suite can run: the rest is reported as unread."""
    return [
        unit
        for unit in change.units(side, "source")
        if not unit.inline_test and change.is_run(unit.module.path)
    ]


def _acts(unit: Unit) -> bool:
    return unit.kind not in ("import", "group") and unit.name not in _METADATA


def _is_new_here(edit: Edit, atom: Atom) -> bool:
    statement = edit.statement_at(atom.node)
    if statement is None and edit.old:
        return edit.new.module.lines[line_of(atom.node) - 1].strip() not in edit.old.text
    return statement is None or statement in edit.fresh


def _leaves(unit: Unit) -> list[Token]:
    kept = (t for t in unit.tokens if t.kind not in ("open", "close") and t.text not in _DECLARING)
    return [token._replace(text="=") if token.text == ":=" else token for token in kept]


def _is_tweak(old: Unit, new: Unit, renames: dict[str, str]) -> bool:
    """The same code but for a negation, or for which values, operators and variables it has."""
    before, after = _leaves(old), _leaves(new)
    negations = [sum(token.text in ("not", "!") for token in tokens) for tokens in (before, after)]
    before, after = ([t for t in tokens if t.text not in ("not", "!")] for tokens in (before, after))
    local = bound_names(old) & bound_names(new)

    def shape(tokens: list[Token]) -> list[str]:
        return ["value" if t.kind == "literal" or t.text in local else t.text for t in tokens]

    if [token.kind for token in before] != [token.kind for token in after]:
        return shape(before) == shape(after)
    if sorted(old.text.split("\n")) == sorted(new.text.split("\n")):
        return False  # whole lines have changed places
    quiet = logging_spans(new)
    pairs = [
        (a, b) for a, b in zip(before, after, strict=True) if not any(within(span(b.node), s) for s in quiet)
    ]
    words = {(renames.get(a.text, a.text), b.text) for a, b in pairs if a.kind == "word"}
    is_consistent = len(words) == len(dict(words)) == len({later for _, later in words})
    differing = [
        (a.text, b.text)
        for a, b in pairs
        if a.kind != "word" and b.text not in (a.text, renamed(a.text, renames))
    ]
    if (
        differing
        and sorted(a for a, _ in differing) == sorted(b for _, b in differing)
        and len(differing) > 2
    ):
        return False  # branches or entries have changed places
    return bool(differing) or negations[0] != negations[1] or not is_consistent


def _renames(pairing: Pairing, old: list[Unit], new: list[Unit]) -> dict[str, str]:
    """Names that have gone from the changed source, each with the one that took its place."""
    proposed = {(before.name, after.name) for after, before in pairing.old_of.items()}
    for after in pairing.edited:
        tokens = _leaves(pairing.old_of[after]), _leaves(after)
        if [token.kind for token in tokens[0]] == [token.kind for token in tokens[1]]:
            bound = bound_names(after)
            aligned = zip(*tokens, strict=True)
            proposed |= {
                (a.text, b.text) for a, b in aligned if a.kind == b.kind == "word" and b.text in bound
            }
    different = {(before, after) for before, after in proposed if before != after}
    if not different:
        return {}
    still_defined = {word for unit in new for word in unit.defines}
    already_defined = {word for unit in old for word in unit.defines}
    choices = Counter(before for before, _ in different)
    return {
        before: after
        for before, after in different
        if choices[before] == 1 and before not in still_defined and after not in already_defined
    }


def is_guarded(statement: SgNode, unit: Unit, reached: Sequence[SgNode] = ()) -> bool:
    """Only another platform or version runs it, or it marks something as abstract.

    An arm that holds one of the `reached` statements is this platform's.
    """
    language = unit.module.language
    path = [statement, *statement.ancestors()]
    arms = (
        arm
        for arm, outer in zip([statement, *path], path, strict=False)
        if language.platform_guard.search(field_text(outer, "condition"))
    )
    is_abstract = language.raises.match(statement.text()) and "NotImplemented" in statement.text()
    return bool(is_abstract) or any(not any(within(span(one), span(arm)) for one in reached) for arm in arms)
