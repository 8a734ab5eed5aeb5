"""All the evidence about one change, for the price of little more than one run of its suite."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from bot.rules.config import CONFIG_PATH, POLICY_PATHS, Config, parse_config
from bot.rules.evidence import Cause, CodeChange, Evidence, Files, Interruption, NewTest, Subject, Totals
from bot.rules.findings import CannotJudge, UsageError
from bot.rules.patterns import matches
from bot.rules.problems import NO_TESTS, OUTPUT_FLOOD, RUNNER_CRASHED, SUITE_TIMEOUT
from bot.rules.referee.proofs.red import is_refactor
from bot.runner.adapters.base import Run, Test
from bot.runner.change.affected import changed_test_files
from bot.runner.change.echoes import find_echoes
from bot.runner.change.files import Change
from bot.runner.change.remarks import remark
from bot.runner.change.roles import DATA_SUFFIXES
from bot.runner.change.source import Source
from bot.runner.change.support import is_still_imported
from bot.runner.change.tests import Tests
from bot.runner.dependents import affected
from bot.runner.experiments import red
from bot.runner.experiments.baseline import list_base
from bot.runner.experiments.compare import compare
from bot.runner.experiments.earlier import examine_earlier_tests
from bot.runner.experiments.fair import examine_fairness
from bot.runner.experiments.green import examine_failures
from bot.runner.experiments.intact import examine_old_tests
from bot.runner.experiments.reach import Probes, Reach
from bot.runner.experiments.sensitive import Sensitivity
from bot.runner.experiments.trial import Trial
from bot.runner.gates import Gates, leases
from bot.runner.git import Repository
from bot.runner.host import Host
from bot.runner.lab import Lab
from bot.runner.suites import find_suites, owners

Progress = Callable[[str], None]
Narrowing = Callable[[Change, Source], set[str] | None]
"""Gives the only files of tests that need be run, if there are such."""


def gather(
    repository: Repository,
    base: str,
    head: str,
    config: Config,
    host: Host,
    *,
    draft: bool = False,
) -> Evidence:
    """The referee's evidence alone, never narrowed. Raises CannotJudge."""
    with gathering(repository, base, head, config, host, draft=draft, progress=lambda _: None) as (
        evidence,
        _,
    ):
        return evidence


@contextmanager
def gathering(
    repository: Repository,
    base: str,
    head: str,
    config: Config,
    host: Host,
    *,
    draft: bool,
    progress: Progress,
    projects: Collection[str] = (),
    narrowing: Narrowing | None = None,
) -> Iterator[tuple[Evidence, Trial]]:
    """The lab stays open for further experiments. `projects` run even if the change does not affect them."""
    suites = find_suites(repository, base, head, config)
    if not suites:
        raise CannotJudge(NO_TESTS.finding("This repository has no tests that tddbot recognises."))
    change = Change(repository, base, head, suites, config)
    source = Source(change)
    probes = Probes(source.edits)
    reached = affected(change)
    running = [suite for suite in suites if suite in reached or suite.owner in projects]
    only = changed_test_files(change) if draft else narrowing(change, source) if narrowing else None
    on_base = None if only is None else only | {*change.paths}
    with leases(running), closing(Lab(change, running, host, _as_tests(change, on_base))) as lab:
        gates = Gates(change, running, lab.head.tree, {})
        gates.require_health()
        progress("Running the whole suite on the head" if only is None else "Running the affected tests")
        at_load = all(adapter.probes_on_load for adapter in lab.head.adapters.values())
        suite = lab.run_suite(probes.files if at_load else {}, _as_tests(change, only))
        _require_an_end(suite, lab)
        listing = list_base(change, lab, suite, on_base)
        if not suite.results and not listing.results and only is None:
            problem = NO_TESTS if suite.complete else RUNNER_CRASHED
            raise CannotJudge(problem.finding("The test runner found no tests.", detail=suite.output[-2000:]))
        if reported := _unexpected_test_files(change, listing, suite):
            change.learn_test_files(reported)
            source = Source(change)
        trial = Trial(change, source, Tests(change, source, listing, suite), lab)
        files = _files(change)
        facts = _examine(trial, probes, files, draft, progress) if suite.complete else _interrupted(trial)
        facts |= {"gates": [] if draft else list(gates.failures()), "remarks": remark(change, source)}
        totals = _totals(suite, lab.suite_seconds)
        facts |= {"draft": draft, "partial": only is not None}
        yield Evidence(base=base, head=head, files=files, totals=totals, **facts), trial


def _examine(trial: Trial, probes: Probes, files: Files, draft: bool, progress: Progress) -> dict[str, Any]:
    """What runs other versions of the test files comes last, since each version is compiled anew."""
    tests = trial.tests
    if any(map(trial.suite.failure, trial.suite.results)):
        progress("Running the failures again, and on the base")
    failures = examine_failures(trial)
    ran = [test for test in tests.changed if trial.suite.passed(test) or trial.suite.failure(test)]
    progress(f"Running {len(ran)} changed test{'s' * (len(ran) != 1)} on the base's source")
    on_base = red.try_on_base(trial, ran)
    new_tests = {
        test: red.describe(trial, test, state, on_base.get(test)) for test, state in tests.changed.items()
    }
    facts: dict[str, Any] = {"failures": failures}
    if not draft and not any(one.head.status == "failed" and one.base.status != "failed" for one in failures):
        progress("Breaking the changed lines")
        reach = Reach(trial, probes)
        code = _examine_code(trial, reach, new_tests)
        # This may take as long as the suite, so it waits until the change is seen to be no refactor.
        is_proven = any(new.is_red for new in new_tests.values())
        is_doubted = not is_proven and (not is_refactor(files, code) or red.names_new_code(trial))
        if is_doubted and (repaired := red.repaired(trial, reach)):
            new_tests |= repaired
            code = _examine_code(trial, reach, new_tests)
        if any(adapter.languages for adapter in trial.lab.head.adapters.values()):
            progress("Planting failures")
            facts["fairness"] = examine_fairness(trial, _reds(new_tests))
        facts |= {
            "code": code,
            "earlier_tests": examine_earlier_tests(trial),
            "echoes": find_echoes(trial.change, trial.source.edits, [tests.new.closure(t) for t in ran]),
        }
    progress("Replaying the base's tests on the head")
    return facts | {"new_tests": list(new_tests.values()), "old_tests": examine_old_tests(trial, on_base)}


def _examine_code(trial: Trial, reach: Reach, new_tests: Mapping[Test, NewTest]) -> list[CodeChange]:
    reach.look_again(reds := _reds(new_tests))
    return compare(trial, reach, reds, Sensitivity(trial, reach, reds).examine())


def _reds(new_tests: Mapping[Test, NewTest]) -> dict[Test, Cause | None]:
    return {
        test: new.red.cause
        for test, new in new_tests.items()
        if new.red and new.is_red and new.head.status == "passed"
    }


def _as_tests(change: Change, paths: set[str] | None) -> list[Test] | None:
    if paths is None:
        return None
    return [Test(suite.name, path) for path in sorted(paths) for suite in owners(path, change.suites)]


def _require_an_end(suite: Run, lab: Lab) -> None:
    test, output = suite.last_started, suite.output[-2000:]
    during = f" during {test}" if test else ""
    where: dict[str, Any] = {"path": test.file, "test": str(test)} if test else {}
    if suite.stopped == "timeout":
        message = f"The suite was stopped after {lab.suite_seconds:.0f} seconds{during}."
        raise CannotJudge(SUITE_TIMEOUT.finding(message, **where))
    if suite.stopped == "flood":
        raise CannotJudge(OUTPUT_FLOOD.finding(f"The suite's output passed the limit{during}.", **where))
    listings = lab.base_listings.result().values() if not suite.complete and not suite.results else ()
    if any(listing and not listing.complete and not listing.results for listing in listings):
        raise CannotJudge(
            RUNNER_CRASHED.finding("The test runner stops before it runs any test.", detail=output)
        )


def _unexpected_test_files(change: Change, *runs: Run) -> set[str]:
    """A project can tell its runner to find tests under any name."""
    reported = {test.file for run in runs for test in run.results if test.names}
    unexpected = {path for path in reported if not change.roles.holds_tests(path)}
    modules = (change.module(side, path) for path in unexpected & {*change.paths} for side in change.commits)
    inline = {module.path for module in modules if module and any(unit.inline_test for unit in module.units)}
    return (unexpected & {*change.paths}) - inline


def _interrupted(trial: Trial) -> dict[str, Any]:
    suite = trial.suite
    test: Subject | None = trial.tests.subject(suite.last_started) if suite.last_started else None
    unloaded = [
        failure.message for test in suite.results if not test.names and (failure := suite.failure(test))
    ]
    return {"interruption": Interruption(test=test, output=unloaded[0] if unloaded else suite.output[-2000:])}


def _totals(suite: Run, seconds: float) -> Totals:
    counts = Counter(result.status for variants in suite.results.values() for result in variants.values())
    return Totals(
        passed=counts["passed"], failed=counts["failed"], skipped=counts["skipped"], seconds=round(seconds, 2)
    )


def _files(change: Change) -> Files:
    error = None
    try:
        parse_config(change.read("head", CONFIG_PATH) if CONFIG_PATH in change.paths else None)
    except UsageError as invalid:
        error = invalid.finding
    return Files(
        source=tuple(
            path for path in change.changed("source", "data") if not _only_tests_differ(change, path)
        ),
        docs=tuple(change.changed("docs")),
        unread=tuple(change.subject(path) for path in change.changed("source") if not _is_read(change, path)),
        data=tuple(change.subject(path) for path in change.changed("data") if _is_consulted(change, path)),
        policy=tuple(change.subject(path) for path in change.paths if matches(path, POLICY_PATHS)),
        protected=tuple(change.subject(p) for p in change.paths if matches(p, change.config.bot.protected)),
        config_error=f"{error.message} {error.fix}" if error else None,
        config_line=error.line if error else None,
    )


def _is_consulted(change: Change, path: str) -> bool:
    before, after = (change.read(side, path) for side in ("base", "head"))
    if before is None or after is None or b"".join(before.split()) == b"".join(after.split()):
        return False
    return path.endswith(DATA_SUFFIXES) and change.is_named_in_source(path)


def _only_tests_differ(change: Change, path: str) -> bool:
    old, new = change.module("base", path), change.module("head", path)
    if not (old and new and any(unit.inline_test for unit in (*old.units, *new.units))):
        return False
    return [u.text for u in old.units if not u.inline_test] == [
        u.text for u in new.units if not u.inline_test
    ]


def _is_read(change: Change, path: str) -> bool:
    if path not in change.files["head"]:
        return not is_still_imported(change, path)
    old, new = change.module("base", path), change.module("head", path)
    return change.is_run(path) and new is not None and new.faults <= (old.faults if old else 0)
