import pytest

from library.catalogue import Book


def titles(books):
    return [book.title for book in books]


def test_search_orders_by_title(catalogue):
    assert titles(catalogue.search("Garden")) == ["Garden Birds", "Winter Garden"]


def test_search_ignores_case(catalogue):
    assert titles(catalogue.search("SALT")) == ["The Salt Road"]


def test_search_without_match(catalogue):
    assert catalogue.search("volcano") == []


def test_get_accepts_hyphens(catalogue):
    assert catalogue.get("978-0-00-000001-9").title == "Garden Birds"


def test_add_rejects_bad_isbn(catalogue):
    with pytest.raises(ValueError, match="invalid ISBN"):
        catalogue.add(Book("123", "Pamphlet", "misc", 2020))
