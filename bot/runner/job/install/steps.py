"""What an installer reads, and what it returns."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bot.rules.findings import CannotJudge
from bot.rules.job_problems import INSTALL_FAILED


@dataclass(frozen=True)
class Step:
    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)
    otherwise: Sequence["Step"] = ()
    """Run in its place if it fails."""


@dataclass(frozen=True)
class Root:
    """A project's folder in a fresh checkout, in which nothing has run yet."""

    checkout: Path
    folder: Path
    tools: Path

    def has(self, *names: str) -> bool:
        """Whether any is there. A link that leaves the checkout is not: this code runs unconfined."""
        paths = (self.folder / name for name in names)
        return any(path.is_file() and path.resolve().is_relative_to(self.checkout) for path in paths)

    def text(self, name: str) -> str:
        return (self.folder / name).read_text("utf-8-sig", errors="replace") if self.has(name) else ""

    def table(self, name: str, *keys: str) -> dict[str, Any]:
        """A table in a TOML or JSON file, or an empty one."""
        text = self.text(name)
        try:
            found = json.loads(text or "{}") if name.endswith(".json") else tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            path = str((self.folder / name).relative_to(self.checkout))
            message = f"{path} cannot be read: {error}."
            raise CannotJudge(INSTALL_FAILED.finding(message, fix=f"Correct {path}.", path=path)) from None
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}

    @property
    def above(self) -> list["Root"]:
        """The folders up to the top of the checkout, where a workspace may be declared."""
        folders = (folder for folder in self.folder.parents if folder.is_relative_to(self.checkout))
        return [Root(self.checkout, folder, self.tools) for folder in folders]
