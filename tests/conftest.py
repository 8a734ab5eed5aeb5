"""In CI a skipped test fails the run, so that a missing program cannot pass unnoticed."""

import os

import pytest


def pytest_sessionfinish(session: pytest.Session) -> None:
    terminal = session.config.pluginmanager.get_plugin("terminalreporter")
    is_worker = hasattr(session.config, "workerinput")
    if os.environ.get("CI") != "true" or is_worker or not terminal.stats.get("skipped"):
        return
    terminal.write_line("\nNo test may be skipped when CI=true. Install what it needs in .ci/run.", red=True)
    session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
