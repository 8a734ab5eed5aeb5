"""A plan's YAML as nodes. They keep their lines, and `no`, `1.10` and dates stay the text that was typed."""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

from yaml import AliasEvent, MappingNode, MarkedYAMLError, Node, SafeLoader, ScalarNode, SequenceNode
from yaml.reader import ReaderError

MAX_NESTING = 20
MAX_VALUES = 20_000
"""An alias counts for all that it stands for."""

_CURLY = "\u201c\u201d\u201e\u2018\u2019\u00ab\u00bb"
_TRUE, _FALSE = ("true", "yes", "on", "1"), ("false", "no", "off", "0", "")
_STRAIGHT = 'Use straight quotes, as in "text".'


class Malformed(Exception):
    """`at` is an offset into the text."""

    def __init__(self, at: Node | int, cause: str, fix: str) -> None:
        super().__init__(cause)
        self.at: int = at if isinstance(at, int) else at.start_mark.index
        self.cause, self.fix = cause, fix


class _Bounded(SafeLoader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = self._values = 0
        self._sizes: dict[Node, int] = {}

    def compose_node(self, parent: Node | None, index: Any) -> Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        at, before = event.start_mark.index, self._values
        if self._depth > MAX_NESTING:
            raise Malformed(at, f"lists and mappings nest over {MAX_NESTING} deep", "Flatten them.")
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        # An alias inside its own anchor has no size yet, and no end.
        self._values += self._sizes.get(node, MAX_VALUES) if isinstance(event, AliasEvent) else 1
        if self._values > MAX_VALUES:
            cause = f"the front matter holds over {MAX_VALUES:,} values, with its aliases written out"
            raise Malformed(at, cause, "Use fewer aliases, or move what no cycle needs below the last ---.")
        self._sizes.setdefault(node, self._values - before)
        return node


def compose(text: str) -> Node | None:
    if indented := re.search(r"^ *\u00a0", text, re.M):
        raise Malformed(indented.start(), "it is indented with no-break spaces", "Retype them as spaces.")
    try:
        loader = _Bounded(text)
        return loader.get_single_node()
    except ReaderError as error:
        cause = f"it holds the control character U+{error.character:04X}"
        raise Malformed(error.position, cause, "Delete it.") from None
    except MarkedYAMLError as error:
        raise _syntax_error(text, error) from None
    except (ValueError, OverflowError):
        raise Malformed(loader.index, "an escape or number is out of range", "Delete it.") from None


def _syntax_error(text: str, error: MarkedYAMLError) -> Malformed:
    # A quote or bracket that is left open is noticed far below its line.
    left_open = re.search("quoted scalar|flow (mapping|sequence)|simple key", error.context or "")
    mark = error.context_mark if left_open else error.problem_mark
    at = min(mark.index if mark else 0, len(text.rstrip()))
    line = text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0]
    if "'\\t'" in (error.problem or ""):
        return Malformed(at, "YAML does not allow a tab here", "Replace each tab with spaces.")
    if spaced := re.search(r"[:-]\u00a0", text):
        return Malformed(spaced.start(), "YAML does not take a no-break space for a space", "Retype it.")
    if any(quote in line for quote in _CURLY[:3]):
        return Malformed(at, "curly quotes do not quote text in YAML", _STRAIGHT)
    fix = (
        "Indent it as its neighbours are, close each quote and bracket, and put text that holds "
        "punctuation in single quotes, as in title: 'Tax: add VAT'."
    )
    said = ", ".join(filter(None, (error.context, error.problem)))
    return Malformed(at, f"the YAML cannot be read ({said[:200]})", fix)


def fields(node: MappingNode, known: Collection[str]) -> dict[str, Node]:
    """The keys that are known and have a value, with those that `<<` merges in."""
    merged: dict[str, Node] = {}
    own: dict[str, Node] = {}
    for key, value in node.value:
        if key.tag.endswith(":merge"):
            for other in reversed(items(value)):
                if not isinstance(other, MappingNode):
                    raise Malformed(key, "<< merges only mappings", "Name an anchor, as in <<: *defaults.")
                merged |= fields(other, known)
        elif isinstance(key, ScalarNode) and key.value in known:
            if key.value in own:
                fix = f"Keep one {key.value}. If a new cycle starts here, put a dash before its first key."
                raise Malformed(key, f"{key.value} is given twice", fix)
            own[key.value] = value
    return {name: value for name, value in (merged | own).items() if not value.tag.endswith(":null")}


def items(node: Node | None) -> list[Node]:
    """One value stands for a list of one."""
    return [] if node is None else node.value if isinstance(node, SequenceNode) else [node]


def prose(node: Node, key: str, limit: int) -> str:
    """Text on one line."""
    return " ".join(_scalar(node, key, limit).split())


def name(node: Node, key: str, limit: int) -> str:
    """Text that must match something exactly."""
    text = _scalar(node, key, limit).strip()
    if not text or "\n" in text or node.tag.endswith(":null"):
        raise Malformed(node, f"{key} needs one value on one line", f'Write {key}: ["one", "another"].')
    if text[0] in _CURLY:
        raise Malformed(node, f"{key} is in curly quotes, which YAML takes as part of it", _STRAIGHT)
    return text


def flag(node: Node, key: str) -> bool:
    word = _scalar(node, key, 100).lower()
    if word not in (*_TRUE, *_FALSE):
        raise Malformed(node, f"{key} cannot be {word!r}", f"Write {key}: true, or leave it out.")
    return word in _TRUE


def _scalar(node: Node, key: str, limit: int) -> str:
    if not isinstance(node, ScalarNode):
        fix = "Put text that holds a colon or starts with a bracket in quotes, as in 'Tax: add VAT'."
        raise Malformed(node, f"{key} needs text, and this is a list or a mapping", fix)
    text: str = node.value
    if len(text) > limit:
        raise Malformed(node, f"{key} is over {limit:,} characters", "Shorten it.")
    if any(unicodedata.category(one) in ("Cc", "Cs") for one in set(text) - {"\n", "\t"}):
        fix = "Put it in single quotes, in which a backslash is only a backslash."
        raise Malformed(node, f"{key} holds an escape for a control character", fix)
    return text
