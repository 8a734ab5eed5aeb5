"""Every check, in the order in which things are set up."""

from collections.abc import Callable
from http import HTTPStatus
from typing import NamedTuple

from bot.github.client import GitHubError, Refused, Unavailable
from bot.github.place import Place
from bot.github.repository import Repo
from bot.ledger.events import BrokenChain
from bot.server.doctor import app, policy, runner, workflow
from bot.server.doctor.vantage import Outcome, Server, Status, Vantage
from bot.server.services import Services

CHECKS: dict[str, Callable[[Vantage], Outcome]] = {
    "credentials": app.credentials,
    "permissions": app.permissions,
    "webhook": app.webhook,
    "workflow": workflow.workflow,
    "config": policy.config,
    "sandbox": runner.sandbox,
    "test collection": runner.collection,
    "required check": policy.required_check,
    "model families": policy.model_families,
}


class Row(NamedTuple):
    check: str
    status: Status
    says: str
    fix: str


def examine(seen: Vantage) -> list[Row]:
    outcomes = {name: _outcome(check, seen) for name, check in CHECKS.items()}
    return [Row(name, each.status, each.says, each.fix) for name, each in outcomes.items()]


def from_the_server(services: Services, repo: Repo) -> Vantage:
    server, name = Server(services.app, services.settings.public_url), repo.home.name
    return Vantage(server, name, Place(repo.api, name), services.database, services.models)


def _outcome(check: Callable[[Vantage], Outcome], seen: Vantage) -> Outcome:
    try:
        return check(seen)
    except Outcome as outcome:
        return outcome
    except BrokenChain:
        return Outcome("unchecked", "A ledger is damaged.", "Run `tddbot ledger verify` on the server.")
    except GitHubError as error:
        return unanswered(error)


def unanswered(error: GitHubError) -> Outcome:
    """The error is not quoted, since it may describe the server's network."""
    if isinstance(error, Refused):
        fix = "Give the App its permissions, or use a token that reads the repository and its Actions."
        return Outcome("unchecked", f"GitHub refused to say ({error.status}).", fix)
    if isinstance(error, Unavailable) and error.status == HTTPStatus.UNAUTHORIZED:
        fix = "Mend the App's credentials, or run `gh auth login`, and check again."
        return Outcome("unchecked", "GitHub does not take the key or token.", fix)
    return Outcome("unchecked", "GitHub did not answer.", "Check the network and any proxy, and try again.")
