import json
from urllib.parse import quote


class PriceError(Exception):
    pass


class PriceClient:
    def __init__(self, transport, base="https://prices.invalid"):
        self.transport = transport
        self.base = base

    def per_kg(self, item):
        status, body = self.transport(f"{self.base}/v1/{quote(item)}")
        if status != 200:
            raise PriceError(f"{item}: status {status}")
        return json.loads(body)["cents"]

    def total(self, missing):
        return round(sum(self.per_kg(item) * grams / 1000 for item, grams in missing.items()))
