"""Inputs that changed code accepts and then does nothing with."""

import re
from collections import Counter

from bot.runner.change.atoms import bound_names
from bot.runner.change.files import Change
from bot.runner.change.source import Edit
from bot.runner.syntax.module import Unit
from bot.runner.syntax.nodes import span

_OPTION = re.compile(
    r"""add_argument\((?:\s*["']-\w["'],)?\s*["'](--[\w-]+)["'](?![^)]*\b(?:dest|version)\b)"""
)
_PARSED = re.compile(r"(\w+) = \w+\.parse_args\(")


def ignored_inputs(edit: Edit) -> list[str]:
    """Only of a function that the base had: a new one may be filling in an interface."""
    if edit.old is None or not edit.statements:
        return []
    # With no more parameters than before, an unread one has only been renamed.
    added = _parameters(edit.new) if len(_heading(edit.new)) > len(_heading(edit.old)) else []
    return [name for name in (*added, *_options(edit.new)) if name not in edit.old.words]


def _heading(unit: Unit) -> set[str]:
    """The names that it binds before its body."""
    start = span(unit.body)[0] if unit.body else 0
    return bound_names(unit) & {token.text for token in unit.tokens if span(token.node)[0] < start}


def _parameters(unit: Unit) -> list[str]:
    uses = Counter(token.text for token in unit.tokens if token.kind == "word")
    is_overridden = len(unit.module.by_word.get(unit.name, ())) > 1
    if is_overridden or uses["locals"] or uses["arguments"]:
        return []
    return sorted(name for name in _heading(unit) if uses[name] == 1)


def stored_inputs(change: Change, edit: Edit) -> list[str]:
    """New parameters that are only put into a member which no source reads."""
    unit = edit.new
    stored = re.findall(r"\b(?:self|this)\.(\w+) = \1\b", unit.text) if edit.old else []
    uses = Counter(token.text for token in unit.tokens if token.kind == "word")
    fresh = [name for name in stored if edit.old and name not in edit.old.words and uses[name] == 3]
    sources = [
        path for path in change.mentioning("head", fresh) if change.roles.of(path) in ("source", "data")
    ]
    text = b" ".join(change.read("head", path) or b"" for path in sources).decode(errors="replace")
    return [name for name in fresh if len(re.findall(rf"[.\"']{name}\b", text)) == 1]


def _options(unit: Unit) -> list[str]:
    """Those of a command line that is parsed here, and whose result goes nowhere else."""
    parsed = _PARSED.search(unit.text)
    if parsed is None or len(re.findall(rf"\b{parsed[1]}\b(?!\.)", unit.text)) > 1:
        return []
    return [
        name
        for name in _OPTION.findall(unit.text)
        if f"{parsed[1]}.{name[2:].replace('-', '_')}" not in unit.text
    ]
