import os

import pytest

from bot.llm.catalog import Catalog
from tests.standin.models import Models


@pytest.fixture
def models():
    with Models() as standin:
        yield standin


@pytest.fixture
def configure(monkeypatch, tmp_path):
    """Gives the catalog of exactly these variables."""
    monkeypatch.chdir(tmp_path)

    def configured(environment):
        for name in [name for name in os.environ if name.startswith("TDDBOT_")]:
            monkeypatch.delenv(name)
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        return Catalog.from_settings()

    return configured


@pytest.fixture
def choose(models, configure):
    def choices(*names, **settings):
        catalog = configure(models.environment(**settings))
        assert catalog.unusable("judge", names) == []
        return catalog.choices("judge", names)

    return choices


@pytest.fixture
def calls():
    return []
