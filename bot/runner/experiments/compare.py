"""An edit that no red test proves claims to change nothing: call the old and the new code, and compare."""

import json
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from bot.rules.evidence import CodeChange, Comparison
from bot.runner.adapters.base import Adapter, Test
from bot.runner.calls.claims import Claims, Target
from bot.runner.calls.confirm import Witness, confirm, still_differing
from bot.runner.calls.goals import Goals, Instruments
from bot.runner.calls.nearby import in_turns
from bot.runner.calls.scripts import Scripts
from bot.runner.calls.search import Attempt, Search, edges_of
from bot.runner.calls.sides import Play, Recording, Sides, probed, taken_back
from bot.runner.calls.signature import CONSTRUCTORS, label_of
from bot.runner.calls.values import UNSEEN, Node, Value, key, parse, script, walk
from bot.runner.calls.witness import describe
from bot.runner.change.source import Edit
from bot.runner.experiments.reach import Reach
from bot.runner.experiments.trial import Trial
from bot.runner.git import Overlay
from bot.runner.host import Side
from bot.runner.suites import owners

MAX_CLAIMS = 40
MAX_TESTS = 10
"""For each function."""
MAX_ROUNDS = 3
ROUND_SCRIPTS = 4000
TARGET_SCRIPTS = 600
MAX_NUDGED = 30


def compare(
    trial: Trial, reach: Reach, reds: Collection[Test], code: Mapping[Edit, CodeChange]
) -> list[CodeChange]:
    """The changes, with a comparison for each claim that could be tried."""
    deadline = time.monotonic() + trial.change.config.bot.mutation_seconds
    by_adapter: dict[Adapter, list[Edit]] = defaultdict(list)
    for edit in [edit for edit in code if not reds or code[edit].noticed is False][:MAX_CLAIMS]:
        suites = owners(edit.new.module.path, trial.change.suites)
        adapter = trial.lab.head.adapters.get(suites[0].name) if suites else None
        if adapter and type(adapter).calls is not Adapter.calls and edit.new.kind in ("function", "value"):
            by_adapter[adapter].append(edit)
    found: dict[Edit, Comparison] = {}
    for adapter, edits in by_adapter.items():
        # The project's code can garble what its process reports. Its claims then stay uncompared.
        with suppress(ArithmeticError, LookupError, RecursionError, TypeError, ValueError):
            found |= _Experiment(trial, reach, adapter, edits, bool(reds), deadline).run()
    return [change.model_copy(update={"comparison": found.get(edit)}) for edit, change in code.items()]


class _Experiment:
    def __init__(
        self,
        trial: Trial,
        reach: Reach,
        adapter: Adapter,
        edits: list[Edit],
        beside_red: bool,
        deadline: float,
    ) -> None:
        self._trial, self._reach, self._suite, self._edits = trial, reach, adapter.suite.name, edits
        change, source = trial.change, trial.source
        self._claims = Claims(change, source, edits)
        instruments = Instruments(edits, [*(edit.old for edit in source.edits if edit.old), *source.gone])
        self._goals, splices = instruments.goals, instruments.splices
        old: Overlay = (
            taken_back(source, edits, splices)
            if beside_red
            else {**change.base_source(), **probed(splices, (edit.old for edit in edits if edit.old))}
        )
        overlays: dict[Side, Overlay] = {"base": old, "head": probed(splices, (edit.new for edit in edits))}
        self._sides = Sides(adapter, overlays, {} if beside_red else self._claims.old_labels, deadline)
        self._beside_red = beside_red
        self._searches: dict[Target, Search] = {}
        self._witnesses: dict[Edit, Witness] = {}
        self._unchanged: set[Edit] = set()

    def run(self) -> dict[Edit, Comparison]:
        self._start_searches()
        self._read_values()
        scripts = {search: search.first_round() for search in self._searches.values()}
        for number in range(1, MAX_ROUNDS + 1):
            self._play(scripts)
            open_edits = [edit for edit in self._edits if edit not in self._witnesses]
            suspects = {
                edit: [pair for pair in self._attempts(edit) if pair[1].found.differences]
                for edit in open_edits
            }
            self._witnesses |= confirm(self._sides, {e: found for e, found in suspects.items() if found})
            # Every edit gets a second round, in which what the first has reached is varied again.
            wanting = [e for e in open_edits if not suspects[e] and (number == 1 or not self._is_covered(e))]
            searches = {self._searches[t]: None for edit in wanting for t in self._claims.targets_of[edit]}
            scripts = {
                search: search.next_round([self._goals[edit] for edit in search.target.edits])
                for search in searches
                if number < MAX_ROUNDS
            }
        if self._beside_red:
            # One edit taken back alone makes a program that never was, and the fault may be that one's.
            whole_base = self._sides.against(self._trial.change.base_source(), self._claims.old_labels)
            self._witnesses = still_differing(whole_base, self._witnesses)
        felt, self._witnesses = self._felt_values(), _once_each(self._witnesses)
        found = {edit: self._conclude(edit, felt) for edit in self._edits}
        return {edit: one for edit, one in found.items() if one.calls or one.detail}

    def _start_searches(self) -> None:
        targets = self._claims.targets
        units = {unit: None for target in targets for unit in (target.new, *target.siblings)}
        tests = {test: None for target in targets for test in islice(self._tests(target), MAX_TESTS)}
        recordings: dict[str, list[Recording]] = defaultdict(list)
        for recording in self._sides.record(units, list(tests)):
            recordings[recording.label].append(recording)
        for target in targets:
            own = recordings[target.label]
            of_class = [one.script for unit in target.siblings for one in recordings[label_of(unit)]]
            scripts = Scripts(target, [one.script for one in own], of_class)
            exact = (one.script for one in own if one.is_exact)
            budget = min(TARGET_SCRIPTS, ROUND_SCRIPTS // len(targets))
            self._searches[target] = Search(target, scripts, exact, budget)

    def _tests(self, target: Target) -> Iterator[Test]:
        """Some that run each new statement, and some that name the function or its class."""
        trial, names = self._trial, set(target.new.names)
        files = set(trial.change.mentioning("head", names))
        naming = [test for test in trial.passing if test.file in files]

        def rank(test: Test) -> int:
            module = trial.change.module("head", test.file) if test.file in files else None
            unit = module.language.find_test(module, test.names) if module else None
            return (
                2 if unit is None else 0 if target.new.name in unit.words else 1 if names & unit.words else 2
            )

        parts = [(edit, one) for edit in target.edits if edit.statements for one in (*edit.fresh, None)]
        groups = [sorted(self._reach.tests(edit, statement), key=rank) for edit, statement in parts]
        if target.owner or not any(groups):
            groups.append(sorted(naming, key=rank))
        return iter(dict.fromkeys(test for test in in_turns(groups) if test.suite == self._suite))

    def _read_values(self) -> None:
        """A value that is only written in another way, or held in another kind of container."""
        values = [edit for edit in self._edits if edit.old and edit.new.kind == "value"]
        batches = [[Play(script(Node("read", label_of(edit.new))))] for edit in values]
        old, new = self._sides.play("base", batches), self._sides.play("head", batches)
        for edit, (before,), (after,) in zip(values, old, new, strict=True):
            if before and after and "steps" in before and "steps" in after:
                seen = [parse(side["steps"][0]["result"]) for side in (before, after)]
                is_plain = not any(
                    p == UNSEEN or (isinstance(p, Node) and p.kind in ("error", "state"))
                    for p in walk(seen[0])
                )
                if is_plain and _is_same_content(*seen):
                    self._unchanged.add(edit)

    def _play(self, scripts: Mapping[Search, list[Node]]) -> None:
        batches = [[Play(one) for one in batch] for batch in scripts.values()]
        new, old = self._sides.play("head", batches), self._sides.play("base", batches)
        for (search, batch), before, after in zip(scripts.items(), old, new, strict=True):
            search.learn(batch, before, after)

    def _attempts(self, edit: Edit) -> list[tuple[Search, Attempt]]:
        """Those that ran the edit. A private helper speaks for itself only if no public caller does."""
        entry = self._goals[edit].entry
        found = [
            (self._searches[target], attempt)
            for target in self._claims.targets_of[edit]
            for attempt in self._searches[target].attempts
            if entry is None
            or (entry, True) in attempt.marks
            or (target.new is edit.new and not target.owner)
            or not attempt.found.is_compared
            or (target.new is edit.new and attempt.found.differences and len(self._edits) == 1)
        ]
        public = [(search, attempt) for search, attempt in found if search.target.is_public]
        return public if any(attempt.found.has_result for _, attempt in public) else found

    def _is_covered(self, edit: Edit) -> bool:
        goals = self._goals[edit]
        agreeing = [attempt for _, attempt in self._attempts(edit) if attempt.agrees]
        marks = {mark for attempt in agreeing for mark in attempt.marks}
        return goals.marks <= marks and goals.gaps <= edges_of(agreeing)

    def _is_promising(self, edit: Edit) -> bool:
        attempts = [attempt for _, attempt in self._attempts(edit)]
        if self._sides.is_cut_short or any(attempt.casts_doubt for attempt in attempts):
            return False
        has_result = any(attempt.agrees and attempt.found.has_result for attempt in attempts)
        if edit in self._unchanged:
            return True
        return has_result and not self._goals[edit].is_out_of_reach and self._is_covered(edit)

    def _felt_values(self) -> set[int]:
        """The new numbers and operations that show in some result, so that a wrong one would have too."""
        nudged: list[tuple[Search, Attempt, int]] = []
        for edit in filter(self._is_promising, self._edits):
            for probe in sorted(self._goals[edit].values):
                reaching = [
                    pair for pair in self._attempts(edit) if pair[1].agrees and (probe, True) in pair[1].marks
                ]
                nudged += [(*pair, probe) for pair in reaching[:: len(reaching) // MAX_NUDGED + 1]]
        probes = sorted({probe for *_, probe in nudged})
        groups = [[row for row in nudged if row[2] == probe] for probe in probes]
        answers = self._sides.play(
            "head", [[Play(one.script, nudge=n) for _, one, n in group] for group in groups]
        )
        return {
            probe
            for group, answered in zip(groups, answers, strict=True)
            for (search, attempt, probe), answer in zip(group, answered, strict=True)
            if search.judge(attempt.script, attempt.new, answer).differences
        }

    def _conclude(self, edit: Edit, felt: set[int]) -> Comparison:
        compared = [attempt for _, attempt in self._attempts(edit) if attempt.found.is_compared]
        calls = len(compared) + (edit in self._unchanged)
        if witness := self._witnesses.get(edit):
            language = edit.new.module.language
            words = (*language.truth, "None" if language.name == "python" else "null")
            detail = describe(witness.script, witness.difference, words)
            return Comparison(
                calls=calls, thorough=False, detail=detail, differs_in_value=witness.difference.in_value
            )
        goals = self._goals[edit]
        is_thorough = self._is_promising(edit) and goals.values <= felt and _has_texts(goals, compared)
        return Comparison(calls=calls, thorough=is_thorough)


def _once_each(witnesses: Mapping[Edit, Witness]) -> dict[Edit, Witness]:
    """One difference may show in the calls of many edits. It goes to the one with the plainest call."""

    def remoteness(edit: Edit) -> tuple[int, bool]:
        return len(key(witnesses[edit].script)), edit.old is None or edit.new.name in CONSTRUCTORS

    kept: dict[object, Edit] = {}
    for edit in sorted(witnesses, key=remoteness):
        _, where, old, new = witnesses[edit].difference
        place = where.rpartition(".")[2] if "." in where else witnesses[edit].script
        kept.setdefault((edit.new.module.path, place, old, new), edit)
    return {edit: witnesses[edit] for edit in kept.values()}


def _has_texts(goals: Goals, attempts: list[Attempt]) -> bool:
    seen = json.dumps([(attempt.script, attempt.new) for attempt in attempts]) if goals.texts else ""
    return all(json.dumps(text)[1:-1] in seen for text in goals.texts)


def _is_same_content(old: Value, new: Value) -> bool:
    if isinstance(old, Node) and isinstance(new, Node) and {old.kind, new.kind} <= {"list", "tuple", "set"}:
        before, after = (list(map(key, side.items)) for side in (old, new))
        return before == after or ("set" in (old.kind, new.kind) and sorted(before) == sorted(after))
    return key(old) == key(new)
