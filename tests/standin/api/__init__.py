"""The REST API. Importing a module of routes registers them."""

from tests.standin.api import (
    actions,
    administration,
    apps,
    checks,
    comments,
    issues,
    pulls,
    repos,
    users,
    writes,
)
from tests.standin.api.gateway import PREFIX, respond
from tests.standin.api.routing import ROUTES

__all__ = [
    "PREFIX",
    "ROUTES",
    "actions",
    "administration",
    "apps",
    "checks",
    "comments",
    "issues",
    "pulls",
    "repos",
    "respond",
    "users",
    "writes",
]
