"""Other people's text, made safe to show: it can mention nobody, link nowhere and give no command."""

import json
import re
from typing import Any

# Control characters, and those that reorder what is shown.
_UNSHOWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SPAN_OR_WORD = re.compile(r"(?<!\S)([(\"“]?)`([^`]+)`([.,:;!?)\"”]*)(?!\S)|\S+")
_PARTS_OF_A_WORD = re.compile(r"([(\"“]?)(.+?)([.,:;!?\"”]{0,3})")
_LIVE = re.compile(r"[\\`*_~\[\]<>&@#|$]|://|www\.|\bgh-\d|:[\w+-]+:|^/", re.I)
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])(?=\s|$|[-=])")
_LOGIN = re.compile(r"[A-Za-z0-9][\w-]*(/[\w.-]+)?", re.ASCII)


class Safe(str):
    """Markdown that the App made itself."""


def clip(text: str, limit: int) -> str:
    text = _UNSHOWABLE.sub("", text)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str, limit: int) -> str:
    return clip(" ".join(text.split()), limit)


def prose(text: object, limit: int = 600) -> Safe:
    """One line. A word that GitHub would act on is set as code, where it is inert and can still be copied."""
    if isinstance(text, Safe):
        return text
    return Safe(_BLOCK_START.sub(r"\1\\\2", _SPAN_OR_WORD.sub(_inert, one_line(str(text), limit))))


def _inert(found: re.Match[str]) -> str:
    if found[2] is not None:
        return f"{found[1]}{code(found[2], len(found[2]))}{found[3]}"
    parts = _PARTS_OF_A_WORD.fullmatch(found[0])
    if parts and (_LIVE.search(found[0]) or _LIVE.search(parts[2])):
        return f"{parts[1]}{code(parts[2], len(parts[2]))}{parts[3]}"
    return found[0]


def code(text: str, limit: int = 200) -> Safe:
    text = one_line(text, limit) or " "
    ticks, pad = _longer_than_any_in(text, 1), " " if "`" in text else ""
    return Safe(f"{ticks}{pad}{text}{pad}{ticks}")


def cell(text: str, limit: int = 80) -> Safe:
    """In a table, a bar ends the cell even inside code."""
    return Safe(prose(text, limit).replace("|", "\\|"))


def quote(text: str) -> Safe:
    return Safe("\n".join(f"> {prose(line, len(line) + 1)}".rstrip() for line in text.splitlines()))


def fence(text: str, language: str = "") -> Safe:
    """Indented, which Markdown undoes, so that no line of it starts as a command to another bot would."""
    text = _UNSHOWABLE.sub("", text)
    ticks = _longer_than_any_in(text, 3)
    return Safe("\n".join(f"  {line}" for line in (ticks + language, *text.splitlines(), ticks)))


def mention(login: str) -> Safe:
    return Safe(f"@{login}") if _LOGIN.fullmatch(login) else code(login)


def inert_json(value: Any) -> Safe:
    """One line that can end neither an HTML comment nor a fence."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return Safe(
        re.sub("[<>@`\x7f-\x9f\u2028-\u202e\u2066-\u2069]|-(?=-)", lambda c: f"\\u{ord(c[0]):04x}", text)
    )


def _longer_than_any_in(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
