import pytest

from library import isbn


def test_normalise_drops_separators():
    assert isbn.normalise("978-0 00") == "978000"


@pytest.mark.parametrize("code", ["9780000000002", "978-0-00-000001-9"])
def test_valid(code):
    assert isbn.is_valid(code)


@pytest.mark.parametrize("code", ["9780000000003", "978", "978000000000A"])
def test_invalid(code):
    assert not isbn.is_valid(code)
