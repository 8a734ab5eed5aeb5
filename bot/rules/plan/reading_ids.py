"""Test ids and paths, as people write them in a plan or a comment."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from bot.rules.config import Config
from bot.rules.plan.contract import Cycle, Target

MAX_NAME_CHARACTERS = 500
"""For a test's id, a path, a project or an annotation's key."""


class _Shape(NamedTuple):
    pattern: str
    example: str


_FILE = r"(?P<file>[^:>]+\.\w+)"
_JAVASCRIPT = _Shape(rf"{_FILE} > \S.*", "src/tax.test.ts > tax adds VAT")
_GRADLE = _Shape(r"[\w.$]+/[^/:]+", "com.shop.TaxTest/addsVat")
_SHAPES = {
    "pytest": _Shape(rf"{_FILE}::[^:\s].*", "tests/test_tax.py::test_adds_vat"),
    "vitest": _JAVASCRIPT,
    "jest": _JAVASCRIPT,
    "node": _JAVASCRIPT,
    "gradle": _GRADLE,
    "junit": _Shape(rf"{_FILE}::[^:\s].*|{_GRADLE.pattern}", f"{_GRADLE.example} or FILE::Name"),
    "xctest": _Shape(r"[^/:]+/[^/:]+/[^/]+", "ShopTests/TaxTests/testAddsVat"),
    "cargo": _Shape(r"[\w-]+(::[\w#]+)+", "lib::tax::adds_vat"),
    "exec": _Shape(r"(?P<file>[^:]+)", "tests/adds_vat.sh"),
    "go": _Shape(
        r"((?P<file>[^:]+_test\.go)::)?(Test|Example|Fuzz)\w*(/.+)?",
        "TestAddsVat or tax/tax_test.go::TestAddsVat",
    ),
}
# A plugin's ids, and those of a project that tdd.toml does not declare, have no known shape.
_ANY = _Shape(r".+", _SHAPES["pytest"].example)

_QUOTED = re.compile(
    r"(`+|\*\*|[\"'])(?P<a>.+)\1|[\u201c\u201e\u2018\u00ab<](?P<b>.+)[\u201d\u201c\u2019\u00bb>]"
)
_LINK = re.compile(r"\[(?P<label>[^\]]*)\]\((?P<to>[^()]*?)(?: \"[^\"]*\")?\)")
_ELSEWHERE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|~?/|\.\.(/|$)")


def read_target(text: str, cycle: Cycle, config: Config) -> Target:
    """An id typed in a comment. Raises ValueError with the fix."""
    return qualified(_unquoted(unicodedata.normalize("NFC", _one_line(text))), cycle.projects, config)


def qualified(text: str, projects: Sequence[str], config: Config, *, any_shape: bool = False) -> Target:
    """The first way to read an id that has the shape of its project's ids. Raises ValueError with the fix."""
    readings = list(_readings(text, projects, config))
    for project, native in readings:
        if not (found := re.fullmatch(_shape(project, config).pattern, native)):
            continue
        if file := found.groupdict().get("file"):
            native = tidy_path(file) + native[len(file) :]
        if _ELSEWHERE.match(tidy_path(file or "")) or native.startswith("-"):
            raise ValueError(f"Give the test's path from the root of {project}, without a leading / or -.")
        return Target(project=project, native=native)
    project, native = readings[0]
    if any_shape:
        return Target(project=project, native=native)
    raise ValueError(f"Write a test of {project} as in {_shape(project, config).example}.")


def _readings(text: str, projects: Sequence[str], config: Config) -> Iterator[tuple[str, str]]:
    for project in sorted(config.project or projects, key=len, reverse=True):
        prefix = unicodedata.normalize("NFC", project)
        if text.startswith(f"{prefix}::"):
            yield project, text.removeprefix(f"{prefix}::")
        elif text.startswith(f"{prefix}/"):
            native = text.removeprefix(f"{prefix}/")
            # A folder of tests may have a project's name.
            if _among_tests(native, project, config) or not _among_tests(text, projects[0], config):
                yield project, native
    yield projects[0], text


def _among_tests(native: str, project: str, config: Config) -> bool:
    paths = config.project[project].test_paths if project in config.project else ()
    return any(native.startswith(f"{path.rstrip('/')}/") for path in paths)


def _shape(project: str, config: Config) -> _Shape:
    return _SHAPES.get(config.project[project].adapter, _ANY) if project in config.project else _ANY


def tidy_path(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def plan_path(text: str) -> str:
    """A path typed in a comment, from the repository's root. Raises ValueError with the fix."""
    path = _unquoted(_one_line(text).rstrip(".,;!"))
    if link := _LINK.fullmatch(path):
        # In a link, GitHub takes a leading slash for the repository's root.
        to = unquote(re.sub(r"^/(?!/)|[#?].*", "", _unquoted(link["to"])))
        label = _unquoted(link["label"])
        path = label if _ELSEWHERE.match(to) and to.endswith(f"/{tidy_path(label)}") else to
    path = tidy_path(path)
    if path == "." or _ELSEWHERE.match(path) or not path.isprintable():
        raise ValueError("Give the plan's path from the repository's root, as in plans/tax.md.")
    return path


def _one_line(text: str) -> str:
    if len(text := text.strip()) > MAX_NAME_CHARACTERS or len(text.splitlines()) > 1:
        raise ValueError(f"Keep it to one line of at most {MAX_NAME_CHARACTERS} characters.")
    return text


def _unquoted(text: str) -> str:
    while found := _QUOTED.fullmatch(text):
        text = (found["a"] or found["b"]).strip()
    return text
