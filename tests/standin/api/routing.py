"""How a route is declared, and what its handler is given."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlencode

from tests.standin.web import Refusal

APP = "app"
"""Needs the App's JWT."""
INSTALLATION = "installation"
"""Needs any installation token."""
ANYONE = "anyone"

DEFAULT_PAGE, MAX_PAGE = 30, 100
ROUTES = {}
_MAY_HOLD_SLASHES = {"ref", "path", "branch", "base", "head"}


@dataclass
class Route:
    operation: str
    method: str
    template: str
    needs: str
    handler: object
    pattern: re.Pattern


def route(operation, target, needs=ANYONE):
    """Serve one of the description's operations. In `target`, `~` stands for a repository's path."""
    method, template = target.replace("~", "/repos/{owner}/{repo}").split()

    def parameter(found):
        name = found[1]
        numeric = name.endswith(("_id", "_number")) and name != "workflow_id"
        return f"(?P<{name}>{'[0-9]+' if numeric else '.+' if name in _MAY_HOLD_SLASHES else '[^/]+'})"

    def register(handler):
        pattern = re.compile(re.sub(r"\{(\w+)}", parameter, template.replace(".", r"\.")))
        ROUTES[operation] = Route(operation, method, template, needs, handler, pattern)
        return handler

    return register


def match(method, path):
    """The most specific route for this path, and the path's parameters."""
    for candidate in sorted(ROUTES.values(), key=lambda each: -each.template.count("/")):
        if candidate.method == method and (found := candidate.pattern.fullmatch(path)):
            return candidate, {name: unquote(value) for name, value in found.groupdict().items()}
    return None, {}


def by_id(things, wanted):
    for thing in things:
        if str(thing.id) == wanted:
            return thing
    raise Refusal


def invalid(resource, field_name, message):
    error = {"resource": resource, "code": "custom", "field": field_name, "message": message}
    return Refusal(422, "Validation Failed", errors=[error])


@dataclass
class Context:
    github: object
    request: object
    body: dict
    repo: object
    grant: object
    headers: dict = field(default_factory=dict)
    """Added to the response."""

    @property
    def query(self):
        return self.request.query

    @property
    def page_size(self):
        return max(1, min(int(self.query.get("per_page", DEFAULT_PAGE)), MAX_PAGE))

    def page(self, items):
        size, number = self.page_size, max(1, int(self.query.get("page", 1)))
        last = -(-len(items) // size)
        links = {"prev": number - 1, "first": 1} if number > 1 else {}
        links |= {"next": number + 1, "last": last} if number < last else {}
        self._link({name: {"page": page} for name, page in links.items()})
        return items[(number - 1) * size : number * size]

    def page_after(self, cursor, items):
        """Cursor paging, over JSON objects whose ids descend."""
        rest = [item for item in items if cursor not in self.query or item["id"] < int(self.query[cursor])]
        shown = rest[: self.page_size]
        self._link({"next": {cursor: shown[-1]["id"]}} if len(rest) > len(shown) else {})
        return shown

    def _link(self, links):
        url = self.github.origin + self.request.path
        if links:
            self.headers["Link"] = ", ".join(
                f'<{url}?{urlencode(self.query | query)}>; rel="{name}"' for name, query in links.items()
            )
