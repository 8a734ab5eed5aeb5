"""Where each suite would find one more file of tests, and which suite owns such a file."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from bot.rules.patterns import matches
from bot.rules.probes.outline import Place
from bot.runner.adapters import adapter_named
from bot.runner.adapters.base import Suite
from bot.runner.change.files import Change
from bot.runner.change.support import stem
from bot.runner.dependents import affected
from bot.runner.suites import owners
from bot.runner.syntax import language_of

MAX_PLACES = 12
MAX_LISTED = 20
# The author chose these, so nothing longer than a name is repeated to a writer.
_NAME = re.compile(r"[\w./@-]{1,200}")
_ENDING = re.compile(r"([._-](test|spec))?(\.\w+)?$")
_SOME_ID = "0123abcd"
_HELPERS = "It may use the helpers and fixtures that the sample tests use, and no others."


def suite_for(change: Change, path: str) -> Suite | None:
    """The one that would run a new file there. None if the path is taken, or is not one of the repository."""
    file = PurePosixPath(path)
    is_plain = str(file) == path and path.isprintable() and not file.is_absolute()
    if not is_plain or not {"..", ".git"}.isdisjoint(part.lower() for part in file.parts):
        return None
    is_folder = any(known.startswith(f"{path}/") for known in change.known_paths)
    if is_folder or not change.known_paths.isdisjoint(map(str, (file, *file.parents))):
        return None
    return next((suite for suite in owners(path, change.suites) if _can_run(suite, path)), None)


def _can_run(suite: Suite, path: str) -> bool:
    adapter, language = adapter_named(suite.project.adapter), language_of(path)
    if not adapter.runs_probes or not adapter.languages:
        return adapter.runs_probes and matches(path.removeprefix(suite.root), suite.project.test_paths)
    return language is not None and language.name in adapter.languages


def samples(change: Change, suite: Suite) -> list[str]:
    """The base's files of tests, those first that have most to do with the changed source."""
    adapter = adapter_named(suite.project.adapter)
    stems = {stem(path) for path in change.changed("source")} - {""}
    mentioning = set(change.mentioning("base", stems))
    folders = {posixpath.dirname(path) for path in change.changed("source")}
    found = [
        path
        for path in change.files["base"]
        if path.startswith(suite.root)
        and (adapter.is_test(path.removeprefix(suite.root)) or not adapter.languages)
        and _can_run(suite, path)
        and suite in owners(path, change.suites)
    ]

    def distance(path: str) -> tuple[bool, ...]:
        name = re.sub(r"^test_|_test$", "", stem(path))
        return name not in stems, posixpath.dirname(path) not in folders, path not in mentioning

    return sorted(found, key=lambda path: (distance(path), path.count("/"), path))


def places(change: Change) -> list[Place]:
    """Those of the suites that own changed source come first."""
    owning = [suite for path in change.changed("source") for suite in owners(path, change.suites)]
    found = [
        Place(suite=suite.name, adapter=suite.project.adapter, template=template, preamble=preamble)
        for suite in sorted(affected(change), key=lambda suite: suite not in owning)
        for template, preamble in _candidates(change, suite)
        if template.count("{id}") == 1 and suite_for(change, template.replace("{id}", _SOME_ID)) == suite
    ]
    return found[:MAX_PLACES]


def _candidates(change: Change, suite: Suite) -> Iterator[tuple[str, str]]:
    languages = adapter_named(suite.project.adapter).languages
    if languages in (("go",), ("rust",)):
        changed = [
            path
            for path in change.changed("source")
            if path in change.files["head"] and _can_run(suite, path) and suite in owners(path, change.suites)
        ]
        find = _go_package if languages == ("go",) else _crate
        yield from dict(filter(None, (find(change, path) for path in changed))).items()
    elif template := _beside_a_test(change, suite):
        if languages == ("python",):
            yield template, _python(change, suite)
        elif languages:
            yield template, _javascript(change, suite, template)
        else:
            yield template, _script(suite)


def _beside_a_test(change: Change, suite: Suite) -> str | None:
    """A name like a neighbour's fits the project's own patterns, whatever they are."""
    for path in samples(change, suite):
        module = change.module("base", path)
        is_helper = module and not any(unit.kind == "test" or unit.checks for unit in module.units)
        if not is_helper or not adapter_named(suite.project.adapter).languages:
            return _ENDING.sub(r"_{id}\g<0>", path, count=1)
    languages = adapter_named(suite.project.adapter).languages
    usual = {"python": "tests/test_{id}.py", "javascript": "test/{id}.test.js"}
    return next((suite.root + usual[name] for name in languages if name in usual), None)


def _python(change: Change, suite: Suite) -> str:
    names = [_dotted(change, path, suite) for path in change.changed("source") if path.endswith(".py")]
    return f"A pytest file.{_listing('The changed modules are imported as', names)} {_HELPERS}"


def _listing(lead: str, names: list[str]) -> str:
    plain = list(filter(_NAME.fullmatch, names))[:MAX_LISTED]
    return f" {lead}: {', '.join(plain)}." if plain else ""


def _dotted(change: Change, path: str, suite: Suite) -> str:
    file = PurePosixPath(path)
    packages = [folder for folder in file.parents if f"{folder}/__init__.py" in change.files["head"]]
    inner = str(file.relative_to(packages[-1].parent)) if packages else path.removeprefix(suite.root)
    return re.sub(r"^src/|(/__init__)?\.py$", "", inner).replace("/", ".")


def _javascript(change: Change, suite: Suite, template: str) -> str:
    runner = {"node": "node:test"}.get(suite.project.adapter, suite.project.adapter)
    folder = posixpath.dirname(template) or "."
    code = (
        path for path in change.changed("source") if _can_run(suite, path) and path in change.files["head"]
    )
    paths = [re.sub(r"^(?!\.\./)", "./", posixpath.relpath(path, folder)) for path in code]
    files = _listing("From its folder the changed files are", paths)
    return f"A test file for {runner}, which imports as the sample tests do.{files} {_HELPERS}"


def _script(suite: Suite) -> str:
    command = suite.project.test_command
    start = f"run as `{command}`" if command else "that begins with a #! line, and is run"
    folder = suite.root or "the top of the repository"
    return f"A script {start} in {folder}. It passes by exiting with 0."


def _go_package(change: Change, path: str) -> tuple[str, str] | None:
    module, folder = change.module("head", path), PurePosixPath(path).parent
    name = module.root.find(kind="package_identifier") if module else None
    top, manifest = _nearest(change, path, "go.mod")
    declared = re.search(r'^module\s+"?([\w./~-]+)', manifest, re.MULTILINE)
    if not (name and declared):
        return None
    address = PurePosixPath(declared[1], folder.relative_to(top))
    start = f'Begin with `package {name.text()}_test`, and import the code as `{name.text()} "{address}"`.'
    preamble = (
        f"{'Begin with `package main`.' if name.text() == 'main' else start} "
        "So that no name clashes, start each test's with TestHeldOut and each helper's with heldOut."
    )
    return str(folder / "held_{id}_test.go"), preamble


def _crate(change: Change, path: str) -> tuple[str, str] | None:
    top, text = _nearest(change, path, "Cargo.toml")
    with suppress(tomllib.TOMLDecodeError, KeyError, TypeError, AttributeError):
        manifest = tomllib.loads(text)
        package = manifest["package"]
        name = manifest.get("lib", {}).get("name", package["name"]).replace("-", "_")
        if package.get("autotests", True) and _NAME.fullmatch(name + package["name"]):
            has_library = "lib" in manifest or str(top / "src/lib.rs") in change.files["head"]
            use = f"It reaches public items as `{name}::...`."
            run = f'There is no library: run the program at `env!("CARGO_BIN_EXE_{package["name"]}")`.'
            preamble = f"An integration test of #[test] functions. {use if has_library else run}"
            return str(top / "tests/held_{id}.rs"), preamble
    return None


def _nearest(change: Change, path: str, name: str) -> tuple[PurePosixPath, str]:
    """The closest folder above a file that holds a manifest, and that manifest's text."""
    for folder in PurePosixPath(path).parents:
        if content := change.read("head", str(folder / name)):
            return folder, content.decode(errors="replace")
    return PurePosixPath(), ""
