"""Labels for classes and functions, which mean the same in another process: `file or module:dotted.name`."""

from __future__ import annotations

import importlib
import sys
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any

TREE: str = importlib.import_module("tddbot_hooks").order["tree"] + "/"
module_names: dict[str, str] = {}
"""By file, the name under which the tests imported it."""


def own_file(module_name: str) -> str | None:
    """The module's file, if it is one of the project's."""
    file = getattr(sys.modules.get(module_name), "__dict__", {}).get("__file__")
    is_own = isinstance(file, str) and file.startswith(TREE) and "site-packages" not in file
    return str(file)[len(TREE) :] if is_own else None


def loaded() -> dict[str, str]:
    return {file: name for name in list(sys.modules) if (file := own_file(name))}


def label_of(thing: Any) -> str | None:
    module = getattr(thing, "__module__", None) or getattr(
        getattr(thing, "__objclass__", None), "__module__", ""
    )
    name = getattr(thing, "__qualname__", "<")
    return f"{own_file(module) or module}:{name}" if module and "<" not in name else None


def locate(label: str) -> Any:
    place, _, names = label.rpartition(":")
    return reduce(getattr, filter(None, names.split(".")), load(place))


@lru_cache(maxsize=None)
def load(place: str) -> Any:
    if not place.endswith(".py"):
        return importlib.import_module(place)
    return importlib.import_module(module_names.get(place) or _importable(Path(TREE, place)))


def _importable(file: Path) -> str:
    root = file.parent
    while (root / "__init__.py").exists() and root != Path(TREE).parent:
        root = root.parent
    # A folder on the path may hold it in a package that has no __init__.py.
    holding = [Path(folder) for folder in sys.path if Path(folder) in (root, *root.parents)]
    root = max((f for f in holding if f"{f}/".startswith(TREE)), key=lambda f: len(f.parts), default=root)
    sys.path += [str(root), str(file.parent)]
    return ".".join(part for part in file.relative_to(root).with_suffix("").parts if part != "__init__")
