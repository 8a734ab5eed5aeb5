import pytest

from logbook.cli import main
from support import DATA


@pytest.fixture
def sample():
    return DATA / "service.log"


@pytest.fixture
def run(capsys):
    def invoke(*args):
        code = main([str(arg) for arg in args])
        out, err = capsys.readouterr()
        return code, out, err

    return invoke
