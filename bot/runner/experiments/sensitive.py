"""Whether the tests notice when each changed function is taken back or broken."""

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, zip_longest
from math import inf

from ast_grep_py import SgNode

from bot.rules.evidence import Cause, CodeChange, Mutant, MutantKind
from bot.rules.model import digest
from bot.runner.adapters.base import Test
from bot.runner.change.atoms import DECISION
from bot.runner.change.files import subject_of
from bot.runner.change.inputs import ignored_inputs, stored_inputs
from bot.runner.change.source import Edit, is_guarded
from bot.runner.experiments.faults import Faults
from bot.runner.experiments.mutations import Mutation, fate_of, hunks, idle, mutations, wrong_result
from bot.runner.experiments.reach import Reach
from bot.runner.experiments.trial import Trial
from bot.runner.syntax.nodes import Splice, field_text, line_of, span, within

MAX_MUTANTS = 8
MAX_HUNKS = 4
ENOUGH_KILLS = 3
"""A function is left alone once its kills lead its survivors by this many."""
NOTES_SHARE = 0.1
MIN_NOTES_SECONDS = 0.3
"""Mutants that can only give notes get this share of the suite's time, or this long if that is more."""


class Sensitivity:
    def __init__(self, trial: Trial, reach: Reach, reds: Mapping[Test, Cause | None]) -> None:
        """`reds` are the red tests, each with why it fails on the base's source."""
        self._for_notes = max(MIN_NOTES_SECONDS, NOTES_SHARE * trial.lab.suite_seconds)
        self._trial, self._reach, self._reds = trial, reach, reds
        self._faults = Faults(trial, reach, reds)
        self._deadline = time.monotonic() + trial.change.config.bot.mutation_seconds
        self._asked = {word for red in reds for unit in trial.tests.new.closure(red) for word in unit.words}

    def examine(self) -> dict[Edit, CodeChange]:
        edits = sorted(self._trial.source.edits, key=lambda edit: edit.new.name not in self._asked)
        # Any other run ends the warm process, so those that can use it come together.
        found = {
            edit: self._examine_fairly(edit)
            for edit in sorted(edits, key=lambda e: not self._faults.can_swap(e))
        }
        return {edit: found[edit] for edit in edits}

    def _examine_fairly(self, edit: Edit) -> CodeChange:
        found = self._examine(edit)
        return found if self._faults.were_fair() else self._examine_fairly(edit)

    def _examine(self, edit: Edit) -> CodeChange:
        reach = self._reach
        fresh = [statement for statement in edit.fresh if not self._is_excused(edit, statement)]
        if missed := [statement for statement in fresh if not reach.is_reached(edit, statement)]:
            reach.confirm(edit, missed)
        missed = [statement for statement in missed if not reach.is_reached(edit, statement)]
        reached = any(reach.is_reached(edit, one) for one in edit.statements) if edit.statements else None
        noticed = (
            self._is_noticed(edit)
            if reached is not False and (self._reds or edit.novelty in ("added", "tweaked"))
            else None
        )
        gained = [atom for atom in edit.gained if not self._is_excused(edit, atom.node)]
        shown = fresh or [atom.node for atom in gained]
        is_claim = not self._reds or noticed is False
        unproven = not is_claim and self._is_unproven(edit)
        is_settled = is_claim and (
            edit.novelty == "tweaked" or (edit.novelty == "added" and noticed is False)
        )
        mutants = () if reached is False or is_settled else tuple(self._mutate(edit, is_claim, unproven))
        if self._is_relied_on(edit, mutants):
            mutants = tuple(mutant for mutant in mutants if mutant.fate != "survived")
        return CodeChange(
            where=subject_of(edit.new, line_of(shown[0]) if shown and edit.old else None),
            is_new=edit.old is None and edit.new.kind != "statement",
            is_called=edit.old is not None or bool(self._reds) or self._trial.source.is_called(edit),
            novelty="none" if edit.gained and not gained else edit.novelty,
            detail="\n".join(dict.fromkeys(edit.new.module.lines[line_of(n) - 1].strip() for n in shown[:6])),
            brings_values=any(atom.is_value for atom in gained),
            shape=digest(*sorted(edit.shapes)) if edit.shapes else None,
            statements=len(fresh),
            unreached=tuple(map(line_of, missed)),
            unreached_logic=any(edit.statement_at(atom.node) in missed for atom in gained),
            unreached_errors=sum(bool(edit.new.module.language.raises.match(one.text())) for one in missed),
            reached=reached,
            noticed=noticed,
            ignored_inputs=tuple(name for name in self._ignored_inputs(edit) if name in self._asked),
            run_by_red=bool(edit.statements)
            and any(self._reds.get(test) in ("assertion", "error") for test in reach.tests(edit)),
            unproven=unproven,
            mutants=mutants,
            out_of_time=time.monotonic() > self._deadline,
        )

    def _is_relied_on(self, edit: Edit, mutants: Sequence[Mutant]) -> bool:
        """Code that runs once and leaves its work behind is held by tests that never run it."""
        lines = [mutant.line for mutant in mutants if mutant.fate == "survived" and mutant.after == "nothing"]
        dropped = [
            one for one in mutations(edit.new) if one.aspect == "statement" and line_of(one.node) in lines
        ]
        if len(dropped) < ENOUGH_KILLS:
            return False
        passing, splices = self._trial.passing, [splice for one in dropped for splice in one.splices]
        overlay = {edit.new.module.path: edit.new.module.edited(splices)}
        return fate_of(self._trial.lab.try_fault(overlay, passing), passing) in ("asserted", "crashed")

    def _ignored_inputs(self, edit: Edit) -> list[str]:
        """To store a value is use enough if a test checks that it is there."""
        units = (unit for red in self._reds for unit in self._trial.tests.new.closure(red))
        checked = " ".join(check.node.text() for unit in units for check in unit.checks)
        stored = stored_inputs(self._trial.change, edit) if self._reds else []
        return [*ignored_inputs(edit), *(name for name in stored if f".{name}" not in checked)]

    def _is_excused(self, edit: Edit, node: SgNode) -> bool:
        """It asks which platform this is, or belongs to another one."""
        statement = edit.statement_at(node)
        if statement is None or not self._reach.is_reached(edit, statement):
            reached = [one for one in edit.statements if self._reach.is_reached(edit, one)]
            return is_guarded(node, edit.new, reached)
        return bool(edit.new.module.language.platform_guard.search(field_text(statement, "condition")))

    def _is_named(self, edit: Edit) -> bool:
        """By a red test. The method of a private class only shares its name with what the test calls."""
        owners = (name for name in edit.new.names[:-1] if name.startswith("_"))
        return self._asked.issuperset((edit.new.name, *owners))

    def _is_unproven(self, edit: Edit) -> bool:
        """A test that was red only for a missing name has not yet been seen to check anything."""
        causes = {self._reds[test] for test in self._reach.tests(edit) if test in self._reds}
        is_entry = edit.old is None and self._is_named(edit)
        return bool(edit.fresh) and (is_entry or causes <= {"missing"})

    def _is_noticed(self, edit: Edit) -> bool | None:
        if edit.old is None or edit.novelty == "none" or time.monotonic() > self._deadline:
            return None
        reaching = self._reach.tests(edit)
        if len(self._trial.source.edits) == 1 and not self._trial.source.gone:
            return any(test in self._reds for test in reaching)
        old = edit.old
        if old.holes or old.nodes[0].range().start.column != edit.new.nodes[0].range().start.column:
            return None
        undone = [Splice(*edit.new.span, old.text)]
        tests = [test for test in reaching if test in self._reds or not self._reds]
        fate = fate_of(self._faults.run(edit, undone, tests), tests) if tests else "survived"
        return fate != "survived" if fate else None

    def _mutate(self, edit: Edit, is_claim: bool, unproven: bool) -> Iterator[Mutant]:
        """A claimed refactor answers only for what it brings that is new."""
        lead = 0
        is_entry = unproven and self._is_named(edit)
        whole = (wrong_result(edit.new) or (None if edit.old else idle(edit.new))) if is_entry else None
        if whole and (mutant := self._try(edit, whole, "result" if whole.aspect == "result" else "body")):
            yield mutant
        parts = [hunk for hunk in hunks(edit) if self._can_be_seen(edit, hunk)] if not is_claim else []
        yield from filter(None, (self._try(edit, hunk, "hunk") for hunk in parts[:MAX_HUNKS]))
        candidates = [m for m in mutations(edit.new) if edit.is_fresh(m.node) and self._can_be_seen(edit, m)]
        if is_claim:
            candidates = [m for m in candidates if _alters_novelty(edit, m)]
        for mutation in _varied(candidates)[:MAX_MUTANTS]:
            started, is_optional = time.monotonic(), not (is_claim or unproven)
            if is_optional and (self._for_notes <= 0 or not edit.statements):
                return
            seconds = self._for_notes if is_optional else inf
            mutant = self._try(edit, mutation, "novelty" if is_claim else "other", seconds)
            self._for_notes -= (time.monotonic() - started) * is_optional
            if mutant:
                yield mutant
                lead += -2 if mutant.fate == "survived" else 1
                if lead >= ENOUGH_KILLS and not is_claim:
                    return

    def _can_be_seen(self, edit: Edit, mutation: Mutation) -> bool:
        statement = edit.statement_at(mutation.node)
        is_reached = statement is None or self._reach.is_reached(edit, statement)
        return is_reached and not self._is_excused(edit, mutation.node)

    def _try(self, edit: Edit, mutation: Mutation, kind: MutantKind, seconds: float = inf) -> Mutant | None:
        """None if it survives the tests that fit in those seconds, and there are more."""
        if time.monotonic() > self._deadline:
            return None
        tests = self._reach.tests(edit, edit.statement_at(mutation.node))
        likely = [test for test in tests if test in self._reds]
        others = [test for test in tests if test not in self._reds]
        affordable = self._within(seconds, others)
        for group in filter(None, (likely, affordable)):
            run = self._faults.run(edit, mutation.splices, group)
            if (fate := fate_of(run, group)) != "survived":
                return mutation.judged(kind, fate) if fate else None
            if kind == "result" and group is likely and run.wronged is False:
                return None
        return mutation.judged(kind, "survived") if tests and affordable == others else None

    def _within(self, seconds: float, tests: list[Test]) -> list[Test]:
        """The quickest of them, in their order."""
        took = {test: self._trial.suite.seconds.get(test, 0) for test in tests}
        quickest = sorted(tests, key=took.__getitem__)
        spent = accumulate(map(took.__getitem__, quickest))
        kept = {test for test, by_then in zip(quickest, spent, strict=True) if by_then <= seconds}
        return [test for test in tests if test in kept]


def _alters_novelty(edit: Edit, mutation: Mutation) -> bool:
    if mutation.aspect == "branch":
        branch = mutation.node.parent() or mutation.node
        is_off = mutation.after == edit.new.module.language.truth[0]
        return is_off and any(atom.name == DECISION and atom.node.parent() == branch for atom in edit.gained)
    if mutation.aspect == "operator":
        return False
    inside = [atom for atom in edit.gained if within(span(atom.node), span(mutation.node))]
    if mutation.aspect == "boundary":
        return any(atom.name in "<>" and atom.node.parent() == mutation.node for atom in inside)
    return bool(inside)


def _varied(candidates: list[Mutation]) -> list[Mutation]:
    """One of each aspect in turn, so that a few mutants say something about all of the code."""
    order = ("branch", "number", "statement", "operator", "text", "flag", "boundary")
    kept = [m for m in candidates if m.aspect != "text" or not _is_late_entry(m)]
    groups = ([mutation for mutation in kept if mutation.aspect == aspect] for aspect in order)
    return [mutation for turn in zip_longest(*groups) for mutation in turn if mutation]


def _is_late_entry(mutation: Mutation) -> bool:
    """A list of words counts as one thing, or else a long one would outvote the logic around it."""
    language = mutation.unit.module.language
    holder = next(outer for outer in mutation.node.ancestors() if outer.kind() not in language.transparent)
    return holder.kind() in language.lists and span(mutation.node) != span(language.named(holder)[0])
