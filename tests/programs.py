"""Skipping a test, by name, where a program that it runs is missing."""

import shutil

import pytest


def needs(*programs: str) -> pytest.MarkDecorator:
    missing = ", ".join(program for program in programs if not shutil.which(program))
    return pytest.mark.skipif(bool(missing), reason=f"needs {missing} on PATH")
