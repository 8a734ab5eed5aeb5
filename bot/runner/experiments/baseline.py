"""Which tests the base has, found with as little running as the runner allows."""

from collections import Counter
from dataclasses import replace

from bot.rules.findings import CannotJudge
from bot.rules.problems import BASE_BROKEN
from bot.runner.adapters.base import Result, Run, Test
from bot.runner.change.files import Change
from bot.runner.lab import Lab
from bot.runner.suites import owners


def list_base(change: Change, lab: Lab, head: Run, only: set[str] | None) -> Run:
    """`only` are the files that matter, where the head has not run its whole suite."""
    listing = Run()
    for suite, listed in lab.base_listings.result().items():
        listing.merge(listed or _infer(change, lab, head, suite, only))
    if only is not None:
        # A few files cannot show that the base is broken.
        return replace(
            listing, results={test: one for test, one in listing.results.items() if test.file in only}
        )
    broken = [found for test in listing.results if not test.names and (found := listing.failure(test))]
    if (broken or not listing.complete) and not any(test.names for test in listing.results):
        detail = broken[0].message if broken else listing.output[-2000:]
        raise CannotJudge(BASE_BROKEN.finding("On the base, no test can be loaded.", detail=detail))
    return listing


def _infer(change: Change, lab: Lab, head: Run, suite: str, only: set[str] | None) -> Run:
    """A file that has not changed has the tests that it had, unless something shared has changed."""
    mine = {test: found for test, found in head.results.items() if test.suite == suite}
    reported = {test.file for test in mine}
    files = [
        path
        for path in change.files["base"]
        if (path in reported or change.roles.holds_tests(path) or _has_inline_tests(change, path))
        and (only is None or path in only)
        and any(owner.name == suite for owner in owners(path, change.suites))
    ]
    shared = [path for path in change.changed("test") if change.module("head", path) and path not in reported]
    is_opaque = suite in lab.head.adapters and not lab.head.adapters[suite].languages
    if is_opaque or (files and (change.settings or any(path in change.files["base"] for path in shared))):
        whole = lab.run_base(None)
        own = {test: found for test, found in whole.results.items() if test.suite == suite}
        return _with_unreported(change, replace(whole, results=own), suite, files)
    counts = Counter(test.file for test in mine if test.names)
    doubtful = [path for path in files if _has_changed_tests(change, path) or not counts[path]]
    listed = {t: dict.fromkeys(found, Result("listed")) for t, found in mine.items() if t.file in files}
    run = lab.run_base([Test(suite, path) for path in doubtful])
    run.results |= {test: found for test, found in listed.items() if test.file not in doubtful}
    return _with_unreported(change, run, suite, doubtful)


def _with_unreported(change: Change, run: Run, suite: str, paths: list[str]) -> Run:
    """A run that was cut short does not show that the base lacks the tests that it never came to."""
    changed = [] if run.complete else [path for path in paths if _has_changed_tests(change, path)]
    for module in filter(None, (change.module("base", path) for path in changed)):
        for unit in (unit for unit in module.units if unit.kind == "test"):
            run.results.setdefault(Test(suite, module.path, unit.names), {"": Result("listed")})
    return run


def _has_inline_tests(change: Change, path: str) -> bool:
    module = change.module("base", path) if path in change.changed("source") else None
    return module is not None and any(unit.inline_test for unit in module.units)


def _has_changed_tests(change: Change, path: str) -> bool:
    return change.files["base"][path] != change.files["head"].get(path)
