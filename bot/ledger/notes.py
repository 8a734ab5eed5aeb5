"""Small things to remember that no verdict rests on: what GitHub shows, how far a sweep got, rate limits."""

from typing import TypeVar

from sqlalchemy import Connection, bindparam, select

from bot.ledger.database import put
from bot.ledger.tables import notes
from bot.rules.model import Model

_M = TypeVar("_M", bound=Model)
_BODY = select(notes.c.body).where(notes.c.key == bindparam("key"))


def read(connection: Connection, kind: type[_M], key: object) -> _M | None:
    body = connection.scalar(_BODY, {"key": f"{kind.__name__} {key}"})
    return None if body is None else kind.model_validate_json(body)


def write(connection: Connection, key: object, note: Model) -> None:
    put(connection, notes, key=f"{type(note).__name__} {key}", body=note.model_dump_json())
