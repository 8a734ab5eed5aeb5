"""The dashboard."""

from starlette.routing import BaseRoute

from bot.server.services import Services


def routes(services: Services) -> list[BaseRoute]:
    return []
