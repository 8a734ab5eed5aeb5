from datetime import date

import pytest

from pantry.recipes import Recipe
from pantry.stock import Stock


@pytest.fixture
def today():
    return date(2024, 3, 10)


@pytest.fixture
def stock():
    shelf = Stock()
    shelf.add("flour", 500, date(2024, 9, 1))
    shelf.add("butter", 100, date(2024, 3, 20))
    shelf.add("butter", 50, date(2024, 3, 10))
    shelf.add("cream", 200, date(2024, 3, 9))
    return shelf


@pytest.fixture
def scones():
    return Recipe("scones", 4, {"flour": 300, "butter": 100, "cream": 125})
