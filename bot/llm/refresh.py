"""Asking each provider which models the operator's key can reach."""

import asyncio
from contextlib import suppress

from bot.llm.catalog import Catalog, Reach
from bot.llm.settings import Host
from bot.rules.model_names import parse_name

LISTING_SECONDS = 60


def refresh(catalog: Catalog) -> dict[str, str]:
    """Saves the lists, and returns why for each provider that gave none. Its last list stands."""
    faults = {}
    for provider, host in catalog.hosts.items():
        try:
            catalog.reach[provider] = asyncio.run(asyncio.wait_for(_served(provider, host), LISTING_SECONDS))
        except Exception as error:
            # A vendor's own words may quote the key.
            status = getattr(error, "status_code", None) or getattr(error, "code", None)
            faults[provider] = f"HTTP {status}" if isinstance(status, int) else type(error).__name__
    path = catalog.reach_file
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A server that starts meanwhile must not read half a file.
    draft = path.with_suffix(".new")
    draft.write_text(Reach(models=catalog.reach).model_dump_json(indent=1), encoding="utf-8")
    draft.replace(path)
    return faults


async def _served(provider: str, host: Host) -> tuple[str, ...]:
    from bot.llm.clients import served_by

    models = set()
    async for model in served_by(provider, host):
        with suppress(ValueError):
            models.add(parse_name(f"{provider}:{model}").model)
    return tuple(sorted(models))
