"""A command's `--options`, as people type them on a phone. Free text is kept as it is."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from bot.rules.config import suggest

_OPTION = re.compile(r"(?<!\S)(?:--|[\u2013\u2014]-?)([a-z][a-z-]*)(?:=|[.,]?(?!\S))", re.I)
_QUOTED = re.compile(r"""(?:["“„«]([^"“”»]*)["”“»]|['\u2018]([^'\u2019]*)['\u2019])\s*""")
_NUMBER = re.compile(r"(-?\d{1,9})(?!\S)\s*")


@dataclass(frozen=True)
class Options:
    text: str
    """What belongs to no option."""
    given: dict[str, str]


def options_in(text: str, valued: Collection[str] = (), flags: Collection[str] = ()) -> Options:
    """A value runs to the next option, unless it is quoted or a cycle's number. Raises ValueError."""
    known, given, loose = [*valued, *flags], dict[str, str](), list[str]()
    while text := text.strip():
        found = _OPTION.match(text)
        if found is None:
            words, text = _words(text, known)
            loose.append(words)
            continue
        name, text = found[1].lower(), text[found.end() :].lstrip()
        if name not in known:
            fix = (
                suggest(f"--{name}", [f"--{each}" for each in known])
                if known
                else "Put quotes round the text."
            )
            raise ValueError(f"There is no option --{name[:40]} here. {fix}")
        if name in given:
            raise ValueError(f"--{name} is given twice. Put quotes round any text that holds it.")
        if name == "cycle" and (number := _NUMBER.match(text)):
            given[name], text = number[1], text[number.end() :]
        else:
            given[name], text = _words(text, known) if name in valued else ("", text)
    return Options(" ".join(loose), given)


def _words(text: str, known: list[str]) -> tuple[str, str]:
    """Those up to the next option, and the rest."""
    quoted = _QUOTED.match(text)
    if quoted and (quoted.end() == len(text) or _OPTION.match(text[quoted.end() :])):
        return quoted[1] or quoted[2] or "", text[quoted.end() :]
    end = next((found.start() for found in _OPTION.finditer(text) if found[1].lower() in known), len(text))
    return text[:end].strip(), text[end:]
