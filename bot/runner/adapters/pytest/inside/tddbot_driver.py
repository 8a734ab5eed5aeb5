"""Imports pytest once, then forks a fresh process for each run that is ordered on standard input."""

from __future__ import annotations

import gc
import importlib
import importlib.metadata
import json
import os
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn


def warm_up() -> None:
    import pytest
    from _pytest.assertion.rewrite import AssertionRewritingHook
    from _pytest.config import default_plugins

    if not hasattr(pytest, "version_tuple"):
        raise ImportError("pytest is older than 7")
    for plugin in default_plugins:
        importlib.import_module(f"_pytest.{plugin}")
    installed = (one for package in importlib.metadata.distributions() for one in package.entry_points)
    for entry in installed if "PYTEST_DISABLE_PLUGIN_AUTOLOAD" not in os.environ else ():
        if entry.group == "pytest11":
            with suppress(Exception):  # pytest will try again, and report it
                entry.load()
    # All that is lost is the detail in those plugins' own failed assertions.
    AssertionRewritingHook._warn_already_imported = lambda *_: None  # type: ignore[method-assign]
    gc.freeze()


def has_imported(owned: list[str], checkout: str) -> bool:
    """The project may be a plugin, or something that pytest needs. Its code differs from run to run."""
    files = (str(getattr(module, "__dict__", {}).get("__file__")) for module in list(sys.modules.values()))
    in_checkout = (
        file for file in files if file.startswith(checkout + os.sep) and not file.startswith(sys.prefix)
    )
    return any(name in sys.modules for name in owned) or any(in_checkout)


def run(request: dict[str, Any]) -> NoReturn:
    try:
        if "tddbot_swaps" not in request["options"]:
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.chdir(request["folder"])
        os.environ["TDDBOT_ORDER"] = request["order"]
        # As `python -m pytest` does. A src folder comes last, for a project that is not installed.
        sys.path[0] = request["folder"]
        sys.path.append(str(Path("src").resolve()))
        importlib.invalidate_caches()
        importlib.import_module("tddbot_hooks").install()
        import pytest

        sys.argv = [str(Path(pytest.__file__).with_name("__main__.py")), *request["options"]]
        pytest.main()
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(Exception):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(0)


def main(owned: str, checkout: str, start: str = "warm") -> None:
    if start == "warm":
        try:
            warm_up()
        except ImportError:
            sys.exit(127)  # as a shell says that a program is missing
        if has_imported(json.loads(owned), checkout) or threading.active_count() > 1:
            os.execv(sys.executable, [sys.executable, __file__, owned, checkout, "cold"])
    for line in iter(sys.stdin.readline, ""):
        request = json.loads(line)
        child = os.fork()
        if not child:
            run(request)
        os.waitpid(child, 0)
        os.write(1, request["done"].encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
