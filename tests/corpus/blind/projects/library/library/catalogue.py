from dataclasses import dataclass

from library import isbn


@dataclass(frozen=True)
class Book:
    isbn: str
    title: str
    subject: str
    year: int


class Catalogue:
    def __init__(self):
        self._books = {}

    def add(self, book):
        if not isbn.is_valid(book.isbn):
            raise ValueError("invalid ISBN")
        self._books[isbn.normalise(book.isbn)] = book

    def get(self, code):
        return self._books[isbn.normalise(code)]

    def search(self, query):
        needle = query.lower()
        found = [b for b in self._books.values() if needle in b.title.lower()]
        return sorted(found, key=lambda b: b.title)
