"""What all tests share. In CI a skipped test fails the run, so a missing program cannot pass unnoticed."""

import os

import pytest

pytest_plugins = ["tests.databases"]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--every-case", action="store_true", help="also the corpus cases that CI has no time for"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "one_database: a slow story that asks nothing more of the store")


@pytest.fixture(autouse=True)
def _quick_starts(monkeypatch):
    """Few of the projects under test use a plugin, and loading ours is half of each run's time."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def pytest_sessionfinish(session: pytest.Session) -> None:
    terminal = session.config.pluginmanager.get_plugin("terminalreporter")
    is_worker = hasattr(session.config, "workerinput")
    if os.environ.get("CI") != "true" or is_worker or not terminal.stats.get("skipped"):
        return
    terminal.write_line("\nNo test may be skipped when CI=true. Install what it needs in .ci/run.", red=True)
    session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
