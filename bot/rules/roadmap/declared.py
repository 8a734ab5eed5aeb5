"""Milestones and claims as people write them, in YAML. Reading one names every fault at once."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import Annotated, Any, Literal, Self, TypeVar
from unicodedata import normalize

from markdown_it import MarkdownIt
from pydantic import BeforeValidator, Field, ValidationError, model_validator
from yaml import MappingNode, Node, SequenceNode

from bot.rules.config import suggest
from bot.rules.model import Model
from bot.rules.plan.reading_yaml import Malformed, compose
from bot.rules.probes.criteria import MAX_CRITERIA

MAX_MILESTONES = 100
MAX_CHARACTERS = 200_000
MAX_FAULTS_TOLD = 30

_T = TypeVar("_T")
_M = TypeVar("_M", bound=Model)
Several = Annotated[
    tuple[_T, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]
Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,39}$")]
Words = Annotated[str, Field(min_length=1, max_length=1000)]
RepositoryName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,100}/[A-Za-z0-9_.-]{1,100}$")]


class Unfit(Exception):
    def __init__(self, faults: Sequence[str]) -> None:
        more = [f"And {len(faults) - MAX_FAULTS_TOLD} more."] * (len(faults) > MAX_FAULTS_TOLD)
        self.faults = [*faults[:MAX_FAULTS_TOLD], *more]
        super().__init__(self.faults[0])


class Milestone(Model):
    id: Id
    title: str = Field(min_length=1, max_length=200)
    criteria: Several[Words] = Field(min_length=1, max_length=MAX_CRITERIA)
    depends_on: Several[Id] = ()
    priority: float = Field(default=1, ge=0, le=1000)
    size: float = Field(default=1, gt=0, le=1000)
    repository: RepositoryName
    release: Literal["merge", "land"] = "merge"
    branch: str | None = Field(default=None, max_length=200)
    """Where its commit must be to release its dependents, if not just merged."""
    assignee: str | None = Field(default=None, pattern=r"^@?[A-Za-z0-9][\w-]{0,38}$")
    paths: Several[Words] = ()
    """Those that it is expected to change, for telling it of claims."""


class Claim(Model):
    id: Id
    statement: Words
    repository: RepositoryName
    paths: Several[Words] = Field(min_length=1, max_length=50)
    test: Words | None = None
    command: Words | None = None
    criterion: Words | None = None
    invalidated_by: Several[Words] = ()
    """Paths whose change on the default branch ends it."""

    @model_validator(mode="after")
    def _has_one_verifier(self) -> Self:
        if sum(each is not None for each in (self.test, self.command, self.criterion)) != 1:
            raise ValueError("give exactly one of test, command and criterion")
        return self


def block_in(text: str, word: str) -> str | None:
    """The first fenced block that is labelled with the word, or that is YAML with it as a key."""
    for token in MarkdownIt().parse(text[:MAX_CHARACTERS]):
        is_keyed = token.info.strip().lower() in ("", "yaml", "yml") and re.search(
            rf"^{word}:", token.content, re.M
        )
        if token.type == "fence" and (token.info.strip().lower() == word or is_keyed):
            return token.content
    return None


def read_milestones(text: str, home: str) -> tuple[list[Milestone], list[str]]:
    """Those that can be read, and what is wrong with the others. Raises Unfit if none can."""
    found = _load(text)
    found = found.get("milestones", [found]) if isinstance(found, dict) else found
    if not isinstance(found, list) or not found:
        raise Unfit(
            ["No milestone is listed. Start each with `- id: NAME`, and give it a title and criteria."]
        )
    if len(found) > MAX_MILESTONES:
        raise Unfit(
            [f"There are {len(found)} milestones, and the limit is {MAX_MILESTONES}. Split the roadmap."]
        )
    read, faults = [], list[str]()
    for nth, given in enumerate(found, 1):
        name = given.get("id") if isinstance(given, dict) else None
        try:
            read.append(_validated(Milestone, given, f"Milestone {str(name)[:40] if name else nth}", home))
        except Unfit as unfit:
            faults += unfit.faults
    return read, faults


def read_claim(text: str, home: str) -> Claim:
    return _validated(Claim, _load(text), "The claim", home)


def faults_of_order(milestones: Sequence[Milestone]) -> Iterator[str]:
    ids = Counter(each.id.lower() for each in milestones)
    if len(milestones) > MAX_MILESTONES:
        yield f"That makes {len(milestones)} milestones, and the limit is {MAX_MILESTONES}."
    yield from (
        f"The id {name} is used {times} times. Give each its own." for name, times in ids.items() if times > 1
    )
    names = [each.id for each in milestones]
    for each in milestones:
        for unknown in (name for name in each.depends_on if name not in names):
            yield f"{each.id} depends on {unknown}, which is no milestone. {suggest(unknown, names[:20])}"
    try:
        before = ancestors(milestones)
    except CycleError as cycle:
        yield f"These depend on each other: {' → '.join(reversed(cycle.args[1]))}. Break the circle."
        return
    spans_several = len({each.repository.lower() for each in milestones}) > 1
    for one, other in combinations(milestones if spans_several else (), 2):
        is_ordered = one.id in before[other.id] or other.id in before[one.id] or one.id == other.id
        if one.repository.lower() == other.repository.lower() and not is_ordered:
            yield f"{one.id} and {other.id} share {one.repository}, so one must depend on the other."


def ancestors(milestones: Sequence[Milestone]) -> dict[str, set[str]]:
    """All that each depends on, however indirectly. Raises CycleError."""
    graph = {each.id: each.depends_on for each in milestones}
    found: dict[str, set[str]] = {}
    for name in TopologicalSorter(graph).static_order():
        found[name] = {far for near in graph.get(name, ()) for far in (near, *found[near])}
    return found


def _load(text: str) -> Any:
    if len(text) > MAX_CHARACTERS:
        raise Unfit([f"That is over {MAX_CHARACTERS:,} characters. Shorten it."])
    text = re.sub(r"\r\n?", "\n", normalize("NFC", text).lstrip("\ufeff"))
    try:
        return _plain(compose(text))
    except Malformed as error:
        line = text.count("\n", 0, error.at) + 1
        raise Unfit([f"Line {line} of the YAML: {error.cause}. {error.fix}"]) from None


def _plain(node: Node | None) -> Any:
    """Every scalar stays text, so that an id such as 1.10 or no is not made something else."""
    if isinstance(node, SequenceNode):
        return [_plain(each) for each in node.value]
    if not isinstance(node, MappingNode):
        return node.value.strip() if node else None
    keys = [str(_plain(key)) for key, _ in node.value]
    if twice := next((key for key, times in Counter(keys).items() if times > 1), None):
        raise Malformed(node, f"{twice[:40]} is given twice", "Keep one, or start the next item with a dash.")
    return {
        key: value for key, (_, each) in zip(keys, node.value, strict=True) if (value := _plain(each)) != ""
    }


def _validated(kind: type[_M], given: Any, name: str, home: str) -> _M:
    if not isinstance(given, dict):
        raise Unfit([f"{name} must be lines of `key: value`."])
    try:
        return kind.model_validate({"repository": home} | given)
    except ValidationError as error:
        faults = {fault["loc"][:1]: _fault(kind, name, dict(fault)) for fault in reversed(error.errors())}
        raise Unfit(list(faults.values())) from None


def _fault(kind: type[Model], name: str, fault: dict[str, Any]) -> str:
    key = str(fault["loc"][0])[:40] if fault["loc"] else ""
    if fault["type"] == "missing":
        return f"{name} has no `{key}`. Add it."
    if fault["type"] == "extra_forbidden":
        return f"{name} has the unknown key `{key}`. {suggest(key, kind.model_fields)}"
    if fault["type"] == "string_type":
        return f"{name}: `{key}` must be text. Put quotes round any that holds a colon."
    return f"{name}: {f'`{key}`: ' * bool(key)}{fault['msg'].removeprefix('Value error, ')}."
