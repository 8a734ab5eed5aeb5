import pytest

from pantry import store


def assert_same_lots(actual, expected):
    assert actual.lots == expected.lots


def test_round_trip(stock, tmp_path):
    path = tmp_path / "stock.json"
    store.save(stock, path)
    assert_same_lots(store.load(path), stock)


def test_missing_file_is_empty(tmp_path):
    assert store.load(tmp_path / "none.json").lots == []


def test_corrupt_file(tmp_path):
    path = tmp_path / "stock.json"
    path.write_text("{oops")
    with pytest.raises(store.StoreError):
        store.load(path)
