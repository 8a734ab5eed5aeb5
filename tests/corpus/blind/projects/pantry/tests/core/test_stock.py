from datetime import date

import pytest

from pantry.stock import OutOfStock


class TestAvailable:
    def test_usable_on_the_expiry_day(self, stock, today):
        assert stock.available("butter", today) == 150

    def test_expired_lots_do_not_count(self, stock, today):
        assert stock.available("cream", today) == 0


class TestTake:
    def test_oldest_first(self, stock, today):
        stock.take("butter", 70, today)
        left = [(lot.grams, lot.expires) for lot in stock.lots if lot.item == "butter"]
        assert left == [(80, date(2024, 3, 20))]

    def test_shortage_changes_nothing(self, stock, today):
        with pytest.raises(OutOfStock):
            stock.take("flour", 501, today)
        assert stock.available("flour", today) == 500


@pytest.mark.parametrize("grams", [0, -5])
def test_add_rejects(stock, today, grams):
    with pytest.raises(ValueError):
        stock.add("salt", grams, today)


def test_expiring(stock, today):
    assert stock.expiring(today) == ["butter"]
