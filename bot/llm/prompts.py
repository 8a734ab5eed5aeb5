"""Prompts, from the files in `templates`. Instructions are ours alone; all else is fenced as data."""

import secrets
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Self

from bot.rules.probes.answers import Role

if TYPE_CHECKING:
    from jinja2 import Environment


@dataclass(frozen=True)
class Prompt:
    role: Role
    instructions: str = field(repr=False)
    material: str = field(repr=False)

    @property
    def tokens(self) -> int:
        """An estimate, on the high side for code and prose."""
        return len((self.instructions + self.material).encode()) // 3

    def corrected(self, complaint: str) -> Self:
        again = _templates().get_template("again.jinja").render(complaint=complaint)
        return replace(self, material=f"{self.material}\n{again}")


def render(role: Role, **values: object) -> Prompt:
    # Drawn after the texts were written, so none of them can hold it.
    mark = secrets.token_hex(8)

    def fence(label: str, *texts: str) -> str:
        text = "\n".join(texts).encode(errors="replace").decode()
        return f"<<<{mark} {label}\n{text}\n{mark}>>>"

    template = _templates().get_template(f"{role}.jinja")
    parts = vars(template.make_module(values | {"mark": mark, "fence": fence}))
    return Prompt(role, parts["instructions"], parts["material"])


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader("bot.llm"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
