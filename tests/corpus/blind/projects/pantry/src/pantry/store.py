import json
from datetime import date
from pathlib import Path

from pantry.stock import Stock


class StoreError(Exception):
    pass


def save(stock, path):
    rows = [[lot.item, lot.grams, lot.expires.isoformat()] for lot in stock.lots]
    Path(path).write_text(json.dumps(rows), encoding="utf-8")


def load(path):
    stock = Stock()
    if not Path(path).exists():
        return stock
    try:
        rows = json.loads(Path(path).read_text(encoding="utf-8"))
    except json.JSONDecodeError as error:
        raise StoreError(f"corrupt store: {path}") from error
    for item, grams, expires in rows:
        stock.add(item, grams, date.fromisoformat(expires))
    return stock
