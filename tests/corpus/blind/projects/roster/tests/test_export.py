from pathlib import Path

from roster import export
from roster.schedule import Schedule

DATA = Path(__file__).parent / "data"


def test_csv(staffed):
    assert export.to_csv(staffed) == (DATA / "week.csv").read_text()


def test_empty_csv():
    assert export.to_csv(Schedule()) == "name,role,start,hours\n"


def test_summary(staffed):
    assert export.summary(staffed) == {"alice": 12.5, "bob": 6}
