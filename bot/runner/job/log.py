"""The job's log. Actions obeys commands that it finds there, so every line passes through here."""

from typing import Literal

from bot.rules.findings import Finding

Level = Literal["error", "warning", "notice"]

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def log(text: str) -> None:
    # A `::command::` counts only at the start of a line.
    for line in text.splitlines():
        _print(f"tddbot | {line}")


def log_finding(finding: Finding) -> None:
    log("\n".join(filter(None, [f"{finding.code}: {finding.message}", finding.detail, finding.fix])))


def annotate(level: Level, finding: Finding) -> None:
    """Show a finding on the run, and on its line of the diff."""
    known = {"title": finding.code, "file": finding.path, "line": finding.line}
    properties = (f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in known.items() if value)
    message = f"{finding.message}\n{finding.fix}".translate(_IN_MESSAGE)
    _print(f"::{level} {','.join(properties)}::{message}")


def _print(line: str) -> None:
    printable = "".join(character if character.isprintable() else " " for character in line)
    # A `##[command]` counts anywhere in a line.
    print(printable.replace("##[", "# #["), flush=True)
