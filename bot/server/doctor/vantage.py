"""What can be seen from where the doctor runs, and what a check comes to."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

from sqlalchemy import Engine

from bot.github.client import App
from bot.github.place import Place
from bot.github.workflow_file import Workflow
from bot.llm.catalog import Catalog
from bot.rules.config import CONFIG_PATH, WORKFLOW_PATH, Config, parse_config
from bot.rules.findings import UsageError

Status = Literal["ok", "warn", "fail", "unchecked"]
_T = TypeVar("_T")

ASK_THE_APP = "Comment `/tdd doctor` on a pull request, or run `tddbot doctor OWNER/NAME` on the server."


@dataclass
class Outcome(Exception):
    """Plain text, with code between backticks. Raising it ends a check."""

    status: Status
    says: str
    fix: str = ""


def need(thing: _T | Outcome) -> _T:
    if isinstance(thing, Outcome):
        raise thing
    return thing


@dataclass(frozen=True)
class Server:
    app: App
    public_url: str


@dataclass(frozen=True)
class Vantage:
    """In place of what is out of sight stands the reason."""

    server: Server | Outcome
    name: str | Outcome
    place: Place | Outcome
    ledger: Engine | Outcome
    models: Catalog | Outcome
    draft: bytes | None = None
    """A tdd.toml to check in place of the default branch's."""

    @cached_property
    def raw_config(self) -> bytes | None:
        return need(self.place).file(CONFIG_PATH) if self.draft is None else self.draft

    @cached_property
    def config(self) -> Config:
        with suppress(UsageError):
            return parse_config(self.raw_config)
        raise Outcome("unchecked", f"This depends on {CONFIG_PATH}.", "Mend that, and check again.")

    @cached_property
    def workflow(self) -> bytes | None:
        return need(self.place).file(WORKFLOW_PATH)

    @cached_property
    def has_no_server(self) -> bool:
        """The repository is judged in its workflow alone."""
        is_in_doubt = isinstance(self.server, Outcome) and isinstance(self.place, Place)
        return is_in_doubt and Workflow(self.workflow or b"").is_standalone
