import pytest

from bot.runner.agent.formatters import format_commands

PATHS = ["-a.py", "web/b.ts", "crate/src/c.rs", "notes.md"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": b"[tool.ruff.lint]\n", "web/package.json": b"{}"}, []),
        ({"pyproject.toml": b"[tool.ruff]\n[tool.black]\n"}, [".: black ./-a.py"]),
        ({".pre-commit-config.yaml": b"- id: ruff-format\n"}, [".: ruff format --force-exclude ./-a.py"]),
        ({"web/package.json": b'{"prettier": {}}'}, ["web: prettier --write --ignore-unknown ./b.ts"]),
        ({"Cargo.toml": b"", "crate/Cargo.toml": b""}, ["crate: cargo fmt"]),
    ],
)
def test_a_file_gets_the_nearest_formatter_that_is_clearly_configured(files, expected):
    assert [f"{folder}: {' '.join(argv)}" for folder, argv in format_commands(None, files, PATHS)] == expected


def test_an_empty_command_runs_none():
    assert format_commands("", {"Cargo.toml": b""}, PATHS) == []
