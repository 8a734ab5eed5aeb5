import unittest

from logbook import filters
from support import at, entry


class FilterTests(unittest.TestCase):
    def setUp(self):
        self.debug = entry(level="DEBUG", source="db", minute=0)
        self.warning = entry(level="WARNING", source="api", minute=5)
        self.error = entry(level="ERROR", source="apiary", minute=10)
        self.entries = [self.debug, self.warning, self.error]

    def test_at_least(self):
        self.assertEqual(filters.at_least(self.entries, "warning"), [self.warning, self.error])

    def test_source_is_exact(self):
        self.assertEqual(filters.from_source(self.entries, "api"), [self.warning])

    def test_unknown_source(self):
        self.assertEqual(filters.from_source(self.entries, "mail"), [])

    def test_between_excludes_end(self):
        self.assertEqual(filters.between(self.entries, at(0), at(10)), [self.debug, self.warning])
