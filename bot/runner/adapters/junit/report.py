"""JUnit XML, in the dialects that real tools write. Its stated totals are often wrong, and go unread."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from bot.runner.adapters.base import Result

_NOT_A_TEST = re.compile(r"collection failure|Test suite failed to run|\[(build|setup) failed\]|^ TestMain ")
_MISSING = re.compile(r"NoSuchMethodError|NoClassDefFoundError|NoMethodError|NameError|Call to undefined")


class Case(NamedTuple):
    group: str
    """Its class or, if it names none, its suites."""
    name: str
    """Empty for a file or package that could not be loaded."""
    file: str
    result: Result


def read(xml: bytes) -> list[Case]:
    """Empty for XML of another kind. Raises ElementTree.ParseError."""
    root = ElementTree.fromstring(xml)
    return list(_suite(root, (), "")) if root.tag in ("testsuite", "testsuites") else []


def _suite(suite: Element, outer: tuple[str, ...], file: str) -> Iterator[Case]:
    path = (*outer, suite.get("name", "")) if suite.tag == "testsuite" else outer
    file = suite.get("file") or suite.get("filepath") or file
    cases = [_case(case, path, file) for case in suite.iterfind("testcase")]
    # pytest and go give each test a name of its own, so there a repeat is another try. Elsewhere it is not.
    has_retries = suite.get("name") == "pytest" or suite.find("*/property[@name='go.version']") is not None
    yield from _last_tries(cases) if has_retries else cases
    for inner in suite.iterfind("testsuite"):
        yield from _suite(inner, path, file)


def _last_tries(cases: list[Case]) -> list[Case]:
    last: dict[tuple[str, str], Case] = {}
    for case in cases:
        is_flaky = case[:2] in last and case.result.status == "passed"
        last[case[:2]] = case._replace(result=case.result._replace(flaky=is_flaky))
    return list(last.values())


def _case(case: Element, suites: tuple[str, ...], file: str) -> Case:
    group, name = case.get("classname", ""), case.get("name", "")
    file, result = case.get("file") or file, _result(case)
    if result.status == "failed" and _NOT_A_TEST.search(f"{group} {name} {result.message[:20]}"):
        is_named = result.message.startswith("collection") or "suite failed" in group
        return Case(name if is_named else "".join(suites[-1:]), "", file, result._replace(cause="missing"))
    return Case(group or ".".join(suites), name or "(class)", file, result)


def _result(case: Element) -> Result:
    for tag in ("error", "failure", "skipped"):
        if (child := case.find(tag)) is not None:
            message = (child.get("message") or child.text or "").strip()
            if tag == "skipped":
                return Result("skipped", message=message)
            if _MISSING.search(f"{child.get('type')} {message[:200]}"):
                return Result("failed", "missing", message)
            return Result("failed", "assertion" if tag == "failure" else "error", message)
    return Result("passed", flaky=any(child.tag in ("flakyFailure", "flakyError") for child in case))
