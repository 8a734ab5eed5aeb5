"""The small pytest project that stories start from."""

import functools
import shutil
import subprocess

from bot.cli.workflow import workflow_text
from bot.rules.config import CONFIG_PATH, WORKFLOW_PATH

ACTION_REF = "tddbot/tddbot/actions/check@" + "1" * 40
NO_SANDBOX = "real jobs need bubblewrap, and permission to create user namespaces"

CONFIG = """\
[bot]
install = ""
"""

SHOP = """\
def total(prices):
    return sum(prices)


def receipt(prices):
    return f"{len(prices)} items"
"""

TEST_TOTAL = """\
from shop import total


def test_total_adds_the_prices():
    assert total([300, 450]) == 750


def test_an_empty_basket_costs_nothing():
    assert total([]) == 0
"""

TEST_RECEIPT = """\
from shop import receipt


def test_receipt_counts_the_items():
    assert receipt([300, 450]) == "2 items"
"""


def shop_files(server_url):
    return {
        WORKFLOW_PATH: workflow_text(server_url, ACTION_REF),
        CONFIG_PATH: CONFIG,
        "pytest.ini": "[pytest]\npythonpath = .\naddopts = -p no:anyio -p no:hypothesispytest\n",
        "shop.py": SHOP,
        "tests/test_total.py": TEST_TOTAL,
        "tests/test_receipt.py": TEST_RECEIPT,
    }


@functools.cache
def sandbox_works():
    command = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]
    return bool(shutil.which("bwrap")) and not subprocess.run(command, capture_output=True).returncode
