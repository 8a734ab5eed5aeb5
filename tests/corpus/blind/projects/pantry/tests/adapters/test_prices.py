import unittest
from unittest import mock

from pantry.prices import PriceClient, PriceError


class PriceClientTest(unittest.TestCase):
    def setUp(self):
        self.transport = mock.Mock(return_value=(200, '{"cents": 240}'))
        self.client = PriceClient(self.transport)

    def test_price(self):
        self.assertEqual(self.client.per_kg("flour"), 240)

    def test_request(self):
        self.client.per_kg("brown sugar")
        self.transport.assert_called_once_with("https://prices.invalid/v1/brown%20sugar")

    def test_not_found(self):
        self.transport.return_value = (404, "")
        with self.assertRaises(PriceError):
            self.client.per_kg("saffron")

    def test_total(self):
        self.transport.side_effect = [(200, '{"cents": 240}'), (200, '{"cents": 900}')]
        self.assertEqual(self.client.total({"flour": 500, "butter": 250}), 345)
