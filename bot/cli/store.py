"""Reading the server's ledger from a command on its machine."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from sqlalchemy import Connection, Engine, make_url
from sqlalchemy.exc import SQLAlchemyError

from bot.ledger import directory, events
from bot.ledger.database import open_database
from bot.rules.units import Unit
from bot.server.settings import BadSettings, StoreSettings, read_settings

_PULL = re.compile(r"(?:https?://[^/]+/)?([\w.-]+/[\w.-]+)(?:#|/pull/)(\d{1,9})(?:[/#?].*)?")


class NoSuchPull(Exception):
    pass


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


def pull_named(db: Connection, name: str) -> Unit:
    if not (found := _PULL.fullmatch(name.strip())):
        raise NoSuchPull("name the pull request as OWNER/REPO#NUMBER, or by its URL.")
    home = directory.named(db, found[1])
    if home is None or directory.summary_of(db, unit := Unit.pull(home.id, int(found[2]))) is None:
        raise NoSuchPull(
            f"the App has not seen {found[1]}#{found[2]}. Check the name, or comment `/tdd status` there."
        )
    return unit


@contextmanager
def explained(stop: Callable[[str], NoReturn]) -> Iterator[None]:
    try:
        yield
    except (BadSettings, NoLedger, NoSuchPull, events.BrokenChain) as error:
        stop(str(error))
    except (SQLAlchemyError, ImportError, ValueError) as error:
        stop(f"a database cannot be used. Check its path or URL.\n{error}")
