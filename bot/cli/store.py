"""Reading the server's ledger from a command on its machine."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from alembic.util import CommandError
from sqlalchemy import Connection, Engine, make_url
from sqlalchemy.exc import SQLAlchemyError

from bot.ledger import directory, events, overview
from bot.ledger.database import open_database
from bot.rules.referee.fold import State
from bot.rules.units import Unit
from bot.server.settings import BadSettings, StoreSettings, read_settings

_NAME = re.compile(r"(?:https?://[^/]+/)?([\w.-]+/[\w.-]+)(?:#|/pull/|/issues/)(\d{1,9})(?:[/#?].*)?")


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
    try:
        return open_database(settings.database)
    except CommandError:
        raise BadSettings("a newer tddbot, or another program, made this database. Use that.") from None


def pull_named(db: Connection, name: str) -> Unit:
    unit, _ = unit_named(db, name)
    if unit.kind != "pull":
        raise NoSuchPull(f"{name} is an issue. Name a pull request.")
    return unit


def unit_named(db: Connection, name: str) -> tuple[Unit, State]:
    """A pull request, a roadmap or a milestone."""
    if not (named := _NAME.fullmatch(name.strip())):
        raise NoSuchPull("name it as OWNER/REPO#NUMBER, or by its URL.")
    home = directory.named(db, named[1])
    if home is None or (found := overview.numbered(db, home.id, int(named[2]))) is None:
        raise NoSuchPull(
            f"the App has not seen {named[1]}#{named[2]}. Check the name, or comment `/tdd status` there."
        )
    return found[0].unit, found[1]


def names_of(db: Connection, only: str | None) -> dict[int, str]:
    """Of every repository, or of the one with this name, by id."""
    if only is None:
        return {home.id: home.name for home in directory.homes(db)}
    if (home := directory.named(db, only)) is None:
        raise NoSuchPull(f"the App is not installed on {only}. Name a repository as OWNER/REPO.")
    return {home.id: home.name}


@contextmanager
def explained(stop: Callable[[str], NoReturn]) -> Iterator[None]:
    try:
        yield
    except (BadSettings, NoLedger, NoSuchPull, events.BrokenChain) as error:
        stop(str(error))
    except BrokenPipeError:
        # As under `| head`. Python would complain again as it flushed at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        stop(f"cannot use {error.filename or 'a file'} ({error.strerror}).")
    except (SQLAlchemyError, CommandError, ImportError, ValueError) as error:
        stop(f"a database cannot be used. Check its path or URL.\n{error}")
