"""Imports pytest once, then forks a fresh process for each run that is ordered on standard input."""

from __future__ import annotations

import importlib
import json
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

# A project that is one of these must have its own copy imported, which differs from run to run.
PYTEST_IMPORTS = {"pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py"}
PYTEST_IMPORTS |= {"attr", "attrs", "tomli", "exceptiongroup", "typing_extensions", "colorama"}


def warm_up() -> bool:
    try:
        import pytest
        from _pytest.config import default_plugins
    except ImportError:
        return False
    for plugin in default_plugins:
        importlib.import_module(f"_pytest.{plugin}")
    return hasattr(pytest, "version_tuple")


def run(request: dict[str, Any]) -> NoReturn:
    try:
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


def main(owned: str) -> None:
    if not PYTEST_IMPORTS.intersection(json.loads(owned)) and not warm_up():
        sys.exit(127)  # as a shell says that a program is missing
    for line in iter(sys.stdin.readline, ""):
        request = json.loads(line)
        child = os.fork()
        if not child:
            run(request)
        os.waitpid(child, 0)
        os.write(1, request["done"].encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
