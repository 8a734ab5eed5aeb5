"""The commands that format an agent's files as the project formats its own."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from bot.runner.job.install.plan import in_shell


class Formatter(NamedTuple):
    argv: tuple[str, ...]
    suffixes: tuple[str, ...]
    marks: tuple[tuple[str, bytes], ...]
    """Files that configure it, each with a pattern that it must hold."""
    takes_files: bool = True


_HOOKS = ".pre-commit-config.yaml"
_PRETTIER_FILES = (
    *(f".prettierrc{end}" for end in ("", ".json", ".json5", ".yaml", ".yml", ".toml")),
    *(f"{name}.{end}" for name in (".prettierrc", "prettier.config") for end in ("js", "cjs", "mjs", "ts")),
)
_FORMATTERS = (
    Formatter(
        ("ruff", "format", "--force-exclude"),
        (".py", ".pyi"),
        # Ruff's other settings may be for its linter alone.
        (
            ("pyproject.toml", rb"^\[tool\.ruff\.format\]"),
            *((name, rb"^\[format\]") for name in ("ruff.toml", ".ruff.toml")),
            (_HOOKS, rb"id: ruff-format\b"),
        ),
    ),
    Formatter(
        ("black",), (".py", ".pyi"), (("pyproject.toml", rb"^\[tool\.black\]"), (_HOOKS, rb"id: black\b"))
    ),
    Formatter(
        ("prettier", "--write", "--ignore-unknown"),
        (".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts", ".vue", ".css", ".scss"),
        (("package.json", rb'"prettier"\s*:'), *((name, b"") for name in _PRETTIER_FILES)),
    ),
    Formatter(("gofmt", "-w"), (".go",), (("go.mod", b""),)),
    Formatter(("cargo", "fmt"), (".rs",), (("Cargo.toml", b""),), takes_files=False),
)


def format_commands(
    own_command: str | None, files: Mapping[str, bytes], paths: Collection[str]
) -> list[tuple[PurePosixPath, list[str]]]:
    """Each with its folder. `files` are the commit's, and `paths` those to format."""
    if own_command is not None:
        return [(PurePosixPath(), in_shell(own_command))] if own_command.strip() and paths else []
    groups = defaultdict(list)
    for path in map(PurePosixPath, paths):
        able = [formatter for formatter in _FORMATTERS if path.suffix in formatter.suffixes]
        nearest = ((folder, one) for folder in path.parents for one in able if _is_set(one, folder, files))
        if found := next(nearest, None):
            groups[found].append(f"./{path.relative_to(found[0])}")
    return [(folder, [*one.argv, *(own if one.takes_files else ())]) for (folder, one), own in groups.items()]


def _is_set(formatter: Formatter, folder: PurePosixPath, files: Mapping[str, bytes]) -> bool:
    marks = ((str(folder / name), pattern) for name, pattern in formatter.marks)
    return any(path in files and re.search(pattern, files[path], re.MULTILINE) for path, pattern in marks)
