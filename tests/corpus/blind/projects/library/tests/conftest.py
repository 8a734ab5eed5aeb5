import pytest

from library.catalogue import Book, Catalogue


@pytest.fixture
def catalogue():
    shelf = Catalogue()
    shelf.add(Book("9780000000002", "Winter Garden", "nature", 1998))
    shelf.add(Book("9780000000019", "Garden Birds", "nature", 2011))
    shelf.add(Book("9780000000026", "The Salt Road", "history", 2005))
    return shelf
