from dataclasses import dataclass
from datetime import date


class OutOfStock(Exception):
    pass


@dataclass
class Lot:
    item: str
    grams: float
    expires: date


class Stock:
    def __init__(self):
        self.lots = []

    def add(self, item, grams, expires):
        if grams <= 0:
            raise ValueError("grams must be positive")
        self.lots.append(Lot(item, grams, expires))

    def _usable(self, item, today):
        return [lot for lot in self.lots if lot.item == item and lot.expires >= today]

    def available(self, item, today):
        return sum(lot.grams for lot in self._usable(item, today))

    def take(self, item, grams, today):
        if self.available(item, today) < grams:
            raise OutOfStock(item)
        for lot in sorted(self._usable(item, today), key=lambda lot: lot.expires):
            used = min(lot.grams, grams)
            lot.grams -= used
            grams -= used
        self.lots = [lot for lot in self.lots if lot.grams > 0]

    def expiring(self, today, days=3):
        return sorted({lot.item for lot in self.lots if 0 <= (lot.expires - today).days <= days})
