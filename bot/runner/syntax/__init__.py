"""Reading code. A new language is one file and one row here."""

from pathlib import PurePosixPath

from bot.runner.syntax.go import Go
from bot.runner.syntax.javascript import JavaScript
from bot.runner.syntax.language import Language
from bot.runner.syntax.module import Module
from bot.runner.syntax.python import Python
from bot.runner.syntax.rust import Rust

MAX_PARSED_BYTES = 2_000_000

LANGUAGES: tuple[Language, ...] = (
    Python(),
    Go(),
    Rust(),
    JavaScript(),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(PurePosixPath(path).suffix)


def parse(path: str, content: bytes | None) -> Module | None:
    language = language_of(path)
    if language is None or content is None or len(content) > MAX_PARSED_BYTES:
        return None
    try:
        text, encoding = content.decode("utf-8-sig"), "utf-8"
    except UnicodeDecodeError:
        # Whatever the file's real encoding, this one keeps each byte apart and gives it back as it was.
        text, encoding = content.decode("latin-1"), "latin-1"
    return Module(path, text.replace("\r\n", "\n"), language, encoding)
