"""A change's commits in order, and its targets as each of them has them."""

from collections.abc import Collection, Sequence
from functools import cache

from bot.rules.evidence import Outcome, Subject
from bot.rules.model import digest
from bot.rules.plan.evidence import Aim, Sighting
from bot.runner.adapters.base import Run, Test
from bot.runner.change.closure import TestCode
from bot.runner.change.files import Change
from bot.runner.change.source import Source
from bot.runner.change.tests import Tests
from bot.runner.cycles.targets import test_of
from bot.runner.experiments.trial import Trial
from bot.runner.git import Overlay
from bot.runner.lab import outcome

MAX_COMMITS = 1000


class Timeline:
    """Position 0 is the merge base, and the last is the head."""

    def __init__(self, trial: Trial, settled: dict[str, Outcome], retracted: Collection[str]) -> None:
        """`settled` is what became of the head's failures when they were run again."""
        self._trial, self._settled, self.repository = trial, settled, trial.change.repository
        base, self.head = trial.change.commits["base"], trial.change.commits["head"]
        listing = ("rev-list", "--first-parent", "--parents", "--reverse", f"-{MAX_COMMITS}")
        rows = [row.split() for row in self.repository.text(*listing, f"{base}..{self.head}").splitlines()]
        rows = [row for row in rows if row[0] not in retracted or row[0] == self.head]
        self.commits = [base, *(row[0] for row in rows)]
        self._parents = [base, *(row[1] if row[1:] else base for row in rows)]
        self.last = len(rows)
        own = set(self.repository.text("rev-list", f"{base}..{self.head}").split())
        self.merges_of_base = {at for at, row in enumerate(rows, 1) if not own.issuperset(row[2:])}
        self.birth = cache(self._birth)
        self.since = cache(self._since)
        self.trial_since = cache(self._trial_since)
        self._code = cache(lambda commit: TestCode(self.since(commit), "base", trial.suite.defined_in))

    def between(self, base: str, head: str) -> Change:
        change = self._trial.change
        return Change(self.repository, base, head, change.suites, change.config)

    def _since(self, commit: str) -> Change:
        return self._trial.change if commit == self.commits[0] else self.between(commit, self.head)

    def _trial_since(self, commit: str) -> Trial:
        """As if that commit were the base."""
        if commit == self.commits[0]:
            return self._trial
        source = Source(change := self.since(commit))
        return Trial(change, source, Tests(change, source, Run(), self._trial.suite), self._trial.lab)

    def is_changed(self, path: str) -> bool:
        """By the change as a whole, and not just by a merge of its base."""
        return path in self._trial.change.paths

    def parent(self, position: int) -> str:
        """Not always the commit before it, since the base may have been merged in later."""
        return self._parents[position]

    def whole(self, commit: str) -> Overlay:
        change = self.since(commit)
        return change.from_base(change.paths)

    def _birth(self, test: Test, after: int = 0) -> int | None:
        """Where it first is other than at that position. None if it never is."""
        blobs = [self.repository.files(commit).get(test.file) for commit in self.commits]
        before = self.version(test, self.commits[after])
        edits = (at for at in range(after + 1, len(blobs)) if blobs[at] not in (None, blobs[at - 1]))
        if before is not None and before == self.version(test, self.head):
            return None
        return next((at for at in edits if self.version(test, self.commits[at]) not in (None, before)), None)

    def version(self, test: Test, commit: str) -> str | None:
        """Changes when its own code does. For a test that cannot be read, that is its file."""
        if test.file not in self.repository.files(commit):
            return None
        if not test.names:
            return self.repository.files(commit)[test.file].blob
        if self._trial.tests.new.unit(test):
            unit = self._code(commit).unit(test)
            return unit.fingerprint() if unit else None
        text, name = self.repository.read(commit, test.file) or b"", test.names[-1].encode(errors="replace")
        is_missing = name not in text and name in (self.repository.read(self.head, test.file) or b"")
        return None if is_missing else self.repository.files(commit)[test.file].blob

    def subject(self, aim: Aim, commit: str) -> Subject:
        test = test_of(aim)
        units = self._code(commit).closure(test)
        parts = sorted(unit.fingerprint() for unit in units) or [self.version(test, commit) or ""]
        line = units[0].line if units and units[0].module.path == test.file else None
        return Subject(name=f"{test}{aim.variant}", path=test.file, line=line, content=digest(*parts))

    def sight(self, aims: Sequence[Aim], commit: str) -> tuple[Sighting, ...]:
        """A failure counts only if it repeats."""
        if commit == self.head:
            return tuple(self._on_head(aim) for aim in aims)
        lab, overlay = self._trial.lab, self.whole(commit)
        first = lab.run(overlay, {test_of(aim) for aim in aims})
        found = [self._sighting(aim, commit, first) for aim in aims]
        doubtful = [each.aim for each in found if each.outcome.cause not in (None, "missing") and each.loaded]
        second = lab.run(overlay, {test_of(aim) for aim in doubtful})
        flaky = [aim for aim in doubtful if outcome_of(second, aim).status != "failed"]
        unsteady = {"outcome": Outcome(status="flaky")}
        return tuple(each.model_copy(update=unsteady) if each.aim in flaky else each for each in found)

    def _on_head(self, aim: Aim) -> Sighting:
        found = self._sighting(aim, self.head, self._trial.suite)
        settled = self._settled.get(str(test_of(aim))) if found.outcome.status == "failed" else None
        return (
            found.model_copy(update={"outcome": settled}) if settled and settled.status != "failed" else found
        )

    def _sighting(self, aim: Aim, commit: str, run: Run) -> Sighting:
        found = outcome_of(run, aim)
        # A compiler's error is laid at the test in which it stands.
        is_unbuilt = found.cause == "missing" and self._trial.lab.head.adapters[aim.suite].compiles
        loaded = found.status != "failed" or (test_of(aim) in run.results and not is_unbuilt)
        return Sighting(aim=aim, test=self.subject(aim, commit), outcome=found, loaded=loaded)


def outcome_of(run: Run, aim: Aim) -> Outcome:
    test = test_of(aim)
    if aim.variant and test in run.results:
        wanted = aim.variant[1:-1] if aim.variant.startswith("[") else aim.variant.lstrip("/:")
        spellings = (wanted, aim.variant)
        chosen = {k: r for k, r in run.results[test].items() if k in spellings or k.startswith(f"{wanted}/")}
        # A test that does not compile never comes to its subtests.
        chosen = chosen or {k: r for k, r in run.results[test].items() if k == "" and r.cause == "missing"}
        run = Run(results={test: chosen})
    return outcome(run, test)
