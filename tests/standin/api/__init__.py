"""The REST API. Importing a module of routes registers them."""

from tests.standin.api import actions, apps, checks, comments, issues, pulls, repos, writes
from tests.standin.api.gateway import PREFIX, respond
from tests.standin.api.routing import ROUTES

__all__ = [
    "PREFIX",
    "ROUTES",
    "actions",
    "apps",
    "checks",
    "comments",
    "issues",
    "pulls",
    "repos",
    "respond",
    "writes",
]
