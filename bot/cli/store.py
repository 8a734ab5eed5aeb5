"""Reading the server's ledger from a command on its machine."""

from pathlib import Path

from sqlalchemy import Engine, make_url

from bot.ledger.database import open_database
from bot.server.settings import StoreSettings, read_settings


class NoLedger(Exception):
    pass


def require_ledger(settings: StoreSettings) -> None:
    """Opening one that is not there would make an empty one."""
    url = make_url(settings.database)
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
        raise NoLedger("there is no ledger here. Run this where the server runs, with its TDDBOT_DATA_DIR.")


def existing_database() -> Engine:
    require_ledger(settings := read_settings(StoreSettings))
    return open_database(settings.database)
