import pytest

from tests.standin.github import GitHub


@pytest.fixture
def github(tmp_path_factory):
    """With no server behind it: jobs use it only for git."""
    github = GitHub(tmp_path_factory.mktemp("github"), {"default_permissions": {}, "default_events": []})
    yield github
    github.close()
    github.verify()
