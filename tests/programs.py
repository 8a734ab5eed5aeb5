"""Skipping a test, by name, where a program that it runs is missing."""

import os
import shutil

import pytest

CERTIFICATES = {name: os.environ[name] for name in ("PIP_CERT", "SSL_CERT_FILE") if name in os.environ}
"""For a test that clears the environment and then installs packages."""


def needs(*programs: str) -> pytest.MarkDecorator:
    missing = ", ".join(program for program in programs if not shutil.which(program))
    return pytest.mark.skipif(bool(missing), reason=f"needs {missing} on PATH")
