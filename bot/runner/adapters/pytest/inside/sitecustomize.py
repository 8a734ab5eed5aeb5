"""Gives every Python process that the tests start the same imports and probes as pytest's own."""

import importlib
import importlib.machinery
import importlib.util
import os
import sys

if "TDDBOT_ORDER" in os.environ:
    importlib.import_module("tddbot_hooks").install()

_elsewhere = [folder for folder in sys.path if not __file__.startswith(folder + os.sep)]
_shadowed = importlib.machinery.PathFinder.find_spec("sitecustomize", _elsewhere)
if _shadowed and _shadowed.loader:
    _shadowed.loader.exec_module(importlib.util.module_from_spec(_shadowed))
