"""All that is kept of a probe's run: one word."""

import re

from bot.rules.probes.jobs import Probe, Status
from bot.runner.adapters.base import Result, Run
from bot.runner.syntax import parse

_CANNOT_LOAD = re.compile(
    r"(Syntax|Indentation|Tab|Name|Reference)Error\b|Your test suite must contain|No test (suite )?found"
)
_CANNOT_COMPILE = re.compile(
    r"syntax error|declared (and|but) not used|redeclared|missing return|cannot find macro"
    r"|(use|borrow) of moved value|cannot borrow"
)


def status(run: Run, probe: Probe) -> Status:
    """A skip is a failure, since the code under test can raise one."""
    results = [(test, result) for test, found in run.results.items() for result in found.values()]
    own = [(bool(test.names), result) for test, result in results if test.file == probe.path]
    if not own:
        is_broken = not run.complete or any(not test.names and run.failure(test) for test in run.results)
        return "failed" if is_broken else "unloadable"
    failing = [(is_test, result) for is_test, result in own if result.status != "passed"]
    if not failing:
        return "passed" if run.complete else "failed"
    module = parse(probe.path, probe.text.encode(errors="replace"))
    is_garbled = bool(module and module.faults)
    is_compiled = bool(module and module.language.compiled)
    faults = (_is_own_fault(result, is_test, is_garbled, is_compiled) for is_test, result in failing)
    return "unloadable" if all(faults) else "failed"


def has_failed_a_check(run: Run, probe: Probe) -> bool:
    """Its code really ran, and failed."""
    tests = (test for test in run.results if test.file == probe.path)
    return any(failure.cause != "missing" for failure in map(run.failure, tests) if failure)


def _is_own_fault(result: Result, is_test: bool, is_garbled: bool, is_compiled: bool) -> bool:
    if result.status != "failed":
        return False
    if is_compiled:
        return result.cause == "missing" and (is_garbled or bool(_CANNOT_COMPILE.search(result.message)))
    if is_test:
        return result.cause == "setup" and result.message.startswith("FixtureLookupError")
    return is_garbled or bool(_CANNOT_LOAD.match(result.message))
