"""Reading a plan: Markdown that opens with YAML between `---` lines."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from typing import TypeVar

from yaml import MappingNode, Node, SequenceNode

from bot.rules.config import CONFIG_PATH, Config, suggest
from bot.rules.findings import UsageError
from bot.rules.model import digest
from bot.rules.plan.contract import Cycle, Kind, Plan, Target
from bot.rules.plan.problems import PLAN_INVALID
from bot.rules.plan.reading_ids import MAX_NAME_CHARACTERS, plan_path, qualified, read_target, tidy_path
from bot.rules.plan.reading_yaml import Malformed, compose, fields, flag, items, name, prose

__all__ = ["MAX_PLAN_BYTES", "plan_path", "read_plan", "read_target"]

MAX_PLAN_BYTES = 500_000
MAX_FRONT_MATTER_CHARACTERS = 100_000
MAX_STACKED_ACCENTS = 30
MAX_CYCLES = 200
MAX_TARGETS = 20
MAX_LIST_ITEMS = 200
MAX_PROSE_CHARACTERS = 2000
"""For a title or a criterion."""

_KINDS: dict[str, Kind] = {"pin_cycle": "pin", "contract_cycle": "contract", "refactor_cycle": "refactor"}
_PLAN_KEYS = ("cycles", "annotation_keys", "ancillary_files", "criteria")
_CYCLE_KEYS = (
    *("n", "title", "project", "projects", "test", "tests", "stub_expected", "modifies_tests", "criteria"),
    *_KINDS,
)
_EXAMPLE = "- {n: 1, project: NAME, test: 'ID'}"
_ADD_CYCLES = f"Add a line cycles: and under it one for each cycle, as in {_EXAMPLE}."

Fields = dict[str, Node]
Item = TypeVar("Item")


def read_plan(path: str, raw: bytes | None, config: Config) -> Plan:
    """Read the file's bytes, or None where there is no file. Raises UsageError with the line and the fix."""
    if raw is None:
        fix = "Commit the plan, and give its path from the repository's root."
        raise UsageError(PLAN_INVALID.finding(f"{path}: there is no such file.", fix=fix, path=path))
    if len(raw) > MAX_PLAN_BYTES:
        raise _invalid(path, 1, f"the file is over {MAX_PLAN_BYTES:,} bytes", "Split it into several plans.")
    try:
        lines = re.split(r"\r\n?|\n", raw.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise _invalid(path, line, "the text is not UTF-8", "Save the file as UTF-8.") from None
    text = "\n".join(line.rstrip() for line in lines)
    try:
        text = _composed(text)
        top = _front_matter(text)
        cycles = _cycles(top["cycles"], config)
        return Plan(
            path=path,
            blob=hashlib.sha1(b"blob %d\0%b" % (len(raw), raw), usedforsecurity=False).hexdigest(),
            wording=digest(text.strip().replace("\u00a0", " ")),
            cycles=tuple(cycle for cycle, _ in cycles),
            annotation_keys=_unique(key for key, _ in _names(top, "annotation_keys")),
            ancillary_files=_paths(top, "ancillary_files"),
            criteria=_criteria([top, *(given for _, given in cycles)]),
        )
    except Malformed as error:
        raise _invalid(path, text.count("\n", 0, error.at) + 1, error.cause, error.fix) from None


def _invalid(path: str, line: int, cause: str, fix: str) -> UsageError:
    return UsageError(PLAN_INVALID.finding(f"{path} line {line}: {cause}.", fix=fix, path=path, line=line))


def _composed(text: str) -> str:
    """Python takes quadratic time to put a letter's accents in order."""
    marks = "".join(one for one in set(text) if unicodedata.category(one).startswith("M"))
    if marks and (pile := re.search(f"[{marks}]{{{MAX_STACKED_ACCENTS + 1}}}", text)):
        raise Malformed(pile.start(), f"a letter has over {MAX_STACKED_ACCENTS} accents", "Delete them.")
    return unicodedata.normalize("NFC", text)


def _front_matter(text: str) -> Fields:
    start = len(text) - len(text.lstrip())
    if "\0" in text:
        raise Malformed(text.index("\0"), "it has a NUL, so is not UTF-8 text", "Save the file as UTF-8.")
    if not text.startswith("---\n", start):
        fix = "Start the file with a line of three hyphens (---), the cycles as YAML, and another such line."
        raise Malformed(start, "the file does not open with front matter", fix)
    if not (end := re.compile(r"^(---|\.\.\.)$", re.M).search(text, start + 4)):
        raise Malformed(start, "the front matter never ends", "Add a line of three hyphens (---) after it.")
    if end.start() - start > MAX_FRONT_MATTER_CHARACTERS:
        cause = f"the front matter is over {MAX_FRONT_MATTER_CHARACTERS:,} characters"
        raise Malformed(start, cause, "Split it into several plans.")
    # Blanks in place of the opening keep every offset true.
    root = compose(" " * (start + 3) + text[start + 3 : end.start()])
    top = fields(root, _PLAN_KEYS) if isinstance(root, MappingNode) else {}
    if "cycles" not in top:
        raise Malformed(start, "the front matter declares no cycles", _ADD_CYCLES)
    return top


def _cycles(listed: Node, config: Config) -> list[tuple[Cycle, Fields]]:
    if not isinstance(listed, SequenceNode) or not listed.value:
        raise Malformed(listed, "cycles must be a list of at least one", f"Write each as in {_EXAMPLE}.")
    if len(listed.value) > MAX_CYCLES:
        cause = f"there are over {MAX_CYCLES} cycles"
        raise Malformed(listed.value[MAX_CYCLES], cause, "Split them into several plans.")
    found: dict[int, tuple[Cycle, Fields]] = {}
    for node in listed.value:
        if not isinstance(node, MappingNode):
            raise Malformed(node, "a cycle must be a mapping", f"Write it as in {_EXAMPLE}.")
        given = fields(node, _CYCLE_KEYS)
        free = max(found, default=0) + 1
        n = _number(node, given, free)
        if n in found:
            raise Malformed(
                given["n"], f"two cycles are numbered {n}", f"Give each its own, as in n: {free}."
            )
        found[n] = _cycle(n, node, given, config), given
    return [found[n] for n in sorted(found)]


def _number(node: Node, given: Fields, free: int) -> int:
    if "n" not in given:
        raise Malformed(node, "a cycle has no number", f"Add n: {free}, with a space after the colon.")
    if not re.fullmatch(r"[-+]?[0-9]{1,9}", text := name(given["n"], "n", MAX_NAME_CHARACTERS)):
        fix = f"Make it a whole number of up to 9 digits, as in n: {free}."
        raise Malformed(given["n"], f"n cannot be {text[:60]!r}", fix)
    return int(text)


def _cycle(n: int, node: Node, given: Fields, config: Config) -> Cycle:
    flags = [key for key in _KINDS if key in given and flag(given[key], key)]
    if len(flags) > 1:
        raise Malformed(given[flags[1]], f"cycle {n} has both {flags[0]} and {flags[1]}", "Keep one of them.")
    kind = _KINDS[flags[0]] if flags else "standard"
    projects = _unique(_project(text, at, config) for text, at in _names(given, "project", "projects"))
    if not projects:
        fix = f"Add project: {next(iter(config.project), 'NAME')}."
        raise Malformed(node, f"cycle {n} names no project", fix)
    targets = _unique(_target(*one, projects, config) for one in _names(given, "test", "tests"))
    if fix := _wrong_count(kind, len(targets)):
        cause = f"cycle {n} is a {kind} cycle with {len(targets)} test{'s' * (len(targets) != 1)}"
        raise Malformed(given.get("tests", given.get("test", node)), cause, fix)
    return Cycle(
        n=n,
        kind=kind,
        title=prose(given["title"], "title", MAX_PROSE_CHARACTERS) if "title" in given else "",
        projects=projects,
        targets=targets,
        stub_expected=_paths(given, "stub_expected"),
        modifies_tests=_unique(
            _target(*one, projects, config, any_shape=True) for one in _names(given, "modifies_tests")
        ),
    )


def _wrong_count(kind: Kind, count: int) -> str:
    if kind == "refactor":
        return "Remove the test, or remove refactor_cycle." if count else ""
    if count > MAX_TARGETS:
        return f"Split it into cycles of at most {MAX_TARGETS} tests."
    if kind == "contract":
        return "List two or more, as in tests: ['ID', 'ID'], or remove contract_cycle." if count < 2 else ""
    if count > 1:
        return "Give each test a cycle of its own, or make this one contract_cycle: true."
    return "" if count else "Add test: 'ID', or make this one refactor_cycle: true."


def _project(text: str, at: Node, config: Config) -> str:
    declared = {unicodedata.normalize("NFC", project): project for project in config.project}
    if declared and text not in declared:
        raise Malformed(at, f"{CONFIG_PATH} has no project named {text[:60]!r}", suggest(text, declared))
    return declared.get(text, text)


def _target(
    text: str, at: Node, projects: tuple[str, ...], config: Config, any_shape: bool = False
) -> Target:
    try:
        return qualified(text, projects, config, any_shape=any_shape)
    except ValueError as error:
        raise Malformed(at, f"{text[:100]!r} is not a test's id", str(error)) from None


def _listed(given: Fields, key: str) -> list[Node]:
    if len(nodes := items(given.get(key))) > MAX_LIST_ITEMS:
        raise Malformed(nodes[MAX_LIST_ITEMS], f"{key} has over {MAX_LIST_ITEMS} items", "Shorten the list.")
    return nodes


def _names(given: Fields, *keys: str) -> list[tuple[str, Node]]:
    return [(name(node, key, MAX_NAME_CHARACTERS), node) for key in keys for node in _listed(given, key)]


def _paths(given: Fields, key: str) -> tuple[str, ...]:
    return _unique(tidy_path(path) for path, _ in _names(given, key))


def _criteria(holders: list[Fields]) -> tuple[str, ...]:
    nodes = _unique(node for given in holders for node in _listed(given, "criteria"))
    return _unique(filter(None, (prose(node, "criteria", MAX_PROSE_CHARACTERS) for node in nodes)))


def _unique(values: Iterable[Item]) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(values))
