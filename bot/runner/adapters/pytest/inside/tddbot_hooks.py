"""Makes Python import the project from the scratch tree, with probes, whatever is installed."""

from __future__ import annotations

import builtins
import json
import os
import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import GeneratorType
from typing import Any

_STANDARD_LIBRARY = str(Path(os.__file__).parent)

order: dict[str, Any] = {}
current_test = ""
_reached: set[int] = set()
_events = ""
# Bound now, since tests replace these with mocks.
_open, _write, _close, _dumps = os.open, os.write, os.close, json.dumps


def emit(*event: object) -> None:
    """One appended write, so that the lines of several processes do not mix."""
    with suppress(OSError):
        descriptor = _open(_events, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
        _write(descriptor, (_dumps(event) + "\n").encode())
        _close(descriptor)


def begin_test(node: str) -> None:
    global current_test
    current_test = node
    _reached.clear()


def install() -> None:
    global _events
    if order or not Path(os.environ["TDDBOT_ORDER"]).exists():
        return
    path = Path(os.environ["TDDBOT_ORDER"])
    order.update(json.loads(path.read_bytes()), captured=str(path.with_name("captured")))
    _events = str(path.with_name("events"))
    begin_test(os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0])
    sys.path[:] = [_in_tree(folder) or folder for folder in sys.path]
    sys.meta_path.insert(0, _TreeFinder)
    vars(builtins).update(__tddbot_reached__=_reach, __tddbot_wrong__=_wrong)
    if sys.dont_write_bytecode:
        _cache_only_in_tree()
    if order["probed"]:
        _load_with_probes(order["probed"])


def _reach(probe: int) -> None:
    if probe not in _reached:
        _reached.add(probe)
        emit("reached", probe, current_test)


def _wrong(value: object) -> object:
    if isinstance(value, GeneratorType):
        return (_wrong(item) for item in value)
    other = import_module("tddbot_values").unlike(value)
    if other is not value and -1 not in _reached:
        _reached.add(-1)
        emit("wronged")
    return other


def _cache_only_in_tree() -> None:
    """The user wants no bytecode in their own folders, but without any, each run would compile everything."""
    set_data = SourceFileLoader.set_data

    def set_tree_data(loader: SourceFileLoader, path: str, data: bytes, **options: Any) -> None:
        if path.startswith(order["tree"]):
            set_data(loader, path, data, **options)

    SourceFileLoader.set_data = set_tree_data  # type: ignore[assignment]
    sys.dont_write_bytecode = False


def _load_with_probes(probed: dict[str, str]) -> None:
    get_code = SourceFileLoader.get_code

    def get_probed_code(loader: SourceFileLoader, name: str) -> Any:
        path = os.path.normpath(loader.path)
        if path in probed:
            with suppress(SyntaxError):
                code = compile(probed[path].encode("latin-1"), loader.path, "exec", dont_inherit=True)
                emit("probed", path)
                return code
        return get_code(loader, name)

    SourceFileLoader.get_code = get_probed_code  # type: ignore[assignment]


def _in_tree(path: str) -> str | None:
    """The scratch tree's counterpart of a path in the user's checkout, but not in an environment there."""
    checkout = order["checkout"]
    inside = (path + os.sep).startswith(checkout + os.sep) and not path.startswith(order["tree"])
    environments = [
        prefix for prefix in (sys.prefix, sys.base_prefix) if prefix.startswith(checkout + os.sep)
    ]
    if not inside or "site-packages" in path or path.startswith(tuple(environments)):
        return None
    return str(order["tree"] + path[len(checkout) :])


class _TreeFinder:
    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(cls) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        origin = (spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))) or ""
        if origin.startswith(order["tree"] + os.sep):
            return spec
        if counterpart := _in_tree(origin):
            return cls._from_tree(name, _folder_holding(Path(counterpart)))
        is_standard = origin in ("built-in", "frozen") or (
            origin.startswith(_STANDARD_LIBRARY) and "site-packages" not in origin
        )
        if name in order["owned"] and not is_standard:
            return cls._from_tree(name, order["owned"][name])
        return spec

    @staticmethod
    def _from_tree(name: str, folder: str) -> ModuleSpec:
        spec = PathFinder.find_spec(name, [folder])
        if spec is None:  # returning None would let a later finder supply the other copy
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec


def _folder_holding(origin: Path) -> str:
    return str(origin.parent.parent if origin.name.startswith("__init__.") else origin.parent)
