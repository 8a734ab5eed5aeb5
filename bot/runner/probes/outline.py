"""What a check job tells the models: a brief for the probe writer, and a diff for the reviewer."""

import posixpath
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from pathlib import PurePosixPath

from bot.rules.probes.outline import MAX_BRIEF_CHARACTERS, Brief, Excerpt, Outline, Place
from bot.runner.change.files import Change
from bot.runner.change.source import Source
from bot.runner.change.support import imported_words, stem
from bot.runner.probes.diff import symbol_diffs
from bot.runner.probes.places import places, samples
from bot.runner.probes.signatures import signatures
from bot.runner.syntax import language_of

MAX_NEIGHBOURS = 30
MAX_COAUTHORS = 5000
SAMPLES_PER_SUITE = 2
MAX_EXCERPT_CHARACTERS = 10_000
MAX_SAMPLE_CHARACTERS = 5_000
_STYLE_CHARACTERS = 12_000
_LEAST_CHARACTERS = 300


def outline(change: Change, source: Source) -> Outline:
    diff = symbol_diffs(change, source)
    span = f"{change.commits['base']}..{change.commits['head']}"
    people = "--format=%an <%ae>%n%(trailers:key=Co-authored-by,valueonly,unfold)"
    coauthors = {line[:200] for line in change.repository.text("log", people, span).splitlines() if line}
    return Outline(
        brief=_brief(change, source),
        diff=tuple(diff or ()),
        coauthors=tuple(sorted(coauthors)[:MAX_COAUTHORS]),
        diff_is_whole=diff is not None,
    )


def _brief(change: Change, source: Source) -> Brief:
    """Measured as JSON, which is longer than the text that it holds."""
    found = places(change)
    while len(Brief(places=tuple(found)).model_dump_json()) > MAX_BRIEF_CHARACTERS // 4:
        found.pop()
    style = _fitting(_style(change, found), _STYLE_CHARACTERS, MAX_SAMPLE_CHARACTERS)
    room = MAX_BRIEF_CHARACTERS - len(Brief(places=tuple(found), style=style).model_dump_json())
    names = _fitting(_signatures(change, source), room, MAX_EXCERPT_CHARACTERS)
    return Brief(places=tuple(found), signatures=names, style=style)


def _fitting(texts: Iterable[tuple[str, str]], room: int, longest: int) -> tuple[Excerpt, ...]:
    kept = []
    for path, text in texts:
        limit = min(longest, room * 3 // 4)
        if limit < _LEAST_CHARACTERS:
            break
        excerpt = Excerpt(path=path, text=text if len(text) <= limit else text[:limit].rpartition("\n")[0])
        if excerpt.text and path.isprintable() and (size := len(excerpt.model_dump_json()) + 1) <= room:
            kept.append(excerpt)
            room -= size
    return tuple(kept)


def _signatures(change: Change, source: Source) -> Iterator[tuple[str, str]]:
    edited = [edit.new.module.path for edit in source.edits]
    changed = [path for path in dict.fromkeys([*edited, *change.changed("source")]) if language_of(path)]
    near = _neighbours(change, changed)
    change.load(near)
    for path in (*changed, *near):
        if module := change.module("head", path):
            yield path, signatures(module)


def _neighbours(change: Change, changed: list[str]) -> list[str]:
    """The source that changed files import, and then the rest of their folders."""
    imported = {word for path in changed for word in imported_words(change, path)}
    folders, languages = set(map(posixpath.dirname, changed)), set(map(language_of, changed))
    near = {
        path: (stem(path) not in imported, posixpath.dirname(path) not in folders)
        for path in change.files["head"].keys() - changed
        if language_of(path) in languages
    }
    ranked = sorted((path for path in near if not all(near[path])), key=lambda path: (near[path], path))
    return list(islice((path for path in ranked if change.roles.of(path) == "source"), MAX_NEIGHBOURS))


def _style(change: Change, found: list[Place]) -> Iterator[tuple[str, str]]:
    """Only ever read from the base. Each suite gets its first sample before any gets a second."""
    suites = {suite.name: suite for suite in change.suites}
    rows = []
    for name, place in {place.suite: place for place in found}.items():
        tests = samples(change, suites[name])[:SAMPLES_PER_SUITE]
        folders = PurePosixPath(place.template).parents if place.adapter == "pytest" else ()
        rows.append([*tests[:1], *(str(folder / "conftest.py") for folder in folders), *tests[1:]])
    for path in dict.fromkeys(path for row in zip_longest(*rows) for path in row if path):
        yield path, (change.read("base", path) or b"").decode(errors="replace")
    for path in change.changed("source"):
        if module := change.module("base", path):
            inline = (unit for unit in module.units if unit.inline_test and unit.kind == "test")
            yield path, "\n\n".join(unit.text for unit in inline)
