"""The calls that are tried on one function: the recorded ones, then ones near them, then aimed ones."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from random import Random

from bot.runner.calls.claims import Target
from bot.runner.calls.hints import may_be_missing
from bot.runner.calls.nearby import Nearby, in_turns, sites
from bot.runner.calls.signature import CONSTRUCTORS, Parameter, first_call, label_of, parameters, sample
from bot.runner.calls.values import EMPTY, Node, Path, Value, key, kind_of, named, put, script, walk
from bot.runner.syntax.module import Unit

MAX_RECORDED = 40
MAX_SEEDS = 8
MAX_MOVES = 8
MAX_AIMED_SITES = 6
_UNDEFINED = Node("undefined")


class Scripts:
    def __init__(self, target: Target, recorded: Sequence[Node], of_class: Sequence[Node]) -> None:
        """`of_class` are the recorded lives of objects of the method's class."""
        self._target = target
        self._has_keywords = not target.hints.has_one_number_type
        self.recorded = sorted(recorded, key=lambda one: len(key(one)))[:MAX_RECORDED]
        self._lives = sorted(of_class, key=lambda one: -len(one.items))[:MAX_RECORDED]
        # Any text will do here: it only has to be the same in every run.
        self._random = Random(target.label)
        self._changes: dict[str, list[tuple[Path, list[Value]]]] = {}

    @cached_property
    def seeds(self) -> list[Node]:
        if not self._target.is_public:
            return []
        found = _diverse(self.recorded)
        if not any(map(self._calls_target, found)) or all(map(_is_hollow, found)):
            found += self._made_up()
        optioned = list(in_turns(self._with_options(seed) for seed in found[:2]))
        return found + optioned[:MAX_SEEDS]

    @cached_property
    def _nearby(self) -> Nearby:
        return Nearby(self._target.hints, self.seeds)

    def near(self) -> Iterator[Node]:
        """Each differs from a seed in one respect."""
        yield from self.seeds
        yield from in_turns(self._resequenced(seed) for seed in self.seeds[:3])
        yield from in_turns(map(self.around, self.seeds))

    def around(self, seed: Node) -> Iterator[Node]:
        def at(path: Path, others: list[Value]) -> Iterator[Node]:
            return (put(seed, path, other) for other in others)

        return in_turns(at(*change) for change in self._changes_of(seed))

    def farther(self, seeds: Sequence[Node]) -> Iterator[Node]:
        """Each differs in several."""
        seeds = [seed for seed in seeds if self._changes_of(seed)]
        while seeds:
            varied = self._random.choice(seeds)
            changes = self._changes_of(varied)
            picked = self._random.sample(changes, min(len(changes), self._random.randint(2, 4)))
            # Inner parts first, since a change to their container may take their place away.
            for path, others in sorted(picked, key=lambda change: -len(change[0])):
                varied = put(varied, path, self._random.choice(others))
            yield varied

    def aimed(self, seed: Node, gap: float) -> Iterator[Node]:
        """With one number moved by about as much as the two sides of a comparison were apart."""
        numbers = [
            (path, v) for path, v, _ in sites(seed) if isinstance(v, int | float) and type(v) is not bool
        ]
        for path, value in numbers[:MAX_AIMED_SITES]:
            for divisor in dict.fromkeys([1, *(other for _, other in numbers[:4] if other)]):
                for moved in (value + gap / divisor, value - gap / divisor):
                    fitted = moved if isinstance(value, float) else round(moved)
                    yield from (
                        put(seed, path, fitted + step) for step in ((0, 1, -1) if divisor == 1 else (0,))
                    )

    def _changes_of(self, seed: Node) -> list[tuple[Path, list[Value]]]:
        if (spelling := key(seed)) not in self._changes:
            self._changes[spelling] = self._nearby.changes(seed)
        return self._changes[spelling]

    def _is_target(self, step: Node) -> bool:
        unit = self._target.new
        return step.label in (unit.name, self._target.label) or (
            step.kind == "call" and unit.name in CONSTRUCTORS
        )

    def _calls_target(self, seed: Node) -> bool:
        return any(map(self._is_target, seed.nodes))

    def _step(self, method: Unit) -> Node | None:
        if re.search(r"@(\w+\.)?(cached_)?property|^get\s", method.text):
            return Node("get", method.name)
        return first_call("method", method.name, method, self._has_keywords)

    def _made_up(self) -> list[Node]:
        target = self._target
        if target.owner is None:
            call = first_call("call", target.label, target.old, self._has_keywords)
            return [script(call)] if call else []
        start = first_call("call", label_of(target.owner), target.owner, self._has_keywords)
        lives = _diverse(self._lives)[:3] or ([script(start)] if start else [])
        if target.new.name in CONSTRUCTORS:
            return lives
        step = self._step(target.old) or self._borrowed_step()
        return [life.holding(*life.items, step._replace(label=target.new.name)) for life in lives if step]

    def _borrowed_step(self) -> Node | None:
        """With the values that tests gave to parameters of the same names in the class's other methods."""
        given: dict[str, Value] = {}
        for method in self._target.siblings:
            for step in (step for life in self._lives for step in life.nodes if step.label == method.name):
                given |= {
                    p.name: v for p, v in zip(parameters(method), step.items, strict=False) if not p.default
                }
        needed = [parameter for parameter in parameters(self._target.old) if parameter.default is None]
        values = [given.get(one.name, sample(one, self._target.old)) for one in needed]
        return None if None in values else Node("method", self._target.new.name, tuple(values))

    @cached_property
    def _moves(self) -> list[Node]:
        """One call of each method that may alter an object."""
        moves = {step.label: step for life in self._lives for step in life.nodes[1:] if step.kind != "get"}
        for method in self._target.siblings:
            is_plain = method.name not in moves and method.name not in CONSTRUCTORS and method.name[0] != "_"
            if is_plain and (step := self._step(method)) and step.kind != "get":
                moves[method.name] = step
        return sorted(moves.values(), key=lambda step: not step.items)[:MAX_MOVES]

    def _resequenced(self, seed: Node) -> Iterator[Node]:
        steps = seed.nodes
        own = next((step for step in reversed(steps) if self._is_target(step)), None)
        if own and (self._target.owner is None or own is not steps[0]):
            yield script(*steps, own, EMPTY, own)
            for move in self._moves:
                yield script(*steps, own, move, own)
                yield script(steps[0], own, move, *steps[1:])
        for index in range(1, len(steps)):
            yield script(*steps[:index], *steps[index + 1 :])
            yield script(*steps[: index + 1], *steps[index:])
        if len(steps) > 1:
            yield script(steps[0], *steps[:0:-1])
        yield from (script(*steps, move, move) for move in self._moves)

    def _with_options(self, seed: Node) -> Iterator[Node]:
        """With an optional parameter given or left out, or an argument of another type that is allowed."""
        target = self._target
        for index, step in enumerate(seed.nodes):
            unit = target.old if self._is_target(step) else target.owner if index == 0 else None
            if unit and step.kind in ("call", "method"):
                yield from (put(seed, (index,), other) for other in self._other_options(step, unit))

    def _other_options(self, step: Node, unit: Unit) -> Iterator[Node]:
        given = {item.label for item in step.nodes if item.kind == "named"}
        placed = len(step.items) - len(given)
        for place, parameter in enumerate(parameters(unit)):
            if parameter.name in given or (place == placed - 1 and parameter.default and not given):
                dropped = [item for item in step.items if not _is_named(item, parameter.name)]
                if parameter.default:
                    yield step.holding(*(dropped if given else dropped[:-1]))
            elif place >= placed and (value := sample(parameter, unit)) is not None:
                padding = [_UNDEFINED] * (place - placed)
                added = [named(parameter.name, value)] if self._has_keywords else [*padding, value]
                yield step.holding(*step.items, *added)
            if place < placed:
                yield from (
                    put(step, (place,), one) for one in _also_taken(step.items[place], parameter, unit)
                )


def _also_taken(value: Value, parameter: Parameter, unit: Unit) -> Iterator[Value]:
    """Of another type, which the function says that it takes as well."""
    is_checked = may_be_missing(parameter.name, unit.module.language.code(unit))
    if is_checked or re.search(r"^(\w+\.)?Optional|\|\s*(None|null)$", parameter.annotation):
        yield None
    is_iterable = re.match(r"(\w+\.)*Itera(ble|tor)\b", parameter.annotation) or "iterable" in parameter.name
    if is_iterable and isinstance(value, Node) and value.kind in ("list", "tuple", "range"):
        yield value._replace(kind="iterator")


def _is_named(item: Value, name: str) -> bool:
    return isinstance(item, Node) and item.kind == "named" and item.label == name


def _is_hollow(seed: Node) -> bool:
    """Nothing can be derived from an empty container."""
    return any(kind_of(part) in ("list", "dict") and part[2] == () for part in walk(seed))  # type: ignore[index]


def _diverse(scripts: Iterable[Node]) -> list[Node]:
    """One of each shape in turn, and the hollow ones last."""
    shapes: dict[frozenset[str], list[Node]] = {}
    for one in scripts:
        parts = (p.kind + p.label * bool(p.items) if isinstance(p, Node) else kind_of(p) for p in walk(one))
        shapes.setdefault(frozenset(parts), []).append(one)
    spread = (
        in_turns([group[len(group) // 2 :][::-1], group[: len(group) // 2]]) for group in shapes.values()
    )
    return list(islice(sorted(in_turns(spread), key=_is_hollow), MAX_SEEDS))
