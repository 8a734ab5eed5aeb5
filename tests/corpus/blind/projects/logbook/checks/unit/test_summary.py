from logbook import summary
from support import entry


def test_counts():
    result = summary.summarize([entry(), entry(), entry(level="ERROR")])
    assert result.total == 3
    assert result.levels == {"INFO": 2, "ERROR": 1}


def test_slowest():
    entries = [entry("took=90ms"), entry("took=2s"), entry("took=5ms")]
    assert summary.summarize(entries).slowest == 2000


def test_empty():
    assert summary.summarize([]) == summary.Summary(0, {}, 0)
