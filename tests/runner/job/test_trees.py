"""A tree is rewritten between runs, from outside the sandbox. Tests must not steer those writes."""

from contextlib import closing

import pytest

from bot.rules.config import Project
from bot.runner.adapters.base import Request, Suite
from bot.runner.adapters.pytest import Pytest
from bot.runner.git import Repository
from bot.runner.tree import Tree
from tests.programs import needs
from tests.runner.job.clones import git, host_for, write

pytestmark = needs("bwrap")

SWAP = """\
from pathlib import Path


def test_swap():
    folder = {folder}
    folder.rename(folder.with_name("moved"))
    folder.symlink_to("{target}")
"""
LINGER = """\
import subprocess
from pathlib import Path


def test_linger():
    assert "sleep\\n" not in [path.read_text() for path in Path("/proc").glob("[0-9]*/comm")]
    subprocess.Popen(["sleep", "600"], start_new_session=True)
"""


def adapter_for(folder, test):
    host = host_for(folder, {"test_it.py": test}, toml='[bot]\ninstall = ""')
    repository = Repository(folder / "clone/.git", folder / "work/scratch")
    head = git(folder / "clone", "rev-parse", "HEAD")
    tree = Tree(repository, host, "head", head, ["test_it.py"], lambda _: False)
    return closing(Pytest(Suite("tests", Project(root=".", adapter="pytest")), tree))


@pytest.mark.parametrize(("folder", "target"), [("Path.cwd()", "shop"), ("Path.cwd().parent", ".")])
def test_a_test_cannot_swap_its_checkout_for_a_link_to_the_runners_files(tmp_path, folder, target):
    private = write(tmp_path / "private", {"shop/canary": ""})

    with adapter_for(tmp_path, SWAP.format(folder=folder, target=private / target)) as adapter:
        run = adapter.run(Request(60))
        adapter.tree.switch({"planted": b""})

    assert [path.name for path in (private / "shop").iterdir()] == ["canary"]
    assert ["busy" in run.failure(test).message for test in run.results] == [True]


def test_no_process_outlives_its_run(tmp_path):
    with adapter_for(tmp_path, LINGER) as adapter:
        runs = [adapter.run(Request(60)) for _ in range(2)]

    assert [run.passed(test) for run in runs for test in run.results] == [True, True]
