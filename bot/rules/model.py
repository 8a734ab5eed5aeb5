"""The base of every value that is stored or sent."""

import hashlib
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")]


class Model(BaseModel):
    # Building validators on first use keeps start-up short.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def digest(*parts: str) -> str:
    """A stable name for a sequence of texts."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]
