"""What the server and an agent job say to each other. The calls are those of `bot.rules.jobs`."""

from typing import Literal

from pydantic import Field

from bot.rules.config import Config
from bot.rules.findings import Finding
from bot.rules.model import Model, Sha
from bot.rules.model_names import AgentName
from bot.rules.units import AGENT_JOB

JOB_PREFIX = AGENT_JOB
QUESTION_FILE = ".tddbot-question"
"""An agent asks by writing this file at the top of its work tree, and stopping."""
MAX_FILES = 100
MAX_PATCH_BYTES = 1_000_000
MAX_SAID_CHARACTERS = 4000

Phase = Literal["red", "green", "refactor", "direct"]


class AgentOrder(Model):
    pull: int
    base: Sha
    head: Sha
    """The commit to work on."""
    default_branch: str
    """Where the repository's rules and its additions to the prompt are read."""
    config: Config
    phase: Phase
    agent: AgentName
    prompt: str


class Edit(Model):
    path: str
    content: str | None = Field(repr=False)
    """In base 64. None removes the file."""
    is_executable: bool = False
    role: Literal["test", "source", "data", "docs", "tooling"]
    changes_code: bool = False
    """It changes source by more than a stub."""
    changes_tests: bool = False
    """It edits or removes test code, or the runner's settings, that were there. Tests inside source count."""


class Outcome(Model):
    ending: Literal["finished", "asked", "timed_out", "crashed", "too_large", "unfit", "leaked_key"]
    """`unfit` is a patch with a link, a submodule or a path that cannot be committed."""
    said: str = Field(default="", max_length=MAX_SAID_CHARACTERS)
    """Its question, or else its last words or the end of its output, with secrets masked."""
    edits: tuple[Edit, ...] = Field(default=(), max_length=MAX_FILES)
    """Only if it finished. The formatter has run."""
    touched: tuple[str, ...] = Field(default=(), max_length=MAX_FILES)
    """The paths that it had changed, however it ended."""
    input_tokens: int = Field(default=0, ge=0)
    output_tokens: int = Field(default=0, ge=0)
    dollars: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    seconds: float = Field(default=0, ge=0, allow_inf_nan=False)


class AgentReport(Model):
    outcome: Outcome | Finding
    """A finding is a reason that no attempt could succeed, such as a missing key or program."""
