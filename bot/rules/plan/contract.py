"""A plan once it has been read: tdd-cli's format, with its spellings made one."""

from typing import Literal

from bot.rules.model import Model

Kind = Literal["standard", "pin", "contract", "refactor"]


class Target(Model):
    project: str
    native: str
    """The test's id as its runner spells it, relative to the project's root."""

    def __str__(self) -> str:
        return f"{self.project}::{self.native}"


class Cycle(Model):
    n: int
    kind: Kind = "standard"
    title: str = ""
    projects: tuple[str, ...]
    targets: tuple[Target, ...] = ()
    stub_expected: tuple[str, ...] = ()
    """As written: relative to the repository, or to a project's root."""
    modifies_tests: tuple[Target, ...] = ()


class Plan(Model):
    path: str
    blob: str
    """Git's id for the file's bytes."""
    wording: str
    """A digest of its text that is the same however the file was saved."""
    cycles: tuple[Cycle, ...]
    """In the order of their numbers."""
    annotation_keys: tuple[str, ...] = ()
    ancillary_files: tuple[str, ...] = ()
    criteria: tuple[str, ...] = ()
    """From the `criteria` lists of the plan and of its cycles, for blind probes."""
