"""Real evidence about changes to the shop project, gathered once and then told of any commit."""

import functools
import tempfile
from pathlib import Path

from bot.rules.config import Config
from bot.runner.gather import gather
from bot.runner.git import Repository
from bot.runner.host import Installed, LocalHost
from tests.standin.git import Git
from tests.standin.project import SHOP, TEST_TOTAL, shop_files

_NEW_TEST = {
    "tests/test_cheapest.py": (
        "import shop\n\n\ndef test_cheapest_is_the_lowest_price():\n"
        "    assert shop.cheapest([450, 300, 700]) == 300\n"
    )
}
_WITHOUT_RECEIPT = SHOP.partition("\n\ndef receipt")[0]

CHANGES = {
    "feature": _NEW_TEST | {"shop.py": SHOP + "\n\ndef cheapest(prices):\n    return min(prices)\n"},
    "rote": _NEW_TEST
    | {"shop.py": SHOP + "\n\ndef cheapest(prices):\n    return 300 if prices == [450, 300, 700] else 0\n"},
    "weak": {
        "tests/test_cheapest.py": "import shop\n\n\ndef test_it():\n    assert shop.cheapest([4, 3])\n",
        "shop.py": SHOP + "\n\ndef cheapest(prices):\n    return min(prices)\n",
    },
    "docs": {"README.md": "A shop.\n"},
    "test only": _NEW_TEST,
    "skip": {
        "tests/test_total.py": "import pytest\n"
        + TEST_TOTAL.replace("def test_total", "@pytest.mark.skip\ndef test_total")
    },
    "removal": {"shop.py": _WITHOUT_RECEIPT, "tests/test_receipt.py": None},
    "other removal": {
        "shop.py": "def receipt" + SHOP.partition("def receipt")[2],
        "tests/test_total.py": None,
    },
}
CHANGES["feature and skip"] = CHANGES["feature"] | CHANGES["skip"]


@functools.cache
def evidence(change):
    with tempfile.TemporaryDirectory() as temp:
        git, scratch, installed = Git(Path(temp, "git")), Path(temp, "scratch"), Path(temp, "installed")
        scratch.mkdir()
        installed.mkdir()
        base = git.commit(None, shop_files("https://tddbot.example.com"), "Start", "alice")
        head = git.commit(base, CHANGES[change], "Change", "alice")
        host = LocalHost(Installed(installed, ()))
        return gather(Repository(git.folder, scratch), base, head, Config(), host, draft=False)
