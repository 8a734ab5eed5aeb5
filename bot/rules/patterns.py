"""Paths as `tdd.toml` gives them."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(path: str, patterns: Iterable[str]) -> bool:
    """A pattern is a file, a folder, or a glob whose `*` crosses `/`."""
    bare = (pattern.removeprefix("./").strip("/") for pattern in patterns)
    globs = (form for pattern in bare for form in (pattern, pattern.replace("**/", "")))
    return any(fnmatchcase(path, glob) or fnmatchcase(path, f"{glob}/*") for glob in globs)
