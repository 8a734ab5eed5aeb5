"""The pytest plugin: it picks the tests that were ordered and reports what becomes of each."""

from __future__ import annotations

import _imp
import importlib
import os
import re
import sys
import tempfile
from collections.abc import Generator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import pytest

hooks: Any = importlib.import_module("tddbot_hooks")
hooks.install()
TREE = hooks.order["tree"]
SELECTED = hooks.order["selected"]
_times = os.times  # a clock that tests seldom freeze
_MISSING = re.compile(
    r"ImportError|ModuleNotFoundError|NameError|AttributeError: (module|type object|<module)"
    r"|AttributeError: '(?!NoneType|str|int|list|dict|tuple)\w+' object has no"
    r"|TypeError: .*(unexpected keyword argument|positional arguments?\b|takes no arguments)"
)
_ASSERTION = re.compile(r"(\w+\.)*(AssertionError|Failed|DocTestFailure|MultipleDoctestFailures)\b")


@lru_cache(maxsize=None)
def _relative(path: object) -> str:
    return os.path.relpath(str(path), TREE)


def _cause(error: str) -> str:
    if _ASSERTION.match(error):
        return "assertion"
    return "missing" if _MISSING.match(error) else "error"


def _capture_to_named_files() -> None:
    """pytest's own have no name, so nobody could see one fill the disk."""
    from _pytest import capture

    def named_file(**options: Any) -> Any:
        return tempfile.NamedTemporaryFile(dir=hooks.order["captured"], **options)

    vars(capture)["TemporaryFile"] = named_file


def _borrow_bytecode() -> None:
    """Rewriting assertions can take longer than the tests do, and the user's own runs have done it."""
    from _pytest.assertion import rewrite

    read_own = rewrite._read_pyc

    def read(source: Path, pyc: Path, *more: Any) -> Any:
        twin, twin_pyc = (Path(hooks.order["checkout"], _relative(path)) for path in (source, pyc))
        code = read_own(source, pyc, *more)
        with suppress(OSError):
            if (
                not code
                and twin.read_bytes() == source.read_bytes()
                and (code := read_own(twin, twin_pyc, *more))
            ):
                vars(_imp)["_fix_co_filename"](code, str(source))
        return code

    vars(rewrite)["_read_pyc"] = read


_capture_to_named_files()
if hooks.order["borrows_bytecode"]:
    _borrow_bytecode()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    early_config.known_args_namespace.no_cov = True
    early_config.known_args_namespace.cov_source = []
    outcome = yield
    if outcome.excinfo and hasattr(outcome.excinfo[1], "path"):
        error = outcome.excinfo[1]
        cause = getattr(error, "cause", None) or error.excinfo[1]
        said = f"{type(cause).__name__}: {cause}"
        hooks.emit("unloadable", _relative(error.path), "failed", _cause(said), said)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Generator[None, Any, None]:
    option = config.option
    option.showcapture, option.tbstyle, option.reportchars = "no", "short", "N"
    option.lf = option.stepwise = option.usepdb = False
    if (SELECTED is not None or option.collectonly) and getattr(option, "numprocesses", None):
        option.numprocesses, option.dist = 0, "no"
    yield


def pytest_configure(config: Any) -> None:
    config.pluginmanager.register(_Reporter(config), "tddbot-reporter")


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtest_call() -> Generator[None, Any, None]:
    if not hooks.order.get("disguised"):
        yield
        return
    with pytest.MonkeyPatch.context() as hiding:
        for name in [name for name in os.environ if name.startswith("PYTEST_")]:
            hiding.delenv(name)
        for name in [name for name in sys.modules if name.partition(".")[0] in ("pytest", "_pytest")]:
            hiding.delitem(sys.modules, name)
        if "tddbot_plugin" in sys.argv:
            hiding.setattr(sys, "argv", ["main"])
        yield


def _names(item: Any) -> tuple[list[str], str]:
    if hasattr(item, "dtest"):
        parts = item.name.split(".")
        module = item.path.parent.name if item.path.stem == "__init__" else item.path.stem
        last = max((index for index, part in enumerate(parts) if part == module), default=len(parts))
        first = parts.index(module) if module in parts else last
        is_nested = last > first and item.path.parent.name == module
        return [*parts[(last if is_nested else first) + 1 :], "doctest"], ""
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    name = getattr(item, "originalname", item.name)
    return [*classes, name], item.name[len(name) :] if item.name.startswith(name) else item.name


def test_of(item: Any) -> tuple[str, ...]:
    return (_relative(item.path), *_names(item)[0])


def _defined_in(item: Any) -> str:
    code = getattr(getattr(item, "function", None), "__code__", SimpleNamespace(co_filename=""))
    return _relative(code.co_filename if code.co_filename.startswith(TREE) else item.path)


class _Reporter:
    def __init__(self, config: Any) -> None:
        self._config = config
        self._errors: dict[str, tuple[str, int | None]] = {}
        self._selected = {tuple(names) for names in SELECTED or ()}
        self._outermost: dict[Path, Any] = {}
        for file, *names in self._selected:
            self._outermost.setdefault(Path(TREE, file), set()).add(names[0] if names else None)
        self._paths = {path for file in self._outermost for path in (file, *file.parents)}

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """Selecting by leaving out, so that the project's own rules of collection still apply."""
        is_wanted = SELECTED is None or collection_path in self._paths
        is_package = collection_path.name == "__init__.py" and collection_path.parent in self._paths
        return None if is_wanted or is_package else True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str, obj: object) -> list[Any] | None:
        """A long file's other tests need not be made, unless some plugin gives tests names of its own."""
        wanted = self._outermost.get(collector.path) if isinstance(collector, pytest.Module) else None
        is_other = wanted and name not in wanted and (isinstance(obj, type) or name.startswith("test"))
        return [] if is_other and vars(collector.obj).keys() >= wanted else None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Generator[None, Any, None]:
        yield
        if SELECTED is not None:
            items[:] = [item for item in items if self._is_selected(item)]

    def _is_selected(self, item: Any) -> bool:
        return test_of(item)[:1] in self._selected or test_of(item) in self._selected

    def pytest_collection_finish(self, session: Any) -> None:
        rows = [
            [item.nodeid, _relative(item.path), *_names(item), _defined_in(item)] for item in session.items
        ]
        hooks.emit("listed", rows)
        # Any longer style parses the test's whole file at each failure.
        self._config.option.tbstyle = "line"

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if not report.passed:
            errors = re.findall(r"^E +(.*)", report.longreprtext, re.MULTILINE) or [report.longreprtext]
            said = next((error for error in errors if re.match(r"[\w.]+: ", error)), errors[-1])
            hooks.emit("unloadable", _relative(collector.path), report.outcome, _cause(said), said)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        hooks.begin_test(item.nodeid)
        hooks.emit("started", item.nodeid)
        started = _times().elapsed
        outcome = yield
        if not outcome.excinfo:
            hooks.emit("ended", item.nodeid, _times().elapsed - started)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        """Innermost, to see the exception before any hook of the project's can hide it."""
        report = (yield).get_result()
        if call.excinfo and report.failed:
            lines = [e.lineno + 1 for e in call.excinfo.traceback if str(e.path) == str(item.path)]
            error = f"{call.excinfo.typename}: {call.excinfo.value}"
            if hasattr(item, "dtest"):
                error = f"{call.excinfo.typename}: {report.longreprtext}"
            self._errors[item.nodeid] = error, lines[0] if lines else None

    def pytest_runtest_logreport(self, report: Any) -> None:
        if hasattr(report, "node") or (report.passed and report.when != "call"):
            return  # under xdist the worker has reported it
        error, line = self._errors.pop(report.nodeid, (report.longreprtext, None))
        status = "skipped" if hasattr(report, "wasxfail") else report.outcome
        if report.passed and error:
            status = "failed"
        if status == "skipped" and hasattr(report, "context"):
            return  # one skipped subtest does not skip the test
        cause = _cause(error) if report.when == "call" or _cause(error) == "missing" else "setup"
        hooks.emit("result", report.nodeid, status, cause if status == "failed" else None, error[:2000], line)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        # Any other kind of module may load something when it is looked at.
        files = (vars(one).get("__file__") for one in list(sys.modules.values()) if type(one) is ModuleType)
        outside = (path for path in (*sys.path, *files) if isinstance(path, str) and path.startswith(os.sep))
        hooks.emit("relied", [path for path in outside if not path.startswith(hooks.order["scratch"])])
        is_own_end = exitstatus in (0, 1, 5) or (exitstatus == 2 and self._config.option.collectonly)
        if is_own_end and not hasattr(self._config, "workerinput"):
            hooks.emit("finished", self._config.option.collectonly)
