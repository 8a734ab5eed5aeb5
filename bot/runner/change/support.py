"""Files whose imports overrule their paths: helpers that look like source, and source that does not."""

from __future__ import annotations

import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from bot.runner.syntax import language_of

if TYPE_CHECKING:
    from bot.runner.change.files import Change

MAX_CANDIDATES = 100
_SUPPORTING = re.compile(
    r"(^|[/_.-])(test\w*|support|helpers?|fixtures?|factor(y|ies)|mocks?|fakes?|stubs?)[/_.-]"
)
_TEST_LIBRARY = re.compile(r"node:test|pytest|unittest(\.mock)?|vitest|chai|sinon|@jest/.*")


def stem(path: str) -> str:
    """The word by which a file is imported."""
    file = PurePosixPath(path)
    name = file.name.partition(".")[0]
    return file.parent.name if name in ("__init__", "index", "mod") else name


def imported_words(change: Change, path: str) -> set[str]:
    module = change.module("head", path) or change.module("base", path)
    return set(module.imported_words if module else ())


def stray_support(change: Change) -> set[str]:
    """Tests import it, no source does, no test is named after it, and its name or imports give it away."""
    roles = change.roles
    likely = [path for path in change.known_paths if _SUPPORTING.search(path) or path in change.paths]
    code = [
        p
        for p in likely
        if (language := language_of(p)) and not language.compiled and roles.of(p) == "source"
    ]
    tested = {
        word
        for path in change.known_paths
        if roles.holds_tests(path)
        for word in re.split(r"^test_|_test$", stem(path))
    }
    untested = sorted(path for path in code if stem(path) not in tested)[:MAX_CANDIDATES]
    candidates = {
        path for path in untested if _SUPPORTING.search(path) or _imports_a_test_library(change, path)
    }
    users = [
        path for path in change.mentioning("head", {stem(path) for path in candidates}) if language_of(path)
    ]
    change.load(users)
    others = [path for path in users if roles.of(path) == "source" and path not in candidates]
    by_source = {word for path in others for word in imported_words(change, path)}
    kept = {path for path in candidates if stem(path) not in by_source}
    tests = [path for path in users if roles.of(path) == "test"] if kept else []
    by_tests = {word for path in tests for word in imported_words(change, path)}
    return {path for path in kept if stem(path) in by_tests}


def imported_tooling(change: Change) -> set[str]:
    """What may be source is that if the source or the tests import it."""
    roles = change.roles
    words = {
        path: "tools" if "/tools/" in f"/{path}" else stem(path)
        for path in change.paths
        if roles.may_be_source(path) and roles.of(path) == "tooling"
    }
    users = [path for path in change.mentioning("head", set(words.values())) if roles.of(path) != "tooling"]
    change.load(users)
    modules = filter(None, (change.module("head", path) for path in users))
    origins = [unit.origin for module in modules for unit in module.imports]
    imported = {re.split(r"[./]", origin.lstrip("./"))[0] for origin in origins}
    return {path for path, word in words.items() if word in imported}


def named_like_tests(change: Change) -> set[str]:
    """A file such as ab_test.py is source if it holds no test, and the source imports it."""
    found = set()
    for path in (path for path in change.paths if change.roles.holds_tests(path) and "test" in stem(path)):
        modules = [module for side in change.commits if (module := change.module(side, path))]
        if modules and not any(unit.kind == "test" for module in modules for unit in module.units):
            users = (
                user for user in change.mentioning("head", [stem(path)]) if change.roles.of(user) == "source"
            )
            found |= {path for user in users if stem(path) in imported_words(change, user)}
    return found


def is_still_imported(change: Change, removed: str) -> bool:
    """By source that has not changed, and with no other file or folder left to answer to the name."""
    word = stem(removed)
    if any(word in re.split(r"[./]", path) for path in change.files["head"] if language_of(path)):
        return False
    users = (path for path in change.mentioning("head", [word]) if path not in change.paths)
    modules = (change.module("head", path) for path in users if change.roles.of(path) == "source")
    origins = (unit.origin for module in modules if module for unit in module.imports)
    return any(word in re.split(r"[./]", origin)[1:] for origin in origins)


def _imports_a_test_library(change: Change, path: str) -> bool:
    """As the base has it, so that no change can make its own source into a helper."""
    module = change.module("base", path)
    return module is not None and any(_TEST_LIBRARY.fullmatch(unit.origin) for unit in module.imports)
